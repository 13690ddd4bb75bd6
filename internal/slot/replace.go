package slot

import (
	"context"
	"errors"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Replace makes a the slot's checkpoint, in format 1 and in a new lineage (rule 2), unless the slot has changed since
// [Slot.Read] gave old. Of a's envelope it uses the time and the label. It returns the new [State.Identity].
func (s *Slot) Replace(ctx context.Context, old *State, a *archive.Archive, keeping Keeping) (uint64, error) {
	e := old.successor(randomID(), keeping)
	e.Time = a.Envelope.Time
	e.Label = a.Envelope.Label
	_, err := s.replace(ctx, old, a, e, nil)
	return e.Lineage, fencedByConflict(err)
}

func fencedByConflict(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return fenced("another writer changed the checkpoint")
	}
	return err
}

// replace puts a under the envelope of a new lineage, then the blobs of its past, and then prunes. It gives
// [store.ErrConflict] if NAME has changed.
func (s *Slot) replace(ctx context.Context, old *State, a *archive.Archive, e archive.Envelope, past []File) (store.Version, error) {
	r, err := s.newReplacement(old, a, e)
	if err != nil {
		return "", err
	}
	defer checkpointPool.Put(r.buf)
	version, err := s.publish(ctx, r)
	if err != nil {
		return "", err
	}
	// The save is durable. It is whole without its past, and what cannot be pruned now goes after the next.
	if s.PutFiles(ctx, past) == nil && !old.Fresh() {
		_ = s.prune(ctx, r.head(version))
	}
	return version, nil
}

// A replacement holds the bytes of a new lineage's checkpoint, so that a retry sends the same ones.
type replacement struct {
	old      *State
	envelope archive.Envelope
	buf      *bytebufferpool.ByteBuffer
	size     int
	sent     bool // the put of NAME was tried, and may have landed
}

func (s *Slot) newReplacement(old *State, a *archive.Archive, e archive.Envelope) (*replacement, error) {
	next := *a
	next.Envelope = e
	buf, size, err := s.encode(&next, s.env())
	if err != nil {
		return nil, err
	}
	return &replacement{old: old, envelope: e, buf: buf, size: size}, nil
}

func (r *replacement) head(version store.Version) head {
	return head{envelope: r.envelope, version: version, size: r.size, stored: int64(r.buf.Len())}
}

// publish may be repeated after a failure. It gives [store.ErrConflict] if NAME has changed.
func (s *Slot) publish(ctx context.Context, r *replacement) (version store.Version, err error) {
	if !r.sent {
		if err := s.setAside(ctx, r); err != nil {
			return "", err
		}
	}
	r.sent = true
	err = s.withRoom(ctx, r.shortage(r.buf.Len()), func() (err error) {
		version, err = s.putHead(ctx, r.buf.B, r.old.Version, r.old.kept(s.Name))
		return err
	})
	return version, err
}

// setAside keeps what NAME holds, or finishes the deletion that it stands for.
func (s *Slot) setAside(ctx context.Context, r *replacement) error {
	old := r.old
	if old.deleted {
		return s.sweep(ctx, old.Version)
	}
	if old.Version == "" {
		return nil
	}
	data := old.data
	if data == nil { // It was too large to decode.
		var err error
		if data, _, err = s.Store.Get(ctx, s.Name); err != nil {
			return err
		}
	}
	return s.withRoom(ctx, r.shortage(len(data)), func() error {
		_, err := s.Store.Put(ctx, old.kept(s.Name).Name(), data, store.Always())
		return err
	})
}

func (r *replacement) shortage(size int) shortage {
	if !r.oldMayGiveWay() {
		return shortage{}
	}
	return shortage{envelope: &r.old.Folded, size: size}
}

// oldMayGiveWay reports whether the history of the old save may be deleted for room. It may not if that save is to be kept whole.
func (r *replacement) oldMayGiveWay() bool {
	old := r.old
	if !old.sound || old.Archive == nil || old.Edited {
		return false
	}
	for _, g := range Generations(&r.envelope) {
		if g.Lineage == old.Folded.Lineage && g.Keeping == Pinned {
			return false
		}
	}
	return true
}

// A File is a blob with its contents.
type File struct {
	Blob
	Data []byte
}

// PutFiles writes blobs under the slot's name. If it has no second store, they all go to the first.
func (s *Slot) PutFiles(ctx context.Context, files []File) error {
	for _, f := range files {
		f.Slot = s.Name
		f.Elsewhere = f.Elsewhere && s.Log != nil
		if _, err := s.StoreOf(f.Blob).Put(ctx, f.Name(), f.Data, store.Always()); err != nil {
			return err
		}
	}
	return nil
}
