package inspect

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/wal"
)

// A Verdict says whether a save is sound.
type Verdict struct {
	Damage []string // what is wrong and where; empty for a sound save
	Loads  bool     // the newest state is whole, though its past may not be
	World  *World   // the newest state, or else what can be salvaged, or else nil
	Lost   []string // what a salvage gives up

	Checkpoints, Chunks int // that the slot has
	Commits             int // that can be restored
}

// Verify checks every checksum of every blob, the chain of hashes between them, and that the log
// replays to a valid world. Damage is no error. What a sound save may still hold is for
// [World.Suspects] to find.
func (s *Source) Verify(ctx context.Context) (*Verdict, error) {
	v := &Verdict{}
	err := work(ctx, "verifying", 0, func(j *job) error {
		r, err := s.read(ctx, j.pause)
		if errors.Is(err, fault.ErrCorrupt) {
			v.Damage = []string{err.Error()}
			return nil
		} else if err != nil {
			return err
		}
		return v.judge(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (v *Verdict) judge(ctx context.Context, r reading) error {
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
	if v.Loads = r.cause == nil; v.Loads {
		if v.World = worldOf(r.state); len(blobs) == 0 {
			v.Commits = 1
			return nil
		}
	}
	h, err := r.slot.ReadHistory(ctx)
	if err != nil {
		return err
	}
	for _, t := range h.Timelines {
		v.Commits += len(t.Moments)
	}
	if v.Damage = sentences(h.Damage, r.cause); v.Loads {
		return nil
	}
	st, loss, err := r.salvage(ctx)
	if err == nil {
		v.World, v.Lost = worldOf(st), []string{kept(loss)}
	} else if wal.Salvageable(err) {
		v.Lost, err = []string{"no earlier state is left to salvage"}, nil
	}
	return err
}
