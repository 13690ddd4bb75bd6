package wal

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// Replace makes a the slot's checkpoint, in a new lineage (rule 2), unless the slot has changed since
// [Slot.Read] gave old. With pin, what was there is never pruned. Of a's envelope it uses the time and
// the label.
func (s *Slot) Replace(ctx context.Context, old *State, a *archive.Archive, pin bool) error {
	r, err := s.newReplacement(old, a, pin, false)
	if err != nil {
		return err
	}
	defer checkpointPool.Put(r.buf)
	if _, err = s.publish(ctx, r); err != nil {
		return err
	}
	// The save is durable; what cannot be pruned now is pruned after the next.
	if !old.Fresh() {
		_ = s.prune(ctx, r.envelope)
	}
	return nil
}

// A replacement holds the bytes of a new lineage's checkpoint, so that a retry sends the same ones.
type replacement struct {
	old      *State
	keep     Blob // where the old checkpoint goes
	envelope archive.Envelope
	buf      *bytebufferpool.ByteBuffer
	size     int
}

// remembered is how many lineages an envelope names after their blobs are gone, in case a fenced
// writer still adds a chunk to one.
const remembered = 8

func (s *Slot) newReplacement(old *State, a *archive.Archive, pin, logged bool) (r *replacement, err error) {
	r = &replacement{old: old, keep: Blob{Slot: s.Name}}
	var earlier []archive.Earlier
	retire := func(lineage uint64, pin bool) {
		if !slices.ContainsFunc(earlier, func(e archive.Earlier) bool { return e.Lineage == lineage }) {
			earlier = append(earlier, archive.Earlier{Lineage: lineage, Pinned: pin})
		}
	}
	var was archive.Envelope
	if old.Archive != nil {
		was = old.Archive.Envelope
	}
	for i, e := range was.Earlier {
		if i >= len(was.Earlier)-remembered || slices.ContainsFunc(old.Blobs, func(b Blob) bool { return b.Lineage == e.Lineage }) {
			retire(e.Lineage, e.Pinned)
		}
	}
	if r.keep.Lineage, r.keep.Seq = was.Lineage, was.Seq; old.Archive == nil || old.Edited {
		// These bytes belong to no lineage. Their hash gives them the same name at every attempt.
		r.keep.Lineage, r.keep.Seq = xxhash.Sum64(old.data), 0
	}
	for _, b := range old.Blobs {
		if b.Lineage != r.keep.Lineage {
			retire(b.Lineage, pin)
		}
	}
	if old.Version != "" {
		retire(r.keep.Lineage, pin)
	}
	next := *a
	next.Envelope = archive.Envelope{
		Lineage: randomID(), LogElsewhere: logged && s.Log != nil,
		Time: a.Envelope.Time, Label: a.Envelope.Label, Earlier: earlier,
	}
	next.Envelope.Hash = next.Envelope.Lineage
	r.envelope = next.Envelope
	r.buf, r.size, err = s.encode(&next, s.env())
	return r, err
}

func (s *Slot) publish(ctx context.Context, r *replacement) (store.Version, error) {
	if r.old.Version != "" {
		if _, err := s.Store.Put(ctx, r.keep.Name(), r.old.data, store.Always()); err != nil {
			return "", err
		}
	}
	v, err := put(ctx, s.Store, s.Name, r.buf.B, r.old.Version)
	if errors.Is(err, store.ErrConflict) {
		err = fenced("another writer changed the checkpoint")
	}
	return v, err
}

func randomID() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // it never fails
	return max(wire.Uint(b[:]), 1)
}
