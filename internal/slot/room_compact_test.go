package slot_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/store"
)

func isCompacted(name string) bool {
	b, _ := slot.ParseBlob(name)
	return b.Compacted()
}

func TestInputsStayIfTheirOutputCannotBePutAgain(t *testing.T) {
	r := withChunks(t, 4)
	ok(t, slot.Pack(t.Context(), r.Slot, 1, 3))
	r.refuse(isCompacted)
	r.compact()
	if got := spans(r.holds(t, 4).Blobs); got != "1-1 2-2 3-3 1-3 4-4" {
		t.Error(got)
	}
}

func TestRestOfTheInputsGoOnAFullStore(t *testing.T) {
	r := withChunks(t, 4)
	ok(t, slot.Pack(t.Context(), r.Slot, 1, 3))
	ok(t, r.base.Delete(t.Context(), r.holds(t, 4).Blobs[0].Name()))
	r.refuse(isCompacted)
	r.compact()
	if got := spans(r.holds(t, 4).Blobs); got != "1-3 4-4" {
		t.Error(got)
	}
}

func TestWriterNeedsNoRoomToFinishItsOwnCompaction(t *testing.T) {
	r := withChunks(t, 4)
	outputs, floors := 0, 0
	r.onPut(func(c storehook.Call) error {
		if isCompacted(c.Name) {
			if outputs++; outputs > 1 {
				return store.ErrFull
			}
		} else if strings.HasSuffix(c.Name, ".000000000000") {
			if floors++; floors == 1 {
				return store.ErrUnavailable
			}
		}
		return c.Run(c.Ctx)
	})
	r.tidyTimes(2)
	if got := spans(r.holds(t, 4).Blobs); got != "1-3 4-4" {
		t.Error(got)
	}
}

func TestOutputThatWasDeletedIsNotTrustedWhenItIsWrittenAgain(t *testing.T) {
	r := withChunks(t, 4)
	outputs := 0
	var output string
	r.onPut(func(c storehook.Call) error {
		switch {
		case isCompacted(c.Name):
			output = c.Name
			if outputs++; outputs == 1 {
				return c.Run(c.Ctx)
			}
			return errors.Join(c.Run(c.Ctx), store.ErrFull)
		case outputs == 1: // the floor
			return errors.Join(r.base.Delete(c.Ctx, output), store.ErrUnavailable)
		}
		return c.Run(c.Ctx)
	})
	r.tidyTimes(3)
	if got := spans(r.holds(t, 4).Blobs); got != "1-1 2-2 3-3 1-3 4-4" {
		t.Error(got)
	}
}

// tidyTimes is compact for several passes of one writer, which may fail.
func (r *rig) tidyTimes(passes int) {
	ctx := r.t.Context()
	st, err := r.Recover(ctx)
	ok(r.t, err)
	w := r.NewWriter(st, slot.WriterConfig{Tuning: slot.Tuning{MaxBlobs: 4, Backoff: time.Microsecond}})
	for range passes {
		_ = slot.Tidy(ctx, w)
	}
	_ = w.Stop(ctx)
}
