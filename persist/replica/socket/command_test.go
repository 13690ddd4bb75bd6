//go:build !js

package socket_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestPlayersSeeEachOthersCommandsUnderTheNamesOfTheirConnections(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	ada, bob := h.join("ada"), h.join("bob")
	receipt := h.await(send(t, ada, ada.post, post{By: "bob", Text: "a ", Kind: ada.Prefabs().Ref("card")}))
	if receipt.Err != nil || receipt.Durable || receipt.Tick == 0 || receipt.Tick > h.Tick() {
		t.Errorf("at tick %d, with no slot, the receipt is %+v", h.Tick(), receipt)
	}
	noError(t, socket.Send(bob.Client, bob.post, post{Text: "hello"}, nil))
	const want = "ada: a card, bob: hello"
	h.until("both see both notes", func() bool { return ada.String() == want && bob.String() == want })
}

func TestCommandsThatTheServerDoesNotTakeAreRefusedWithTheCause(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{MaxCommandBytes: 300})
	p := h.join("ada")
	wantError(t, h.await(send(t, p, p.erase, erase{})).Err, socket.ErrRefused, `may not send "Erase"`)
	wantError(t, h.await(send(t, p, p.post, post{Text: "rude"})).Err, socket.ErrRefused, "mind your language")
	wantError(t, h.await(send(t, p, p.post, post{Text: strings.Repeat("a", 100_000)})).Err, socket.ErrRefused, "larger than 300 bytes")
	wantError(t, h.await(send(t, p, p.post, post{Kind: p.Prefabs().Ref("bomb")})).Err, replica.ErrUpdate, `"bomb"`)
	noError(t, socket.Send(p.Client, p.erase, erase{}, nil))
	h.until("OnError hears of a command without a receipt", func() bool { return len(p.errs) > 0 })
	wantError(t, p.errs[0], socket.ErrRefused, "Erase")
	if h.Len() != 0 || !p.Status().Connected {
		t.Errorf("the board has %q, and the client %+v", h.board, p.Status())
	}
}

func TestCommandsPastTheRateAreRefused(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{CommandsPerSecond: 2})
	p := h.join("ada")
	var receipts []**socket.Receipt
	for range 200 {
		receipts = append(receipts, send(t, p, p.post, post{}))
	}
	taken, tooFast := 0, 0
	for _, receipt := range receipts {
		if err := h.await(receipt).Err; err == nil {
			taken++
		} else if strings.Contains(err.Error(), "more than 2 commands") {
			tooFast++
		}
	}
	if taken < 2 || tooFast < 100 || h.Len() != taken {
		t.Errorf("%d were taken, %d refused for their rate, and the board has %d", taken, tooFast, h.Len())
	}
}

func TestACommandOfAnotherReleaseIsEvolvedOrRefused(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	sendAs := func(register func(*ecs.World) func(*player) **socket.Receipt) error {
		b := &board{World: ecs.NewWorld()}
		sendIt := register(b.World)
		p := h.dial(b, "ada")
		h.until("it is connected", func() bool { return p.Status().Connected })
		return h.await(sendIt(p)).Err
	}
	type older struct{ Text string }
	type newer struct{ Text, Colour string }
	noError(t, sendAs(func(w *ecs.World) func(*player) **socket.Receipt {
		c := ecs.RegisterCommand[older](w, ecs.Name("Post"))
		return func(p *player) **socket.Receipt { return send(t, p, c, older{"old"}) }
	}))
	wantError(t, sendAs(func(w *ecs.World) func(*player) **socket.Receipt {
		c := ecs.RegisterCommand[newer](w, ecs.Name("Post"))
		return func(p *player) **socket.Receipt { return send(t, p, c, newer{"new", "red"}) }
	}), replica.ErrUpdate, "Colour")
	if got := h.String(); got != "ada: old" {
		t.Errorf("the board has %q", got)
	}
}

// A breakable is a store whose puts can be made to fail.
type breakable struct {
	store.Store
	broken atomic.Bool
}

