package slot

import (
	"bytes"
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/store"
)

func fenced(why string) error {
	return fault.New(fault.ErrFenced, "fenced: %s; nothing more is saved until the slot is opened again", why)
}

// put writes data over the version old, and may be repeated with the same arguments after a failure
// (rule 4). Where it finds other bytes it gives [store.ErrConflict].
func put(ctx context.Context, to store.Store, name string, data []byte, old store.Version) (store.Version, error) {
	v, conflict := to.Put(ctx, name, data, store.IfVersion(old))
	if !errors.Is(conflict, store.ErrConflict) {
		return v, conflict
	}
	found, v, err := to.Get(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound), err == nil && !bytes.Equal(found, data):
		return "", conflict
	case err != nil:
		return "", err
	}
	return to.Put(ctx, name, data, store.IfVersion(v))
}

// putHead is put for NAME, whose old bytes were copied to kept.
func (s *Slot) putHead(ctx context.Context, data []byte, old store.Version, kept Blob) (store.Version, error) {
	version, err := put(ctx, s.Store, s.Name, data, old)
	if errors.Is(err, store.ErrConflict) {
		s.retractCopy(ctx, kept)
	}
	return version, err
}

// refusedHead reports whether a put of NAME over the version old failed for lack of room, and left NAME as it was. A disk
// can also be too full for the sync that ends a put.
func (s *Slot) refusedHead(ctx context.Context, failure error, old store.Version) bool {
	if !errors.Is(failure, store.ErrFull) {
		return false
	}
	version, err := s.version(ctx)
	return err == nil && version == old
}

// retractCopy takes back a copy of NAME if the slot was deleted meanwhile. It would look like the remains of a
// damaged slot.
func (s *Slot) retractCopy(ctx context.Context, kept Blob) {
	version, err := s.version(ctx)
	if err != nil || version != "" {
		return
	}
	blobs, err := s.Blobs(ctx)
	if err == nil && len(blobs) == 1 && blobs[0].Name() == kept.Name() {
		s.retract(ctx, kept)
	}
}
