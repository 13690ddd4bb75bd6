package slot_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// refuse makes the store too full for the puts that full picks.
func (r *rig) refuse(full func(name string) bool) {
	r.onPut(func(c storehook.Call) error {
		if full(c.Name) {
			return store.ErrFull
		}
		return c.Run(c.Ctx)
	})
}

// onPut puts f in place of every put from now on.
func (r *rig) onPut(f func(storehook.Call) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lasting = true
	r.trap = func(c storehook.Call) (bool, error) {
		if c.Op != "put" {
			return false, nil
		}
		return true, f(c)
	}
}

func wantSoundHistory(t *testing.T, s *slot.Slot) {
	t.Helper()
	found, err := history.Read(t.Context(), s, history.Options{Thorough: true})
	if ok(t, err); len(found.Damage) > 0 {
		t.Errorf("the history is damaged: %v", found.Damage)
	}
}

func (r *rig) has(wanted func(slot.Blob) bool) bool {
	blobs, err := (&slot.Slot{Store: r.base, Name: "w"}).Blobs(context.Background())
	return err == nil && slices.ContainsFunc(blobs, wanted)
}

func isCheckpoint(seq uint64) func(slot.Blob) bool {
	return func(b slot.Blob) bool { return !b.Chunk && b.Seq == seq }
}

func isChunk(seq uint64) func(slot.Blob) bool {
	return func(b slot.Blob) bool { return b.Chunk && b.Seq == seq }
}

func isCopy(name string) bool { return strings.Contains(name, ".ckpt.") }

// grownSlot has folded chunks 1 to 3, of which the last two have given way. What is left of its past is too small to
// be deleted for a checkpoint.
func grownSlot(t *testing.T) (*rig, *scribe) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(400), s.fold()))
	for _, b := range r.holds(t, 402).Blobs {
		if b.Chunk && b.Seq > 1 {
			ok(t, r.base.Delete(t.Context(), b.Name()))
		}
	}
	return r, s
}

func TestFoldWithoutACopyLeavesNoGapInTheHistory(t *testing.T) {
	for name, full := range map[string]func(r *rig, name string) bool{
		"the copy does not fit":           func(_ *rig, name string) bool { return isCopy(name) },
		"NAME needs the room of the copy": func(r *rig, name string) bool { return name == "w" && r.has(isCheckpoint(3)) },
	} {
		t.Run(name, func(t *testing.T) {
			r, s := grownSlot(t)
			r.refuse(func(name string) bool { return full(r, name) })
			ok(t, s.fold())
			r.holds(t, 403)
			wantSoundHistory(t, r.Slot)
		})
	}
}

func TestFoldWithoutACopyKeepsAPastThatLeadsToIt(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.fold(), s.fold()))
	r.refuse(isCopy) // Older history gives way in vain, so the previous checkpoint is spared.
	ok(t, s.fold())
	if !r.has(isCheckpoint(2)) || r.has(isCheckpoint(3)) {
		t.Errorf("wrote %q", r.forget())
	}
}

func TestCopyOfAFoldThatFailedGivesWayToTheNext(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, s.chunk(1))
	st := r.holds(t, 1)
	data, _, err := r.base.Get(t.Context(), "w")
	ok(t, err)
	_, err = r.base.Put(t.Context(), slot.Blob{Slot: "w", Lineage: st.Folded.Lineage}.Name(), data, store.Always())
	ok(t, err)
	r.refuse(func(string) bool { return r.has(isCheckpoint(0)) })
	ok(t, s.Fold(t.Context()))
	if st := r.holds(t, 1); len(st.Chunks) > 0 {
		t.Errorf("%d chunks are not folded", len(st.Chunks))
	}
}

