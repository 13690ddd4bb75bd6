package replica

import (
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A Mirror keeps a client's world like the part of a server's that one [Peer] sees. Its entities have the
// server's ids, so the client makes its own with [ecs.World.SpawnTransient]. It belongs to the world's goroutine.
type Mirror struct {
	owner  *ecs.World
	world  *storage.World
	limits archive.Limits

	last   header // of the last message; its number is 0 before the first
	epoch  uint64 // the world's, when that was applied
	input  uint64 // the world's number for that message
	types  []*exchange.Incoming
	ids    []archive.ID // the server's entities, by index; 0 where there is none
	living int          // how many of ids are not 0
	bases  bases
}

// NewMirror returns a mirror into a world, whose entities the first message replaces. Only [WithLimits]
// concerns a mirror.
func NewMirror(w *ecs.World, opts ...Option) *Mirror {
	c := newConfig(opts)
	if c.shared != nil {
		panic("replica: Share is an option of NewFeed; a mirror takes every type that its world knows")
	}
	return &Mirror{owner: w, world: storage.Of(w), limits: c.limits}
}

// World returns the world that the mirror writes.
func (m *Mirror) World() *ecs.World { return m.owner }

// Limits returns those of [WithLimits], with their defaults. A transport need gather no more of a message than they allow.
func (m *Mirror) Limits() archive.Limits { return m.limits }

// Tick returns the server's tick in the last message. The client's world counts its own.
func (m *Mirror) Tick() uint64 { return m.last.tick }

// Apply makes the changes of a message, all or none. Call it between ticks; observers hear of the changes in
// the next. The first message of a new peer may come at any time, and makes the world whole again.
func (m *Mirror) Apply(message []byte) error {
	d, err := m.prepare(message)
	if err != nil {
		return fmt.Errorf("replica: apply: %w", err)
	}
	m.install(d)
	return nil
}

// prepare does all that can fail, and changes nothing.
func (m *Mirror) prepare(message []byte) (*delta, error) {
	if m.world.Busy() {
		return nil, errors.New("it was called inside a tick or a query loop; call it between ticks")
	}
	if len(message) > m.limits.Bytes {
		return nil, archive.Exceeded("Bytes", m.limits.Bytes)
	}
	h, r, err := openMessage(message)
	if err != nil {
		return nil, err
	}
	if err := m.checkOrder(h); err != nil {
		return nil, err
	}
	d := &delta{mirror: m, header: h, types: m.types, room: m.limits.Bytes}
	if h.whole() {
		b, err := binding.Of(m.owner)
		if err != nil {
			return nil, err
		}
		if d.types, err = exchange.ReadTypes(r, b, m.limits); err != nil {
			return nil, err
		}
	}
	if err := d.read(r); err != nil {
		return nil, err
	}
	if err := d.decode(); err != nil {
		return nil, err
	}
	return d, d.checkEdges()
}

func (m *Mirror) checkOrder(h header) error {
	sameStream := m.last.number > 0 && h.stream == m.last.stream
	late := h.number < m.last.number
	repeated := h.number == m.last.number && !h.whole() // A new peer may be given the whole of the same frame.
	switch {
	case sameStream && (late || repeated):
		return fault.New(ErrOutOfStep, "message %d comes late or twice: the mirror already has message %d", h.number, m.last.number)
	case h.whole():
		return nil
	case !sameStream:
		return fault.New(ErrOutOfStep, "the mirror never got the first message of this peer")
	case h.follows != m.last.number:
		return fault.New(ErrOutOfStep, "a message is missing: this one follows message %d, and the mirror has message %d", h.follows, m.last.number)
	case m.epoch != m.world.Epoch:
		return fault.New(ErrOutOfStep, "the mirror's world was loaded or reset")
	case m.input > m.world.LastInput:
		return fault.New(ErrOutOfStep, "the mirror's world was restored to a snapshot from before its last message")
	case m.living != m.world.Living:
		return errLocalChange
	}
	return nil
}

var errLocalChange = fault.New(ErrOutOfStep, "the game spawned or despawned an entity in the mirror's world; only the server may, so make the client's own with SpawnTransient")

// id returns the server's entity at an index, or 0.
func (m *Mirror) id(index uint32) archive.ID {
	if uint64(index) < uint64(len(m.ids)) {
		return m.ids[index]
	}
	return 0
}

func (m *Mirror) alive(id archive.ID) bool { return m.world.Find(storage.Entity(id)) != nil }

// bases are the bytes of the large rows that a mirror was sent, to which later messages send edits.
type bases map[uint32][]base

type base struct {
	index uint32
	kind  int
	row   []byte // nil takes the base away
}

func (b bases) get(index uint32, kind int) []byte {
	for _, kept := range b[index] {
		if kept.kind == kind {
			return kept.row
		}
	}
	return nil
}

func (b bases) put(next base) {
	var kept []base
	for _, other := range b[next.index] {
		if other.kind != next.kind {
			kept = append(kept, other)
		}
	}
	if next.row != nil {
		kept = append(kept, next)
	}
	if kept == nil {
		delete(b, next.index)
	} else {
		b[next.index] = kept
	}
}
