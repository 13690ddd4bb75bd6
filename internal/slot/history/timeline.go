package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Timeline is the kept commits of one lineage. It is not safe for concurrent use.
type Timeline struct {
	Lineage     uint64
	Game        string
	GameVersion int
	Current     bool     // NAME is one of its checkpoints
	Pinned      bool     // it is never pruned
	Moments     []Moment // in the order of their commits; never empty. Where blobs are damaged, commits are left out

	slot   *slot.Slot
	env    archive.Env
	bases  []base      // sorted
	chunks []slot.Blob // those not known to be damaged
	cursor *cursor     // at the moment that was last restored
}

// Follows says how a moment follows the one before it in its timeline.
type Follows int

// The ways to follow.
const (
	Directly  Follows = iota // it is the next commit, or the first moment
	Coarsely                 // the commits between were compacted away
	AfterGap                 // the commits between are damaged, or gave way to a full store
	Branching                // the game went back
)

// A Moment is a commit that can be restored. In format 1, its label is that of the last commit in its chunk.
type Moment struct {
	slot.Stamp
	Parent     chunk.Parent
	Follows    Follows
	Seq        uint64 // of the chunk in which it was first written, or of the last one before it
	Size       int    // of its patch; 0 if it is known only from a checkpoint
	Checkpoint bool   // a checkpoint holds just this moment

	holder string // the name of the chunk that held it when it was listed
	index  int    // its position in that chunk
}

// Is reports whether a stamp is the moment's.
func (m *Moment) Is(s slot.Stamp) bool {
	return m.Number == s.Number && m.Tick == s.Tick && m.Time == s.Time
}

// ErrGone means that a moment was listed, and has since been compacted away or pruned.
var ErrGone = fault.New(store.ErrNotFound, "the moment is no longer kept")

func (t *Timeline) startsGeneration(i int) bool { return i == 0 || t.Moments[i].Follows == Branching }

// Find returns the position of the last moment at or before a tick, or -1. It looks only at the past of the newest
// moment: at its branch, and from where that went back, at the branch that it went back to.
func (t *Timeline) Find(tick uint64) int {
	for _, i := range slices.Backward(t.Ancestry()) {
		if t.Moments[i].Tick <= tick {
			return i
		}
	}
	return -1
}

// Ancestry returns the positions of the moments that led to the newest one, and of that, oldest first.
func (t *Timeline) Ancestry() []int {
	var positions []int
	last := &t.Moments[len(t.Moments)-1]
	wanted := chunk.Parent{Known: true, Branch: last.Branch, Number: last.Number}
	for i := len(t.Moments) - 1; i >= 0; i-- {
		m := &t.Moments[i]
		if m.Branch != wanted.Branch || m.Number > wanted.Number {
			continue
		}
		positions = append(positions, i)
		if m.Parent.Known {
			wanted = m.Parent
		}
	}
	slices.Reverse(positions)
	return positions
}

// At returns the valid archive of Moments[i]. It must not be changed, and the next call changes it:
// clone it to keep it. Going forward applies only the patches between; going back starts from the
// nearest checkpoint.
func (t *Timeline) At(ctx context.Context, i int) (*archive.Archive, error) {
	var a *archive.Archive
	stale := false
	err := slot.UntilStable(func() (err error) {
		if stale {
			if err := t.relist(ctx); err != nil {
				return err
			}
		}
		stale = true
		a, err = t.restore(ctx, i)
		if errors.Is(err, ErrGone) {
			return nil
		}
		return err
	})
	if err == nil && a == nil || errors.Is(err, slot.ErrAbsent) {
		return nil, ErrGone
	}
	return a, err
}

// relist finds the lineage's blobs again, after a writer has folded or compacted.
func (t *Timeline) relist(ctx context.Context) error {
	v, err := t.slot.Survey(ctx, nil)
	if err != nil {
		return err
	}
	t.adopt(v)
	return nil
}

// adopt makes the blobs of a survey the timeline's.
func (t *Timeline) adopt(v *slot.Survey) {
	head, _ := t.slot.Decode(v.Head, t.env) // Earlier checkpoints may serve without it.
	t.adoptWithHead(v, head)
}

func (t *Timeline) adoptWithHead(v *slot.Survey, head slot.Checkpoint) {
	t.cursor = nil
	t.chunks = nil
	t.bases = slices.DeleteFunc(t.bases, func(b base) bool { return b.archive == nil || !b.placed() })
	for _, b := range v.Blobs {
		if b.Lineage == t.Lineage && b.Chunk {
			t.chunks = append(t.chunks, b)
		} else if b.Lineage == t.Lineage {
			t.bases = append(t.bases, base{name: b.Name(), seq: b.Seq, moment: -1})
		}
	}
	if head.Archive != nil && !head.Edited && head.Archive.Envelope.Lineage == t.Lineage {
		t.bases = append(t.bases, base{name: t.slot.Name, seq: head.Archive.Envelope.Seq, moment: -1, archive: head.Archive})
	}
	slot.SortStably(t.bases, func(a, b base) int { return cmp.Compare(a.seq, b.seq) })
}

// restore tries the checkpoints at or before a moment, nearest first, and returns the first error if none serves.
func (t *Timeline) restore(ctx context.Context, i int) (*archive.Archive, error) {
	m := &t.Moments[i]
	var failure error
	for _, b := range slices.Backward(t.bases) {
		if b.isAfter(i, m) {
			continue
		}
		a, err := t.restoreFrom(ctx, b, i)
		if err == nil || unreachable(err) {
			return a, err
		}
		if failure == nil || errors.Is(failure, ErrGone) {
			failure = err
		}
	}
	if failure == nil {
		failure = ErrGone
	}
	return nil, failure
}

func (t *Timeline) restoreFrom(ctx context.Context, b base, i int) (*archive.Archive, error) {
	m := &t.Moments[i]
	c := t.cursor
	t.cursor = nil // until it is known to be sound
	if c == nil || c.moment > i || b.isAheadOf(c) {
		start, err := t.load(ctx, b)
		if err != nil {
			return nil, err
		}
		c = newCursor(t, start)
		if b.holds(i, m, start) {
			c.moment = i
		}
	}
	if c.moment != i {
		if err := c.advanceTo(ctx, m); err != nil {
			return nil, err
		}
		c.moment = i
	}
	a, err := c.replay.Result()
	if err == nil {
		t.cursor = c
	}
	return a, err
}

func (t *Timeline) load(ctx context.Context, b base) (*archive.Archive, error) {
	if b.archive != nil {
		return patch.Clone(b.archive, t.env.Pause), nil
	}
	data, _, err := t.slot.Store.Get(ctx, b.name)
	if err != nil {
		return nil, err
	}
	c, err := t.slot.Decode(data, t.env)
	if err == nil && !b.matches(c, t.Lineage) {
		err = fault.New(fault.ErrDiverged, "it is not the one that its name says")
	}
	if err != nil {
		return nil, fmt.Errorf("checkpoint %q: %w", b.name, err)
	}
	return c.Archive, nil
}
