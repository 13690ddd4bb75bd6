package cloud

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// A record, NAME.sync, says which worlds this side has held that its peers may still hold. It is in both
// stores, so that neither another account nor a server restored from a backup passes for later play.
//
//	magic, id u64, count of entries, each: peer u64, lineage u64, count of digests, u64 each
type record struct {
	id      uint64  // random; until the record is written, the slot's lineage, or 0
	entries []entry // the most recently written first
	version store.Version
	written bool // it is in the store, and sound
}

type entry struct {
	peer    uint64
	lineage uint64   // of this side, when the entry was written
	held    []uint64 // one digest after a sync that finished
}

const (
	recordSuffix = ".sync"
	recordMagic  = "\x89SYNC\r\n\x01"
	maxPeers     = 64
	maxHeld      = 8
)

func (r record) encode() []byte {
	data := wire.AppendUint([]byte(recordMagic), r.id, 8)
	data = wire.AppendInt(data, len(r.entries))
	for _, e := range r.entries {
		data = wire.AppendWords(data, []uint64{e.peer, e.lineage})
		data = wire.AppendInt(data, len(e.held))
		data = wire.AppendWords(data, e.held)
	}
	return data
}

// decodeRecord takes a damaged record for an empty one, which is always safe.
func decodeRecord(data []byte) (r record) {
	in := &wire.Reader{Data: data}
	magic := in.Take(len(recordMagic))
	r.id = in.Uint(8)
	for range in.Int(maxPeers) {
		e := entry{peer: in.Uint(8), lineage: in.Uint(8)}
		for range in.Int(maxHeld) {
			e.held = append(e.held, in.Uint(8))
		}
		r.entries = append(r.entries, e)
	}
	if string(magic) != recordMagic || in.End() != nil {
		return record{}
	}
	r.written = r.id != 0
	return r
}

func (s *side) readRecord(ctx context.Context) error {
	data, v, err := s.slot.Store.Get(ctx, s.slot.Name+recordSuffix)
	if errors.Is(err, store.ErrNotFound) {
		s.record = record{}
		return nil
	}
	s.record = decodeRecord(data)
	s.record.version = v
	return s.failed(err)
}

// held returns the worlds that the record names for a peer, unless the slot has been removed behind the
// record's back and begun anew.
func (s *side) held(peer *side) []uint64 {
	i := slices.IndexFunc(s.record.entries, func(e entry) bool { return e.peer == peer.record.id })
	if i < 0 || s.state.Fresh() {
		return nil
	}
	e := s.record.entries[i]
	now := s.state.Archive.Envelope
	earlier := slot.Generations(&now)
	replaced := slices.ContainsFunc(earlier, func(old slot.Generation) bool { return old.Lineage == e.lineage })
	if now.Lineage != e.lineage && !replaced && len(earlier) < slot.Remembered {
		return nil
	}
	return e.held
}

// hasHeld reports whether this side has gone on from the world that its peer holds.
func (s *side) hasHeld(peer *side) bool {
	return !peer.state.Fresh() && slices.Contains(s.held(peer), peer.digest)
}

// identify makes sure that the side has a record, by whose id its peers know it. What a record says
// of a slot that is gone is dropped.
func (s *side) identify(ctx context.Context) error {
	return s.amend(ctx, func() []entry {
		if s.state.Fresh() {
			return nil
		}
		return s.record.entries
	})
}

// remember records that the side holds its present world. Unless the two have agreed on that, it goes on
// naming the earlier ones, above all the one that the peer holds.
func (s *side) remember(ctx context.Context, peer *side, agreed bool) error {
	if peer.record.id == 0 {
		return nil
	}
	return s.amend(ctx, func() []entry {
		e := entry{peer.record.id, s.state.Archive.Envelope.Lineage, []uint64{s.digest}}
		if !agreed {
			if s.hasHeld(peer) {
				e.held = append(e.held, peer.digest)
			}
			for _, digest := range s.held(peer) {
				if len(e.held) < maxHeld && !slices.Contains(e.held, digest) {
					e.held = append(e.held, digest)
				}
			}
		}
		if slices.ContainsFunc(s.record.entries, e.equal) {
			return s.record.entries
		}
		others := slices.DeleteFunc(slices.Clone(s.record.entries), func(old entry) bool { return old.peer == e.peer })
		return append([]entry{e}, others[:min(len(others), maxPeers-1)]...)
	})
}

func (e entry) equal(other entry) bool {
	return e.peer == other.peer && e.lineage == other.lineage && slices.Equal(e.held, other.held)
}

// amend writes the entries that change returns, if they are new. A full store is no failure here: it must
// still be possible to pull from it.
func (s *side) amend(ctx context.Context, change func() []entry) (err error) {
	for range attempts {
		next := record{id: s.record.id, entries: change(), written: true}
		if s.record.written && slices.EqualFunc(next.entries, s.record.entries, entry.equal) {
			return nil
		}
		for next.id == 0 {
			var id [8]byte
			_, _ = rand.Read(id[:]) // it never fails
			next.id = wire.Uint(id[:])
		}
		next.version, err = s.slot.Store.Put(ctx, s.slot.Name+recordSuffix, next.encode(), store.IfVersion(s.record.version))
		switch {
		case err == nil:
			s.record = next
			return nil
		case errors.Is(err, store.ErrFull):
			return nil
		case !errors.Is(err, store.ErrConflict):
			return s.failed(err)
		}
		if err := s.readRecord(ctx); err != nil {
			return err
		}
	}
	return s.failed(err)
}
