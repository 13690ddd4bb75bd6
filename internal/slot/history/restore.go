package history

import (
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Choice picks a moment from a history.
type Choice func(*History) (*Timeline, int, error)

// Restore returns the moment that choose picks, as a detached state.
func Restore(ctx context.Context, s *slot.Slot, choose Choice) (*slot.State, error) {
	var h *History
	for range 3 { // A writer may compact the moment away between the listing and the replay.
		var err error
		if h, err = Read(ctx, s, Options{Earlier: h}); err != nil {
			return nil, err
		}
		if err := h.Refusal(); err != nil {
			return nil, err
		}
		t, i, err := choose(h)
		if err != nil {
			return nil, err
		}
		a, err := t.At(ctx, i)
		if err == nil {
			return h.detach(a), nil
		}
		if !errors.Is(err, ErrGone) {
			return nil, err
		}
	}
	return nil, ErrGone
}

func (h *History) detach(a *archive.Archive) *slot.State {
	return slot.Detached(a, h.survey, h.Head())
}

// RestoreKnown is [Restore] for a moment of an earlier listing. It reads only NAME, the nearest checkpoint and the
// chunks between. It returns nil if that does not lead to the moment, and then only a whole reading can tell why.
func RestoreKnown(ctx context.Context, s *slot.Slot, lineage uint64, m Moment) (*slot.State, error) {
	t, v, err := unread(ctx, s, lineage)
	if err != nil {
		return nil, err
	}
	head, err := s.Decode(v.Head, t.env)
	if err != nil {
		return nil, nil //nolint:nilerr // the whole reading reports it
	}
	t.adoptWithHead(v, head)
	t.Moments = []Moment{m}
	a, err := t.At(ctx, 0)
	if unreachable(err) {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // the whole reading reports it
	}
	return slot.Detached(a, v, head), nil
}

// unread returns a timeline that knows no blob yet, and a survey of its slot.
func unread(ctx context.Context, s *slot.Slot, lineage uint64) (t *Timeline, v *slot.Survey, err error) {
	err = slot.UntilStable(func() (err error) {
		v, err = s.Survey(ctx, nil)
		return err
	})
	return &Timeline{Lineage: lineage, slot: s, env: s.WithFiles(ctx, s.Env)}, v, err
}

// After returns the world at the end of a chunk, or at a checkpoint with its number. If a writer has removed a blob
// on the way there, the error is [store.ErrNotFound].
func After(ctx context.Context, s *slot.Slot, lineage, seq uint64) (*archive.Archive, error) {
	t, v, err := unread(ctx, s, lineage)
	if err != nil {
		return nil, err
	}
	t.adopt(v)
	for _, b := range slices.Backward(t.bases) {
		if b.seq > seq {
			continue
		}
		start, err := t.load(ctx, b)
		if err != nil {
			return nil, err
		}
		c := newCursor(t, start)
		if err := c.readThrough(ctx, seq); err != nil {
			return nil, err
		}
		if err := c.finishChunk(); err != nil {
			return nil, err
		}
		if c.seq == seq {
			return c.replay.Result()
		}
	}
	return nil, ErrGone
}
