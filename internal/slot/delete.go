package slot

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/store"
)

// A tombstone stands in NAME while a slot is deleted or unpacked, and disowns all its other blobs. A
// random number follows, so that no two have the same version in a store that hashes contents.
const tombstone = "\x89GONE\r\n\x1aThis Cairn save is being deleted. "

func newTombstone() []byte { return strconv.AppendUint([]byte(tombstone), randomID(), 16) }

// IsTombstone reports whether data, read from NAME, says that there is no slot.
func IsTombstone(data []byte) bool { return bytes.HasPrefix(data, []byte(tombstone)) }

// Delete removes the slot with its history. If it is interrupted, the slot is either whole or gone, and
// the next writer clears what is left. The caller holds the lock.
func (s *Slot) Delete(ctx context.Context) error {
	for _, suffix := range sidecars {
		if err := s.Store.Delete(ctx, s.Name+suffix); err != nil {
			return err
		}
	}
	// Without locks, a writer that does not know yet that it is fenced may add a blob meanwhile.
	for round := range attempts {
		first := round == 0
		version, err := s.version(ctx)
		if err != nil {
			return err
		}
		blobs, others, err := s.list(ctx)
		if err != nil {
			return err
		}
		gone := version == "" && len(blobs) == 0
		switch {
		case gone && first:
			return s.deleteLeftovers(ctx, others)
		case gone:
			return nil
		case version != "" && !first:
			return nil // A new slot has the name.
		}
		cond := store.IfAbsent()
		if first {
			cond = store.Always()
		}
		if err := s.deleteOnce(ctx, cond); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return ErrKeepsChanging
}

func (s *Slot) deleteOnce(ctx context.Context, cond store.Condition) error {
	version, err := s.putTombstone(ctx, cond)
	if err != nil {
		return err
	}
	if err := s.sweep(ctx, version); err != nil {
		return err
	}
	return s.Store.Delete(ctx, s.Name)
}

// putTombstone puts the tombstone. A full store is the very reason to delete a slot, so it makes room if it must:
// first from earlier checkpoints, then from the end of the log, and last from NAME. Only then can an
// interruption leave a slot that has lost commits.
func (s *Slot) putTombstone(ctx context.Context, cond store.Condition) (store.Version, error) {
	v, err := s.Store.Put(ctx, s.Name, newTombstone(), cond)
	if !errors.Is(err, store.ErrFull) {
		return v, err
	}
	blobs, err := s.Blobs(ctx)
	if err != nil {
		return "", err
	}
	var checkpoints, chunks []Blob // newest first
	for _, b := range slices.Backward(blobs) {
		if b.Chunk {
			chunks = append(chunks, b)
		} else {
			checkpoints = append(checkpoints, b)
		}
	}
	for _, b := range slices.Concat(checkpoints, chunks) {
		if err := s.StoreOf(b).Delete(ctx, b.Name()); err != nil {
			return "", err
		}
		v, err = s.Store.Put(ctx, s.Name, newTombstone(), cond)
		if !errors.Is(err, store.ErrFull) {
			return v, err
		}
	}
	return "", s.Store.Delete(ctx, s.Name)
}

// deleteLeftovers deletes the blobs beside a slot that is gone, as after NAME was removed by hand. It also repeats the
// last step of an earlier deletion, which may have failed in its sync. Without a lock that could hit a new slot.
func (s *Slot) deleteLeftovers(ctx context.Context, others []Blob) error {
	if err := s.deleteBlobs(ctx, others); err != nil || !s.locks() {
		return err
	}
	return s.Store.Delete(ctx, s.Name)
}

// sweep deletes the blobs that the tombstone with version v disowns. It gives [store.ErrConflict] if
// NAME has changed.
func (s *Slot) sweep(ctx context.Context, v store.Version) error {
	unchanged := func() error {
		now, err := s.version(ctx)
		if err == nil && now != v {
			err = fault.New(store.ErrConflict, "another writer has made a new save under the name")
		}
		return err
	}
	blobs, others, err := s.list(ctx)
	if err != nil {
		return err
	}
	if err := unchanged(); err != nil {
		return err
	}
	if err := s.deleteBlobs(ctx, append(blobs, others...)); err != nil {
		return err
	}
	if err := s.settleLog(ctx); err != nil {
		return err
	}
	return unchanged()
}

// settleLog makes earlier deletions from a second store durable, by deleting a chunk that no slot has. A chunk whose
// deletion failed in the sync is in no listing, and must not outlast the tombstone. In the first store, the next
// change of NAME sees to that.
func (s *Slot) settleLog(ctx context.Context) error {
	if s.Log == nil {
		return nil
	}
	err := s.Log.Delete(ctx, Blob{Slot: s.Name, Chunk: true}.Name())
	if errors.Is(err, store.ErrName) {
		return nil // No chunk has a shorter name, so the store never held one.
	}
	return err
}
