package cloud_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type tileMap struct{ Tiles []byte }

func newTiles() (*ecs.World, *tileMap) {
	w := ecs.NewWorld()
	return w, ecs.RegisterResource[tileMap](w).Get()
}

func noting(s store.Store, locks bool, note func(storehook.Call)) store.Store {
	return storehook.Wrap(s, locks, func(c storehook.Call) error {
		note(c)
		return c.Run(c.Ctx)
	})
}

func formatOf(t *testing.T, s store.Store) byte {
	data, _, err := s.Get(t.Context(), name)
	return must(data, err)[8]
}

func TestPushOfOneTileWritesLittle(t *testing.T) {
	const pushes = 150
	var written, checkpoints atomic.Int64
	count := func(c storehook.Call) { written.Add(int64(c.Size)) }
	device, server := mem.New(), mem.New()
	local, remote := noting(device, true, count), noting(server, false, func(c storehook.Call) {
		if count(c); c.Op == "get" && c.Name == name {
			checkpoints.Add(1)
		}
	})
	w, m := newTiles()
	slot := must(persist.Open(t.Context(), w, device, name))
	defer func() { _ = slot.Close(t.Context()) }()
	m.Tiles = make([]byte, 1<<20)
	for i := range pushes + 1 {
		m.Tiles[i*4999]++
		w.Update(0)
		must(0, slot.Flush(t.Context()))
		if sync(t, local, remote, cloud.Pushed); i == 0 {
			written.Store(0)
		}
	}
	if each, blobs := written.Load()/pushes, len(must(server.List(t.Context(), ""))); each > 4<<10 || blobs > 64 || checkpoints.Load() > 0 {
		t.Errorf("a push writes %d bytes; the server has %d blobs, and sent its checkpoint %d times", each, blobs, checkpoints.Load())
	}
	other := mem.New()
	sync(t, other, remote, cloud.Pulled)
	pulled, got := newTiles()
	must(persist.Load(t.Context(), pulled, other, name))
	if moments := must(persist.History(t.Context(), server, name)); !slices.Equal(got.Tiles, m.Tiles) || len(moments) != pushes+1 {
		t.Errorf("the world differs, or the server keeps %d moments", len(moments))
	}
}

func TestRemoteSideIsUpgradedOnlyWhenItMustBe(t *testing.T) {
	local, remote := mem.New(), mem.New()
	w, m := newTiles()
	slot := must(persist.Open(t.Context(), w, local, name))
	defer func() { _ = slot.Close(t.Context()) }()
	var formats []byte
	for _, size := range []int{100, 200, 100_000, 100} {
		m.Tiles = make([]byte, size)
		must(0, slot.Flush(t.Context()))
		sync(t, local, remote, cloud.Pushed)
		formats = append(formats, formatOf(t, remote))
	}
	if !slices.Equal(formats, []byte{1, 1, 2, 2}) || formatOf(t, local) != 2 {
		t.Errorf("the remote side had the formats %v", formats)
	}
}

// R2 takes one write a second to a key.
func TestFirstPushWritesEachNameOnce(t *testing.T) {
	var puts []string
	local, remote := mem.New(), noting(mem.New(), false, func(c storehook.Call) {
		if c.Op == "put" {
			puts = append(puts, c.Name)
		}
	})
	play(t, local, 1)
	sync(t, local, remote, cloud.Pushed)
	if got := strings.Join(puts, " "); got != name+" "+name+".sync" {
		t.Error(got)
	}
}

func TestAttachmentsGoAlongAndShowInAChoice(t *testing.T) {
	a, b, remote := mem.New(), mem.New(), mem.New()
	playAndAttach := func(s store.Store, deed int, picture string) {
		play(t, s, deed)
		must(0, persist.Attach(t.Context(), s, name, "map", []byte(picture)))
	}
	playAndAttach(a, 1, "first")
	sync(t, a, remote, cloud.Pushed)
	sync(t, b, remote, cloud.Pulled)
	if got := must(persist.List(t.Context(), b, ""))[0].Attachment("map"); string(got) != "first" {
		t.Fatalf("the pull brought %q", got)
	}
	playAndAttach(a, 2, "of a")
	playAndAttach(b, 3, "of b")
	sync(t, a, remote, cloud.Pushed)
	r := sync(t, b, remote, cloud.Diverged)
	shown := string(r.Local.Attachment("map")) + ", " + string(r.Remote.Attachment("map"))
	r = must(r.ChooseRemote(t.Context()))
	for _, sum := range must(persist.List(t.Context(), b, "")) {
		shown += ", " + string(sum.Attachment("map"))
	}
	if shown != "of b, of a, of a, of b" {
		t.Error(shown)
	}
	must(0, errors.Join(persist.Delete(t.Context(), b, name), persist.Delete(t.Context(), b, r.Kept)))
	if left := must(b.List(t.Context(), "")); len(left) > 0 {
		t.Errorf("%v remain", left)
	}
}

// leaky has locks that keep nobody out.
type leaky struct{ store.Store }

func (leaky) Lock(context.Context, string) (func(), error) { return func() {}, nil }

func TestPushesAreNotPackedAcrossAGamesStalledFold(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		local, remote := mem.New(), newServer()
		w, m := newTiles()
		slot := must(persist.Open(t.Context(), w, local, name))
		m.Tiles = make([]byte, 32<<10)
		push := func(times int) {
			for range times {
				m.Tiles[w.Tick()]++
				w.Update(0)
				must(0, slot.Flush(t.Context()))
				sync(t, local, remote, cloud.Pushed)
			}
		}
		push(4)

		landing := make(chan struct{})
		stalling := noting(remote, false, func(c storehook.Call) {
			if c.Op == "put" && c.Name == name {
				<-landing
			}
		})
		onServer, _ := newTiles()
		game := must(persist.Open(t.Context(), onServer, leaky{stalling}, name, persist.OnError(func(error) {})))
		go func() { _ = game.Close(t.Context()) }()
		synctest.Wait()
		push(50)
		close(landing)
		synctest.Wait()

		loaded, got := newTiles()
		must(persist.Load(t.Context(), loaded, remote, name))
		if !slices.Equal(got.Tiles, m.Tiles) {
			t.Errorf("the server has tick %d of %d", loaded.Tick(), w.Tick())
		}
		must(0, slot.Close(t.Context()))
	})
}