func (b *breakable) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	if b.broken.Load() {
		return "", store.ErrUnavailable
	}
	return b.Store.Put(ctx, name, data, cond)
}

func savedHost(t *testing.T) (*host, *breakable, *persist.Slot) {
	b, saves := newBoard(), &breakable{Store: mem.New()}
	slot, err := persist.Open(t.Context(), b.World, saves, "w", persist.OnError(func(error) {}))
	noError(t, err)
	noError(t, slot.Flush(t.Context()))
	t.Cleanup(func() {
		saves.broken.Store(false)
		noError(t, slot.Close(context.WithoutCancel(t.Context())))
	})
	return newHost(t, b, socket.Config{Slot: slot}), saves, slot
}

func TestAReceiptComesOnlyOnceTheCommandsTickIsSaved(t *testing.T) {
	h, saves, _ := savedHost(t)
	p := h.join("ada")
	saves.broken.Store(true)
	receipt := send(t, p, p.post, post{Text: "keep"})
	h.until("the note is shown", func() bool { return p.Len() == 1 })
	for range 50 {
		h.tick()
	}
	if *receipt != nil {
		t.Fatalf("while nothing can be saved, the receipt is %+v", **receipt)
	}
	saves.broken.Store(false)
	got := h.await(receipt)
	loaded := newBoard()
	_, err := persist.Load(t.Context(), loaded.World, saves, "w")
	noError(t, err)
	if !got.Durable || got.Err != nil || loaded.Tick() < got.Tick || loaded.String() != "ada: keep" {
		t.Errorf("the receipt is %+v, and the save has %q at tick %d", got, loaded, loaded.Tick())
	}
}

func TestACommandThatTheServerWentBackOnIsNeverCalledDurable(t *testing.T) {
	h, saves, _ := savedHost(t)
	p := h.join("ada")
	saves.broken.Store(true)
	receipt := send(t, p, p.post, post{Text: "lost"})
	h.until("the note is shown", func() bool { return p.Len() == 1 })
	_, err := persist.Load(t.Context(), h.World, saves, "w")
	noError(t, err)
	saves.broken.Store(false)
	if got := h.await(receipt); !errors.Is(got.Err, socket.ErrUndone) || got.Durable {
		t.Errorf("the receipt is %+v", got)
	}
	h.until("the note is gone", func() bool { return p.Len() == 0 })
}

func TestARestoreUndoesJustTheCommandsThatCameAfterItsSnapshot(t *testing.T) {
	h, saves, _ := savedHost(t)
	p := h.join("ada")
	saves.broken.Store(true)
	kept := send(t, p, p.post, post{Text: "kept"})
	h.until("the first note is there", func() bool { return h.Len() == 1 })
	snapshot := h.Snapshot(nil)
	lost := send(t, p, p.post, post{Text: "lost"})
	h.until("the second note is there", func() bool { return h.Len() == 2 })
	// A rollback is at its old tick again before the server next looks.
	now := h.Tick()
	h.Restore(snapshot)
	for h.Tick() < now {
		h.Update(0)
	}
	saves.broken.Store(false)
	if got := h.await(lost); !errors.Is(got.Err, socket.ErrUndone) {
		t.Errorf("the receipt of the lost command is %+v", got)
	}
	if got := h.await(kept); !got.Durable {
		t.Errorf("the receipt of the kept command is %+v", got)
	}
}

func TestAClientTakesNoMoreOfAMessageThanItsMirrorsLimit(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	h.mural.Set(mural{make([]byte, 1<<20)})
	applied := false
	mirror := replica.NewMirror(newBoard().World, replica.WithLimits(archive.Limits{Bytes: 100_000}))
	c := socket.Dial(mirror, h.url(), socket.ClientConfig{OnError: func(error) { applied = true }})
	defer c.Close()
	h.until("the client gives up", func() bool {
		c.Receive()
		return c.Status().Err != nil
	})
	wantError(t, c.Status().Err, archive.ErrLimit, "100000")
	if applied {
		t.Error("the whole message was gathered")
	}
}
