package arkserde

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// reserved is how many indices Ark keeps for itself: none, and a wildcard. Cairn has only the first,
// so index 1 joins the free list, to be used last.
const reserved = 2

// A pool is Ark's allocator.
type pool struct {
	alive []archive.ID // in the order of Ark's queries
	free  []archive.ID // the last is spawned first
}

// readPool reads an EntityDump. The free entities form a list through the index fields of their slots.
func readPool(r token.Reader, limits archive.Limits) (p pool) {
	var slots []archive.ID
	var alive []uint64
	var next, available uint64
	pos := r.Pos()
	for key := range token.Keys(r, "Entities", "Alive", "Next", "Available") {
		switch key {
		case "Entities":
			for i := range token.Elements(r) {
				n := token.ReadNode(r)
				if slots = append(slots, pair(r, &n)); i > limits.Entities {
					r.Fail(n.Pos, archive.Exceeded("Entities", limits.Entities))
				}
			}
		case "Alive":
			for range token.Elements(r) {
				alive = append(alive, token.ReadInt(r, 4, false))
			}
		case "Next":
			next = token.ReadInt(r, 4, false)
		default:
			available = token.ReadInt(r, 4, false)
		}
	}
	taken := make([]bool, len(slots))
	take := func(index uint64) archive.ID {
		if index < reserved || index >= uint64(len(slots)) || taken[index] {
			token.FailAt(r, pos, "damaged: the index %d is listed twice, or is not in the pool of entities", index)
			return 0
		}
		taken[index] = true
		return archive.NewID(uint32(index), slots[index].Generation())
	}
	for _, index := range alive {
		p.alive = append(p.alive, take(index))
	}
	for ; available > 0 && r.Err() == nil; available-- {
		if id := take(next); id != 0 {
			p.free, next = append(p.free, id), uint64(slots[next].Index())
		}
	}
	slices.Reverse(p.free)
	return p
}

// pair reads an entity as Ark writes it.
func pair(r token.Reader, n *token.Node) archive.ID {
	if n.Kind == token.Array && len(n.Elems) == 2 {
		index, err1 := n.Elems[0].Number.Int(4, false)
		generation, err2 := n.Elems[1].Number.Int(4, false)
		if err1 == nil && err2 == nil {
			return archive.NewID(uint32(index), uint32(generation))
		}
	}
	token.FailAt(r, n.Pos, "expected an entity, which Ark writes as [index, generation]")
	return 0
}
