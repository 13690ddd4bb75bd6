package slot

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Replace makes a the slot's checkpoint, in a new lineage (rule 2), unless the slot has changed since
// [Slot.Read] gave old. With pin, what was there is never pruned. Of a's envelope it uses the time and
// the label.
func (s *Slot) Replace(ctx context.Context, old *State, a *archive.Archive, pin bool) error {
	e := old.successor(pin)
	e.Time, e.Label = a.Envelope.Time, a.Envelope.Label
	return s.replace(ctx, old, a, e, nil)
}

func (s *Slot) replace(ctx context.Context, old *State, a *archive.Archive, e archive.Envelope, past []File) error {
	r, err := s.newReplacement(old, a, e)
	if err != nil {
		return err
	}
	defer checkpointPool.Put(r.buf)
	if _, err = s.publish(ctx, r); errors.Is(err, store.ErrConflict) {
		return fenced("another writer changed the checkpoint")
	} else if err != nil {
		return err
	}
	// The save is durable. It is whole without its past, and what cannot be pruned now goes after the next.
	if s.putFiles(ctx, past) == nil && !old.Fresh() {
		_ = s.prune(ctx, e)
	}
	return nil
}

// A replacement holds the bytes of a new lineage's checkpoint, so that a retry sends the same ones.
type replacement struct {
	old      *State
	envelope archive.Envelope
	buf      *bytebufferpool.ByteBuffer
	size     int
	sent     bool // the put of NAME was tried, and may have landed
}

// remembered is how many lineages an envelope names after their blobs are gone, in case a fenced
// writer still adds a chunk to one.
const remembered = 8

// kept returns where NAME goes when it is replaced.
func (st *State) kept(slot string) Blob {
	if st.Archive != nil && !st.Edited && st.sound {
		return Blob{Slot: slot, Lineage: st.Archive.Envelope.Lineage, Seq: st.Archive.Envelope.Seq}
	}
	// These bytes may not be what their envelope says, and must not take the place of any that are.
	if st.data == nil {
		return Blob{Slot: slot, Lineage: xxhash.Sum64String(string(st.Version))}
	}
	return Blob{Slot: slot, Lineage: xxhash.Sum64(st.data)}
}

// successor returns the envelope of a new lineage that replaces all that the slot holds.
func (st *State) successor(pin bool) archive.Envelope {
	next := archive.Envelope{Lineage: randomID()}
	next.Hash = next.Lineage
	if st.Fresh() {
		return next
	}
	var was archive.Envelope
	if st.Archive != nil {
		was = st.Archive.Envelope
	}
	stored, named := map[uint64]bool{}, map[uint64]bool{}
	for _, b := range st.Blobs {
		stored[b.Lineage] = true
	}
	retire := func(lineage uint64, pin bool) {
		if !named[lineage] {
			next.Earlier = append(next.Earlier, archive.Earlier{Lineage: lineage, Pinned: pin})
		}
		named[lineage] = true
	}
	for i, e := range was.Earlier {
		if i >= len(was.Earlier)-remembered || stored[e.Lineage] {
			retire(e.Lineage, e.Pinned)
		}
	}
	keep := st.kept("").Lineage
	for _, b := range st.Blobs {
		if b.Lineage != keep && b.Lineage != was.Lineage {
			// Only the envelope that named a lineage knew whether it was pinned.
			retire(b.Lineage, true)
		}
	}
	if was.Lineage != 0 || stored[0] {
		retire(was.Lineage, pin)
	}
	if st.Version != "" {
		retire(keep, pin)
	}
	return next
}

func (s *Slot) newReplacement(old *State, a *archive.Archive, e archive.Envelope) (r *replacement, err error) {
	next := *a
	next.Envelope = e
	r = &replacement{old: old, envelope: e}
	r.buf, r.size, err = s.encode(&next, s.env())
	return r, err
}

// publish may be repeated after a failure. It gives [store.ErrConflict] if NAME has changed.
func (s *Slot) publish(ctx context.Context, r *replacement) (store.Version, error) {
	var err error
	switch old := r.old; {
	case r.sent:
	case old.deleted:
		err = s.sweep(ctx, old.Version)
	case old.Version != "":
		data := old.data
		if data == nil { // it was too large to read
			data, _, err = s.Store.Get(ctx, s.Name)
		}
		if err == nil {
			_, err = s.Store.Put(ctx, old.kept(s.Name).Name(), data, store.Always())
		}
	}
	if err != nil {
		return "", err
	}
	r.sent = true
	return s.putHead(ctx, r.buf.B, r.old.Version, r.old.kept(s.Name))
}

// randomID is never 0. The runtime seeds the generator from the operating system.
func randomID() uint64 { return max(rand.Uint64(), 1) }
