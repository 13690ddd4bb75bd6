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

// A floor is where the folds and compactions of a lineage meet (rule 8). Each changes it by a conditional put before
// its step that cannot be undone, so whichever comes second sees the other. It is a frame of package wire:
//
//	F: freed, foldTarget, and a random number that makes each floor a new version (u64 each)
type floor struct {
	blob       Blob   // its version is empty if the lineage has no floor yet
	freed      uint64 // no chunk with a higher number has been freed by a compaction
	foldTarget uint64 // a fold may yet make NAME the state after this chunk, or after an earlier one
}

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

// putFloor returns the floor with its new version. It gives [store.ErrConflict] if the stored one has changed.
func (s *Slot) putFloor(ctx context.Context, next floor) (floor, error) {
	f := wire.Framer{Version: wire.Format2}
	f.Open(floorMagic)
	f.Begin('F')
	f.Buf = wire.AppendWords(f.Buf, []uint64{next.freed, next.foldTarget, randomID()})
	f.End()
	var err error
	next.blob.Version, err = s.StoreOf(next.blob).Put(ctx, next.blob.Name(), f.Close(), store.IfVersion(next.blob.Version))
	return next, err
}

// floorBelow reads the floor of a checkpoint's lineage, for a writer whose log has reached chunk seq. Unless the floor
// still has the version that the writer knows, it must be sound, and below that chunk.
func (s *Slot) floorBelow(ctx context.Context, e *archive.Envelope, known store.Version, seq uint64) (floor, error) {
	found := floor{blob: s.floorOf(e)}
	data, version, err := s.StoreOf(found.blob).Get(ctx, found.blob.Name())
	if errors.Is(err, store.ErrNotFound) {
		if known != "" {
			return found, fault.Corrupt("%q is gone", found.blob.Name())
		}
		return found, nil
	}
	if err != nil {
		return found, err
	}
	found.blob.Version = version
	damage := found.decode(data)
	switch {
	case version == known && damage != nil:
		found.foldTarget = seq // It may have announced any fold. The next fold replaces it.
	case damage != nil:
		return found, fmt.Errorf("%q: %w", found.blob.Name(), damage)
	case version != known && found.freed >= seq:
		return found, fenced("another writer has gone on with the log")
	}
	return found, nil
}

func (f *floor) decode(data []byte) error {
	sections, err := wire.Sections(data, floorMagic, "F", nil)
	if err != nil {
		return err
	}
	if len(sections) != 1 {
		return fault.Corrupt("damaged: its sections are not those of a floor")
	}
	r := wire.Reader{Data: sections[0].Payload}
	f.freed = r.Uint(8)
	f.foldTarget = r.Uint(8)
	r.Uint(8) // the random number
	return r.End()
}