func TestCheckpointThatLandsOnAFullDiskDoesNotFenceItsWriter(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	r.mu.Lock()
	r.trap = func(c storehook.Call) (bool, error) {
		if c.Op != "put" || c.Name != "w" {
			return false, nil
		}
		s.Restart(diaryAt(2), slot.Stamp{Tick: 2}, false) // The first would be skipped for this one, if it had not landed.
		return true, errors.Join(c.Run(c.Ctx), store.ErrFull)
	}
	r.mu.Unlock()
	s.Restart(diaryAt(1), slot.Stamp{Tick: 1}, false)
	ok(t, errors.Join(s.Flush(t.Context()), s.Flush(t.Context())))
	r.holds(t, 2)
}

func TestCopyGivesWayAfterAFoldThatLandedAndReportedFailure(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	landed := false
	r.onPut(func(c storehook.Call) error {
		switch {
		case c.Name == "w" && !landed:
			landed = true
			return errors.Join(c.Run(c.Ctx), store.ErrUnavailable)
		case landed && c.Name == "w" && r.has(isCheckpoint(0)):
			return store.ErrFull
		}
		return c.Run(c.Ctx)
	})
	ok(t, s.chunk(1))
	ok(t, s.Fold(t.Context()))
	r.holds(t, 1)
}

func TestChunkLeavesNoGapBeforeAFoldThatMayHaveLandedWithoutACopy(t *testing.T) {
	for _, twoStores := range []bool{false, true} {
		r := newRig(t, mem.New(), true, 3)
		if twoStores {
			r.Log = storehook.Wrap(mem.New(), true, r.call)
		}
		s := r.open(false)
		ok(t, errors.Join(s.fold(), s.fold(), s.chunk(1), s.fold()))
		landed := false
		r.onPut(func(c storehook.Call) error {
			b, _ := slot.ParseBlob(c.Name)
			switch {
			case landed && !b.Chunk:
				return store.ErrUnavailable
			case isCopy(c.Name) || b.Seq == 7:
				return store.ErrFull
			case c.Name == "w":
				landed = true
				return errors.Join(c.Run(c.Ctx), store.ErrUnavailable)
			}
			return c.Run(c.Ctx)
		})
		is(t, s.fold(), store.ErrUnavailable)
		ok(t, s.chunk(1))
		is(t, s.chunk(6), store.ErrFull) // It is larger than the older history, which would else give way in vain.
		ok(t, s.Stop(t.Context()))
		wantSoundHistory(t, r.Slot)
	}
}

func TestPreviousCheckpointStaysWhileSomethingElseFillsTheStore(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(1), s.fold(), s.chunk(1)))
	r.refuse(func(string) bool { return true })
	is(t, s.Fold(t.Context()), store.ErrFull)
	if !r.has(isCheckpoint(0)) {
		t.Errorf("wrote %q", r.forget())
	}
}

func TestCopyGivesWayEvenAfterHistoryDidInVain(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(1), s.fold(), s.chunk(1)))
	r.refuse(func(string) bool { return r.has(isCheckpoint(3)) })
	ok(t, s.Fold(t.Context()))
	wantSoundHistory(t, r.Slot)
}

func TestFullStoreOfTheLogCostsNoCheckpoint(t *testing.T) {
	r, log := newRig(t, mem.New(), true, 3), newRig(t, mem.New(), true, 3)
	r.Log = log.Store
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.fold(), s.chunk(1)))
	log.refuse(func(string) bool { return true })
	is(t, s.Fold(t.Context()), store.ErrFull)
	if !r.has(isCheckpoint(0)) || !r.has(isCheckpoint(1)) {
		t.Errorf("wrote %q", r.forget())
	}
}

func TestFoldMakesRoomForItsFloorInTheStoreOfTheLog(t *testing.T) {
	r, log := newRig(t, mem.New(), true, 3), newRig(t, mem.New(), true, 3)
	r.Log = log.Store
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.fold(), s.chunk(1)))
	log.refuse(func(string) bool { return log.has(isChunk(1)) })
	ok(t, s.Fold(t.Context()))
	if wantSoundHistory(t, r.Slot); !r.has(isCheckpoint(0)) {
		t.Errorf("a checkpoint gave way for the other store; wrote %q", r.forget())
	}
}

