package arkserde

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// reserved is how many indices Ark keeps for itself: none, and a wildcard. Cairn has only the first,
// so index 1 joins the free list, to be used last.
const reserved = 2

// A pool is Ark's allocator.
type pool struct {
	alive []archive.ID // in the order of Ark's queries
	free  []archive.ID // the last is spawned first
}

// A dump is Ark's EntityDump. The free entities form a list through the index fields of their slots.
type dump struct {
	slots     []archive.ID
	alive     []uint32
	next      uint32 // the first of the free list
	available uint32 // the length of that list
}

func (s *save) readPool() pool {
	pos := s.r.Pos()
	d := s.readDump()
	if s.r.Err() != nil {
		return pool{}
	}
	p, err := d.pool()
	s.check(pos, err)
	return p
}

func (s *save) readDump() (d dump) {
	index := func() uint32 { return uint32(token.ReadInt(s.r, 4, false)) }
	for key := range token.Keys(s.r, "Entities", "Alive", "Next", "Available") {
		switch key {
		case "Entities":
			for i := range token.Elements(s.r) {
				d.slots = append(d.slots, s.readSlot())
				s.check(s.r.Pos(), quota.CheckIndex(&s.Env.Limits, uint64(i)))
			}
		case "Alive":
			for i := range token.Elements(s.r) {
				d.alive = append(d.alive, index())
				s.check(s.r.Pos(), quota.CheckIndex(&s.Env.Limits, uint64(i)))
			}
		case "Next":
			d.next = index()
		default:
			d.available = index()
		}
	}
	return d
}

func (s *save) readSlot() archive.ID {
	defer s.trees.Release()
	n := s.trees.Read(s.r)
	id, err := pair(&n)
	s.check(n.Pos, err)
	return id
}

func (d *dump) pool() (p pool, err error) {
	taken := make([]bool, len(d.slots))
	take := func(index uint32) (archive.ID, error) {
		if index < reserved || uint64(index) >= uint64(len(d.slots)) || taken[index] {
			return 0, fault.Corrupt("damaged: the index %d is listed twice, or is not in the pool of entities", index)
		}
		taken[index] = true
		return archive.NewID(index, d.slots[index].Generation()), nil
	}
	for _, index := range d.alive {
		id, err := take(index)
		if err != nil {
			return pool{}, err
		}
		p.alive = append(p.alive, id)
	}
	next := d.next
	for range d.available {
		id, err := take(next)
		if err != nil {
			return pool{}, err
		}
		p.free = append(p.free, id)
		next = d.slots[next].Index()
	}
	slices.Reverse(p.free)
	return p, nil
}

// pair reads an entity as Ark writes it.
func pair(n *token.Node) (archive.ID, error) {
	if n.Kind == token.Array && len(n.Elems) == 2 {
		index, indexErr := n.Elems[0].Number.Int(4, false)
		generation, generationErr := n.Elems[1].Number.Int(4, false)
		if indexErr == nil && generationErr == nil {
			return archive.NewID(uint32(index), uint32(generation)), nil
		}
	}
	return 0, foreign.At(n, fault.Corrupt("expected an entity, which Ark writes as [index, generation]"))
}

// reference is pair for a value that refers to an entity. Index 0 is none, in any generation.
func reference(n *token.Node) (archive.ID, error) {
	id, err := pair(n)
	if id.Index() == 0 {
		return 0, err
	}
	return id, nil
}
