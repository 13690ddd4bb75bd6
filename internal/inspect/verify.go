package inspect

import (
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Verdict says whether a save is sound.
type Verdict struct {
	Damage   []string // what is wrong and where; empty for a sound save
	Evidence []string // damage in a generation that was replaced and kept for good, as after a repair
	Loads    bool     // the newest state is whole, though its past may not be
	Edited   bool     // it is in a format that may be edited, and is no longer as it was written
	World    *World   // the newest state, or else what can be salvaged, or else nil
	Lost     []string // what a salvage gives up

	// History is that of the same reading, and ends with World if that loads. It is nil for a save that
	// is one blob, or has no sound commit.
	History *History

	Checkpoints, Chunks int // that the slot has
	Commits             int // that can be restored
}

// Verify checks every checksum of every blob, the chain of hashes between them, and that the log
// replays to a valid world. Damage is no error. What a sound save may still hold is for
// [World.Suspects] to find.
func (s *Source) Verify(ctx context.Context) (*Verdict, error) {
	v, h := &Verdict{}, &History{}
	err := h.work(ctx, "verifying", 0, func(*job) error {
		r, err := s.read(ctx, h.pause)
		if errors.Is(err, fault.ErrCorrupt) {
			v.Damage = []string{err.Error()}
			v.Lost = []string{nothingLeft}
			return nil
		} else if err != nil {
			return err
		}
		var others []error
		if r.cause == nil {
			others, err = r.slot.CheckOthers(ctx, &r.state.Archive.Envelope)
			if err != nil {
				return err
			}
		}
		if err := v.judge(ctx, s, r, h); err != nil {
			return err
		}
		for _, damage := range others {
			v.Damage = append(v.Damage, damage.Error())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (v *Verdict) judge(ctx context.Context, s *Source, r reading, h *History) error {
	blobs, err := r.slot.Blobs(ctx)
	if err != nil {
		return err
	}
	if r.state != nil && r.state.Version != "" {
		v.Checkpoints++
	}
	for _, b := range blobs {
		if b.Chunk {
			v.Chunks++
		} else {
			v.Checkpoints++
		}
	}
	v.Loads = r.cause == nil
	if v.Loads {
		a := r.state.Archive
		v.Edited = r.state.Edited && r.state.Codec != archive.Binary && a.Envelope.Digest != 0 && a.Envelope.Digest != a.Digest(r.slot.Env)
		v.World = worldOf(r.state)
		if len(blobs) == 0 {
			v.Commits = 1
			return nil
		}
	}
	found, err := s.readHistory(ctx, r.slot, r.inner)
	if err != nil {
		return err
	}
	damage, evidence := splitEvidence(found)
	v.Damage = sentences(damage, r.cause)
	v.Evidence = sentences(evidence, nil)
	if len(found.Timelines) > 0 {
		h.fill(ctx, found, r.slot)
		v.History = h
		v.Commits = len(h.Commits)
	}
	if v.Loads {
		// A game may have committed between the two readings.
		if last := v.Commits - 1; last >= 0 && (h.Commits[last].Time != v.World.Archive.Envelope.Time || h.Commits[last].Tick != v.World.Archive.Tick) {
			v.World, err = h.keep(ctx, last)
		}
		return err
	}
	st, loss, err := r.salvage(ctx)
	if err == nil {
		v.World = worldOf(st)
		v.Lost = []string{kept(loss)}
	} else if slot.Salvageable(err) {
		v.Lost = []string{nothingLeft}
		err = nil
	}
	return err
}

// splitEvidence sets apart the damage in pinned generations. Otherwise a slot that was repaired would be called damaged
// for ever.
func splitEvidence(h *history.History) (damage, evidence []history.Damage) {
	var generations []slot.Generation
	if name := h.Head().Archive; name != nil {
		generations = slot.Generations(&name.Envelope)
	}
	for _, d := range h.Damage {
		b, ok := slot.ParseBlob(d.Name)
		if ok && slices.Contains(generations, slot.Generation{Lineage: b.Lineage, Keeping: slot.Pinned}) {
			evidence = append(evidence, d)
		} else {
			damage = append(damage, d)
		}
	}
	return damage, evidence
}