func TestNewLineageTakesTheRoomOfTheOldLog(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, s.chunk(1))
	r.refuse(func(name string) bool { return isCopy(name) && r.has(isChunk(1)) })
	s.Restart(diaryAt(5), slot.Stamp{Tick: 5}, false)
	ok(t, s.Flush(t.Context()))
	r.holds(t, 5)
	if !r.has(isCheckpoint(1)) {
		t.Errorf("the last state of the old lineage is gone; wrote %q", r.forget())
	}
}

func TestNewLineageTakesThePreviousCheckpointAfterHistoryGaveWayInVain(t *testing.T) {
	const folds, larger = 12, 200
	r := newRig(t, mem.New(), true, folds)
	s := r.open(false)
	for range folds {
		ok(t, s.fold())
	}
	ok(t, s.chunk(1))
	r.onPut(func(c storehook.Call) error {
		if c.Size > 4*larger && r.has(func(b slot.Blob) bool { return !b.Chunk && b.Seq <= folds }) {
			return store.ErrFull
		}
		return c.Run(c.Ctx)
	})
	s.Restart(diaryAt(larger), slot.Stamp{Tick: larger}, false)
	ok(t, s.Flush(t.Context()))
	r.holds(t, larger)
}

func TestLineageThatIsToBePinnedIsNotFoldedForRoom(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.chunk(1)))
	r.forget()
	r.refuse(isCopy)
	s.Restart(diaryAt(5), slot.Stamp{Tick: 5}, true)
	is(t, s.Flush(t.Context()), store.ErrFull)
	if wrote := r.forget(); slices.ContainsFunc(wrote, func(write string) bool { return write != "put w.ckpt1" }) {
		t.Errorf("wrote %q", wrote)
	}
}

func TestStalledFoldLeavesTheLastStateOfALineageThatWasReplaced(t *testing.T) {
	base := mem.New()
	r, other := newRig(t, base, false, 3), newRig(t, base, false, 3)
	s := r.open(false)
	ok(t, s.chunk(1))
	r.once("put", "w.wal", func(storehook.Call) error { // that of the floor, after the copy
		old, err := other.Read(t.Context())
		if err == nil {
			_, err = other.Replace(t.Context(), old, diaryAt(7), slot.Guarded)
		}
		return errors.Join(err, store.ErrFull)
	})
	is(t, s.Fold(t.Context()), fault.ErrFenced)
	if r.holds(t, 7); !r.has(isCheckpoint(0)) {
		t.Errorf("wrote %q", r.forget())
	}
}

func TestWriterFencedWhileFoldingForRoomDoesNotBlameTheFullStore(t *testing.T) {
	base := mem.New()
	r, other := newRig(t, base, false, 3), newRig(t, base, false, 3)
	s := r.open(false)
	ok(t, s.chunk(1))
	r.once("put", "w.ckpt", func(storehook.Call) error {
		old, err := other.Read(t.Context())
		if err == nil {
			_, err = other.Replace(t.Context(), old, diaryAt(7), slot.Guarded)
		}
		return errors.Join(err, store.ErrFull)
	})
	s.Restart(diaryAt(5), slot.Stamp{Tick: 5}, false)
	err := s.Flush(t.Context())
	is(t, err, fault.ErrFenced)
	if errors.Is(err, store.ErrFull) {
		t.Errorf("freeing space would not help, but the error is %q", err)
	}
	r.holds(t, 7)
}

func TestCopyWhosePutFailedIsNotTrustedToBridgeAGap(t *testing.T) {
	r, s := grownSlot(t)
	var copyName string
	r.onPut(func(c storehook.Call) error {
		if !isCopy(c.Name) {
			return c.Run(c.Ctx)
		}
		copyName = c.Name
		return errors.Join(c.Run(c.Ctx), store.ErrFull)
	})
	ok(t, s.fold())
	ok(t, r.base.Delete(t.Context(), copyName)) // as a loss of power may
	r.holds(t, 403)
	wantSoundHistory(t, r.Slot)
}
