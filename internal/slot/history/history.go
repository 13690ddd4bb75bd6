// Package history reads the past of a slot: which moments it keeps, the world at any of them, and what can be
// salvaged if it is damaged. It reads one blob at a time, and holds no patch that it is not applying.
package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
)

// A History is everything that could be proved from the blobs of a slot when it was read.
type History struct {
	Timelines []*Timeline // the current one, if NAME can be read, and then the others, newest first
	Damage    []Damage

	survey   *slot.Survey
	found    map[slot.Blob]*finding // for the next reading
	lineages []*lineage             // newest first
	head     *finding               // nil if NAME is missing
}

// Damage is what is wrong with one blob.
type Damage struct {
	Name string
	Err  error
}

// Options are those of [Read].
type Options struct {
	// Thorough verifies every earlier checkpoint. Otherwise one is not read if sound chunks lead to it.
	Thorough bool
	// Earlier, if not nil, is a reading of the same slot with the same options. What it found is not read again.
	Earlier *History
}

// Read verifies the blobs of a slot. Damage is no error. It needs no lock, and a writer may be at work meanwhile.
func Read(ctx context.Context, s *slot.Slot, o Options) (*History, error) {
	r := &reader{slot: s, env: s.WithFiles(ctx, s.Env), thorough: o.Thorough, known: map[slot.Blob]*finding{}}
	if o.Earlier != nil {
		r.survey = o.Earlier.survey
		r.head = o.Earlier.head
		maps.Copy(r.known, o.Earlier.found)
	}
	var h *History
	err := slot.UntilStable(func() (err error) {
		h, err = r.read(ctx)
		return err
	})
	return h, err
}

// Refusal returns why a game should not use the history: it is empty, or NAME is whole but unreadable, and
// an older build must not go back behind that.
func (h *History) Refusal() error {
	var head error
	if h.head != nil {
		head = h.head.err
	}
	if head != nil && !slot.Salvageable(head) || len(h.Timelines) == 0 {
		return cmp.Or(head, fault.Corrupt("the checkpoint is gone, and no earlier one is sound"))
	}
	return nil
}

// Head returns NAME, whose archive is nil unless it is sound. The archive must not be changed.
func (h *History) Head() slot.Checkpoint {
	if h.head == nil {
		return slot.Checkpoint{}
	}
	return h.head.checkpoint
}

// Generations calls f for each moment of some timelines, oldest first, with its generation. That is 0 for the present
// one, and counts back through the branches and lineages that were left.
func Generations(timelines []*Timeline, f func(t *Timeline, moment, generation int)) {
	generation := 0
	for _, t := range timelines {
		for i := range t.Moments {
			if t.startsGeneration(i) {
				generation++
			}
		}
	}
	for _, t := range slices.Backward(timelines) {
		for i := range t.Moments {
			if t.startsGeneration(i) {
				generation--
			}
			f(t, i, generation)
		}
	}
}
