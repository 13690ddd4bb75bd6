package entitydoc

import (
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An indexSet has a bit for each index.
type indexSet []uint64

// add reports whether the index is new.
func (s *indexSet) add(index uint32) bool {
	word := int(index / 64)
	bit := uint64(1) << (index % 64)
	if word >= len(*s) {
		*s = append(*s, make([]uint64, word+1-len(*s))...)
	}
	fresh := (*s)[word]&bit == 0
	(*s)[word] |= bit
	return fresh
}

// addAll reports whether all the indices are new.
func (s *indexSet) addAll(other indexSet) bool {
	*s = append(*s, make([]uint64, max(len(other)-len(*s), 0))...)
	for i, bits := range other {
		if (*s)[i]&bits != 0 {
			return false
		}
		(*s)[i] |= bits
	}
	return true
}

// entity reads one. If it has no id it gets the given one, or is left for nameEntities if that is zero.
func (d *decoder) entity(id archive.ID) {
	pos := d.r.Pos()
	cells := d.values(keyEntities, keyID, func() { id = d.claim(&d.living) })
	switch {
	case d.r.Err() != nil && id != 0:
		token.Within(d.r.Err(), "entity "+id.String()+": ")
	case d.r.Err() != nil:
	case id == 0:
		d.unnamed = append(d.unnamed, pos)
		d.check(quota.CheckIndex(&d.env.Limits, uint64(len(d.unnamed))))
	case d.fits(idSize + len(d.row) + idSize*attached(cells)):
		d.builder.Spawn(id, cells...)
	}
}

// attached counts the cells that get rows of their own: sparse components and relations.
func attached(cells []entities.Cell) (n int) {
	for _, c := range cells {
		if c.Schema.Role != archive.Component {
			n++
		}
	}
	return n
}

// claim reads an id, whose index must not be in the set.
func (d *decoder) claim(set *indexSet) archive.ID {
	id := rowcodec.ReadID(d.r)
	switch {
	case id.Index() == 0:
		token.Failf(d.r, "the indices of entities start at 1")
	case !d.reach(id.Index()):
	case !set.add(id.Index()):
		token.Failf(d.r, "the index %d occurs twice; an entity with no %q gets an unused one", id.Index(), keyID)
	}
	return id
}

// reach notes that the allocator has handed out an index, and reports whether the limits allow it.
func (d *decoder) reach(index uint32) bool {
	if !d.check(quota.CheckIndex(&d.env.Limits, uint64(index))) {
		return false
	}
	d.highest = max(d.highest, index)
	return true
}

// nameEntities reads the entities that have no id again, now that it is known which indices are unused.
func (d *decoder) nameEntities() {
	for _, pos := range d.unnamed {
		d.r.Seek(pos)
		if d.r.Err() == nil && d.reach(d.highest+1) {
			d.entity(archive.NewID(d.highest, 0))
		}
	}
}

func (d *decoder) allocator() {
	for key := range token.Keys(d.r, "highest", "free") {
		if key == "highest" {
			d.reach(uint32(token.ReadInt(d.r, 4, false)))
			continue
		}
		var free indexSet
		for range token.Elements(d.r) {
			d.builder.Free(d.claim(&free))
		}
	}
}
