package slot

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Loss is what a salvage gives up.
type Loss struct {
	Cause   error    // why the slot could not be recovered
	Damage  []Damage // every blob that is wrong
	Kept    Stamp    // of the state that was salvaged
	Newest  Stamp    // of the newest commit of which there is a trace
	Exact   bool     // no commit can have been newer than that
	Earlier bool     // the state is from a generation that had been replaced
}

// Ticks returns how many ticks are lost; unless the loss is exact, at least how many.
func (l *Loss) Ticks() uint64 { return max(l.Newest.Tick, l.Kept.Tick) - l.Kept.Tick }

// String reads as "tick 120, losing 30 ticks".
func (l *Loss) String() string {
	kept := fmt.Sprintf("tick %d", l.Kept.Tick)
	if l.Earlier {
		kept += " of an earlier generation"
	}
	switch n := l.Ticks(); {
	case n == 0 && l.Exact && !l.Earlier:
		return kept + ", losing no tick"
	case n == 0:
		return kept + ", losing whatever came after it"
	case !l.Exact:
		return fmt.Sprintf("%s, losing %d or more ticks", kept, n)
	case n == 1:
		return kept + ", losing 1 tick"
	default:
		return fmt.Sprintf("%s, losing %d ticks", kept, n)
	}
}

// Salvageable reports whether err is damage. A save that is too new or too large, or whose codec is not
// linked, is whole: going back to an older state would lose play for no reason.
func Salvageable(err error) bool {
	return fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged, errLogMissing)
}

// Salvage is [Slot.Recover], except that from a damaged slot it returns the newest state that can be
// proved, which is detached, and what that loses. The loss is nil if the slot is sound. It writes nothing.
func (s *Slot) Salvage(ctx context.Context) (*State, *Loss, error) {
	st, cause := s.Recover(ctx)
	if !Salvageable(cause) {
		return st, nil, cause
	}
	saved, loss, err := s.SalvageAfter(ctx, cause)
	return cmp.Or(saved, st), loss, err
}

// SalvageAfter is [Slot.Salvage] for a caller to whom Recover gave cause.
func (s *Slot) SalvageAfter(ctx context.Context, cause error) (*State, *Loss, error) {
	b, err := s.Gather(ctx)
	if err != nil {
		return nil, nil, err
	}
	h := s.historyOf(ctx, b)
	loss := &Loss{Cause: cause, Exact: !h.unsure && !fault.Is(cause, errLogMissing)}
	var best *archive.Archive
	for i, t := range h.strands {
		if i == 0 {
			loss.Newest = t.newest
		}
		if t.age == 0 && t.blind > t.known {
			loss.Exact = false
		}
		if best != nil && t.age > 0 {
			break
		}
		a, err := t.lastSound()
		if err != nil {
			h.Damage = append(h.Damage, Damage{s.Name, err})
		}
		if a != nil && (best == nil || t.beats(a, best)) {
			best, loss.Kept, loss.Earlier, loss.Exact = a, stampOf(a), t.age > 0, loss.Exact && !t.edited
		}
	}
	if best == nil && fault.Is(cause, errInText) {
		return nil, nil, fmt.Errorf("%w; correct the file if it was edited, or else restore a backup or start anew with persist.Replace()", cause)
	}
	if best == nil {
		return nil, nil, fmt.Errorf("%w; no earlier state is left to salvage, so restore a backup, or start anew with persist.Replace()", cause)
	}
	loss.Damage = h.Damage
	return b.detach(best), loss, nil
}

// beats reports whether a, which is from t, is newer than best.
func (t *strand) beats(a, best *archive.Archive) bool {
	if t.edited && a.Envelope.Lineage == best.Envelope.Lineage {
		return a.Envelope.Seq >= best.Envelope.Seq
	}
	return compareStamps(stampOf(a), stampOf(best)) > 0
}

// lastSound returns the newest archive that is valid, and the reason if that is not the last. Chunks with
// good checksums hold bad patches only if they were made to, or memory failed.
func (t *Timeline) lastSound() (*archive.Archive, error) {
	last := len(t.Moments) - 1
	if last < 0 {
		return nil, nil
	}
	a, cause := t.At(last)
	if cause == nil {
		return a, nil
	}
	from := t.base(last)
	sound := sort.Search(last-from, func(i int) bool {
		_, err := t.At(from + 1 + i)
		return err != nil
	})
	a, _ = t.At(from + sound)
	return a, cause
}

func (b *Bundle) detach(a *archive.Archive) *State {
	st := &State{Checkpoint: Checkpoint{Archive: a, Size: a.Size()}, Version: b.Version, Detached: true}
	for _, f := range b.Files {
		st.Blobs = append(st.Blobs, f.Blob)
	}
	return st
}

// Rewind returns, as a detached state, the moment that choose picks from the slot's history.
func (s *Slot) Rewind(ctx context.Context, choose func(*History) (*Timeline, int, error)) (*State, error) {
	b, err := s.Gather(ctx)
	if err != nil {
		return nil, err
	}
	h := s.historyOf(ctx, b)
	if err := h.Refusal(); err != nil {
		return nil, err
	}
	t, i, err := choose(h)
	if err != nil {
		return nil, err
	}
	a, err := t.At(i)
	if err != nil {
		return nil, err
	}
	return b.detach(a), nil
}
