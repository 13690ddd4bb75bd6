package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sort"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Loss is what a salvage gives up.
type Loss struct {
	Cause   error      // why the slot could not be recovered
	Damage  []Damage   // every blob that is wrong
	Kept    slot.Stamp // of the state that was salvaged
	Ticks   uint64     // how many are lost; unless the loss is exact, at least how many
	Exact   bool       // nothing else can have been saved
	Earlier bool       // the state is from a generation that had been replaced
}

// String reads as "tick 120, losing 30 ticks".
func (l *Loss) String() string {
	kept := fmt.Sprintf("tick %d", l.Kept.Tick)
	if l.Earlier {
		kept += " of an earlier generation"
	}
	switch n := l.Ticks; {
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

// Salvage returns the newest state that can be proved, which is detached, and what that loses. cause is the error
// that [slot.Slot.Recover] gave. It writes nothing.
func Salvage(ctx context.Context, s *slot.Slot, cause error) (*slot.State, *Loss, error) {
	h, err := Read(ctx, s, Options{Thorough: true})
	if err != nil {
		return nil, nil, err
	}
	var best *candidate
	for _, l := range h.lineages {
		if best != nil && l.age > 0 {
			break
		}
		a, damage := l.lastSound(ctx)
		if unreachable(damage) {
			return nil, nil, damage
		}
		if damage != nil {
			h.Damage = append(h.Damage, Damage{s.Name, damage})
		}
		if a == nil {
			continue
		}
		c := &candidate{l, a}
		if best == nil || c.newerThan(best) {
			best = c
		}
	}
	if best == nil && errors.Is(cause, slot.ErrInText) {
		return nil, nil, fmt.Errorf("%w; correct the file if it was edited, or else restore a backup or start anew with persist.Replace()", cause)
	}
	if best == nil {
		return nil, nil, fmt.Errorf("%w; no earlier state is left to salvage, so restore a backup, or start anew with persist.Replace()", cause)
	}
	return h.detach(best.archive), h.lossWith(best, cause), nil
}

// A candidate is the newest valid state of a lineage.
type candidate struct {
	lineage *lineage
	archive *archive.Archive
}

// newerThan goes by the order of commits where there is one, since clocks and ticks can go back (rule 12).
func (c *candidate) newerThan(other *candidate) bool {
	mine, theirs := &c.archive.Envelope, &other.archive.Envelope
	if mine.Lineage != theirs.Lineage {
		return compareTimes(chunk.StampOf(c.archive), chunk.StampOf(other.archive)) > 0
	}
	if c.lineage.edited {
		return mine.Seq >= theirs.Seq
	}
	return cmp.Or(cmp.Compare(mine.Commit, theirs.Commit), cmp.Compare(mine.Seq, theirs.Seq), cmp.Compare(c.archive.Tick, other.archive.Tick)) > 0
}

// lossWith measures a state against everything in the slot that had not been replaced.
func (h *History) lossWith(best *candidate, cause error) *Loss {
	kept := chunk.StampOf(best.archive)
	headKnown := h.head != nil && h.head.stamped
	loss := &Loss{Cause: cause, Damage: h.Damage, Kept: kept, Earlier: best.lineage.age > 0}
	loss.Exact = headKnown && !best.lineage.edited && !errors.Is(cause, slot.ErrLogMissing)
	for i, l := range h.lineages {
		if i > 0 && l.age > 0 {
			break
		}
		if l.edited && i > 0 {
			continue // Its tick may have been typed.
		}
		loss.Ticks = max(loss.Ticks, max(l.newest.Tick, kept.Tick)-kept.Tick)
		sameLineage := l.Lineage == best.lineage.Lineage
		// Ticks do not measure the play of another copy, nor what came after a game went back.
		otherCopy := sameLineage && (l.fork || best.lineage.fork) && l != best.lineage
		wentBack := sameLineage && l.newest.Number > kept.Number && (l.newest.Branch != kept.Branch || l.newest.Tick < kept.Tick)
		endUnknown := l.age == 0 && l.lastUnstamped > l.lastStamped
		if endUnknown || otherCopy || wentBack {
			loss.Exact = false
		}
	}
	return loss
}

// lastSound returns the newest archive that is valid, and the reason if that is not the last. Chunks with
// good checksums hold bad patches only if they were made to, or memory failed.
func (t *Timeline) lastSound(ctx context.Context) (*archive.Archive, error) {
	last := len(t.Moments) - 1
	if last < 0 {
		return nil, nil
	}
	from := t.bases[len(t.bases)-1].moment // At forgets this if a writer makes it list the slot again.
	a, cause := t.At(ctx, last)
	if cause == nil || unreachable(cause) {
		return a, cause
	}
	var failure error
	sound := sort.Search(last-from, func(i int) bool {
		_, err := t.At(ctx, from+1+i)
		if unreachable(err) {
			failure = err
		}
		return err != nil
	})
	a, err := t.At(ctx, from+sound)
	if unreachable(err) {
		failure = err
	}
	return a, cmp.Or(failure, cause)
}
