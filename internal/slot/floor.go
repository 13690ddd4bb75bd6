package slot

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A floor (rule 8) is a frame of package wire. The random number makes each one a new version.
//
//	F: the highest chunk number that may have been freed, a random number (u64 each)
const floorMagic = "\x89FLOOR\r\n"

// floorOf returns the floor of a checkpoint's lineage.
func (s *Slot) floorOf(e *archive.Envelope) Blob {
	return Blob{Slot: s.Name, Chunk: true, Lineage: e.Lineage, Elsewhere: e.LogElsewhere && s.Log != nil}
}

// floorVersion returns the version of the floor of a checkpoint's lineage, which is empty if it has none.
func (s *Slot) floorVersion(ctx context.Context, e *archive.Envelope) (store.Version, error) {
	if e.Format != wire.Format2 {
		return "", nil
	}
	return s.blobVersion(ctx, s.floorOf(e))
}

func (s *Slot) blobVersion(ctx context.Context, b Blob) (store.Version, error) {
	return versionIn(ctx, s.StoreOf(b), b.Name())
}

// raiseFloor gives [store.ErrConflict] if the floor no longer has the version in the blob.
func (s *Slot) raiseFloor(ctx context.Context, floor Blob, seq uint64) (store.Version, error) {
	f := wire.Framer{Version: wire.Format2}
	f.Open(floorMagic)
	f.Begin('F')
	f.Buf = wire.AppendWords(f.Buf, []uint64{seq, randomID()})
	f.End()
	return s.StoreOf(floor).Put(ctx, floor.Name(), f.Close(), store.IfVersion(floor.Version))
}

// readFloor returns the highest chunk number that may have been freed. A floor that is missing counts as damaged.
func (s *Slot) readFloor(ctx context.Context, floor Blob) (uint64, store.Version, error) {
	data, version, err := s.StoreOf(floor).Get(ctx, floor.Name())
	if errors.Is(err, store.ErrNotFound) {
		return 0, "", fault.Corrupt("%q is gone", floor.Name())
	} else if err != nil {
		return 0, "", err
	}
	sections, err := wire.Sections(data, floorMagic, "F", nil)
	if err == nil && (len(sections) != 1 || len(sections[0].Payload) != 16) {
		err = fault.Corrupt("damaged: its sections are not those of a floor")
	}
	if err != nil {
		return 0, "", fmt.Errorf("%q: %w", floor.Name(), err)
	}
	return wire.Uint(sections[0].Payload[:8]), version, nil
}
