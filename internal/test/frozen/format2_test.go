package frozen

import (
	"io/fs"
	"path"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestTheSagaOpensAtEveryMomentAndGoesOn(t *testing.T) {
	moments, err := CheckSagaSlot(t.Context(), filled(t, Format2(), "saga"))
	if noError(t, err); moments != SagaMoments {
		t.Errorf("it has %d moments", moments)
	}
}

func TestTheSagasExportHasItsHistoryAndAttachments(t *testing.T) {
	s := mem.New()
	noError(t, persist.Import(t.Context(), NewSaga().World, s, SagaSlot, must(fs.ReadFile(Format2(), "saga.export")), Release))
	moments, err := CheckSagaSlot(t.Context(), s)
	if noError(t, err); moments < SagaMoments {
		t.Errorf("it has %d moments", moments)
	}
}

// Loading cannot tell which kinds of blob it met, so this makes sure that they are there.
func TestTheSagaIsCompactedThinnedAndBranched(t *testing.T) {
	var compacted, floor bool
	for _, name := range must(fs.Glob(Format2(), "saga/*")) {
		b, ok := slot.ParseBlob(path.Base(name))
		compacted = compacted || ok && b.Compacted()
		floor = floor || ok && b.IsFloor()
	}
	moments := must(persist.History(t.Context(), filled(t, Format2(), "saga"), SagaSlot))
	played := SagaTurn + SagaEnd - SagaFork
	if !compacted || !floor || len(moments) >= played || moments[0].Generation != 1 || moments[0].Tick != 0 {
		t.Errorf("compacted %v, floor %v, %d moments from %+v", compacted, floor, len(moments), moments[0])
	}
}

func TestTheSagasRecordingReplays(t *testing.T) {
	saga := NewSaga()
	recording := ecs.NewRecording(saga.World)
	saga.Begin()
	load(t, recording.World(), filled(t, Format2(), "recordings"), "saga.cairn")
	noError(t, recording.Replay())
	noError(t, saga.Check(SagaTurn, false, true))
}

func TestTheSagasMessagesApply(t *testing.T) {
	for peer, withVeterans := range map[string]bool{"all": true, "young": false} {
		saga := NewSaga()
		mirror := replica.NewMirror(saga.World)
		messages := wire.Reader{Data: must(fs.ReadFile(Format2(), "messages/"+peer))}
		for _, tick := range MessageTicks {
			noError(t, mirror.Apply(messages.Bytes()))
			if err := saga.Check(tick, false, withVeterans); err != nil || mirror.Tick() != tick {
				t.Fatalf("%s, at the server's tick %d: %v", peer, mirror.Tick(), err)
			}
		}
		noError(t, messages.End())
	}
}

func TestAnUpgradedSlotHoldsThePlayOfBothFormats(t *testing.T) {
	s := filled(t, Format2(), "slot-upgraded")
	checkTicks(t, s)
	g := New()
	load(t, g.World, s, "world")
	if g.Tick() != LastTick+2 {
		t.Errorf("it ends at tick %d", g.Tick())
	}
}

func TestTheSagasCheckNoticesTheSmallestLoss(t *testing.T) {
	for name, spoil := range map[string]func(*Saga){
		"nothing":    func(*Saga) {},
		"a tile":     func(s *Saga) { s.realm.Get().Grid[2047]++ },
		"an account": func(s *Saga) { delete(s.realm.Get().Ledger, "gifts") },
		"a tag":      func(s *Saga) { s.veteran.RemoveBatch(s.units) },
		"the order":  func(s *Saga) { s.MoveChild(entity("2"), ecs.Entity{}) },
	} {
		saga := NewSaga()
		saga.Begin()
		for range 20 {
			saga.Play()
		}
		spoil(saga)
		if err := saga.Check(20, false, true); (err == nil) != (name == "nothing") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
