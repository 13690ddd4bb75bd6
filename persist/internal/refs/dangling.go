// Package refs looks after the references between the entities of an archive: it finds those that
// dangle, mends relations, and renumbers entities for a merge or a scene.
package refs

import (
	"encoding/binary"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Reference is an entity that a saved value holds.
type Reference struct {
	Type   string
	Holder archive.ID // zero unless the type lives on entities
	Target archive.ID
}

func reference(c *archive.Column, holder, target archive.ID) Reference {
	if !c.Schema.Role.OnEntities() {
		holder = 0
	}
	return Reference{c.Schema.Name, holder, target}
}

// A liveness tells which entities are alive in a valid archive.
type liveness struct {
	generations []uint32 // by index
	dead        []bool
}

func (c *liveness) read(a *archive.Archive) {
	size := entities.Highest(a.Tables) + 1
	c.generations = make([]uint32, size)
	c.dead = make([]bool, size)
	c.dead[0] = true
	for _, t := range a.Tables {
		switch t.Role {
		case archive.Component:
			for _, id := range t.IDs {
				if id.Generation() != 0 {
					c.generations[id.Index()] = id.Generation()
				}
			}
		case archive.Free:
			for _, id := range t.IDs {
				c.dead[id.Index()] = true
			}
		default:
		}
	}
}

func (c *liveness) alive(id archive.ID) bool {
	i := uint(id.Index())
	return i < uint(len(c.dead)) && c.generations[i] == id.Generation() && !c.dead[i]
}

// Dangling returns the references in a to entities that are not alive.
func Dangling(a *archive.Archive) (found []Reference) {
	var (
		c      *archive.Column
		holder archive.ID
		living liveness
	)
	visit := encoded.Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 {
		if ref != 0 && !living.alive(archive.ID(ref)) {
			found = append(found, reference(c, holder, archive.ID(ref)))
		}
		return ref
	}}
	for _, t := range a.Tables {
		for i := range t.Columns {
			c = &t.Columns[i]
			if !c.Schema.Type.Holds(archive.Entity) {
				continue
			}
			if living.dead == nil {
				living.read(a)
			}
			size, offsets := c.Schema.Type.Size(), entityOffsets(nil, c.Schema.Type, 0)
			for row, id := range t.IDs {
				holder = id
				if size < 0 {
					visit.Row(c.Schema.Type, c.Row(row))
				}
				for _, offset := range offsets {
					visit.To(binary.LittleEndian.Uint64(c.Data[row*size+offset:]))
				}
			}
		}
	}
	return found
}

// entityOffsets appends where the references lie in a value at the given offset, if its size is fixed.
func entityOffsets(dst []int, t *archive.Type, offset int) []int {
	if t.Size() <= 0 || !t.Holds(archive.Entity) {
		return dst
	}
	if t.Kind == archive.Entity {
		return append(dst, offset)
	}
	for i := range t.Len {
		dst = entityOffsets(dst, t.Elem, offset+i*t.Elem.Size())
	}
	for _, f := range t.Fields {
		dst = entityOffsets(dst, f.Type, offset)
		offset += f.Type.Size()
	}
	return dst
}
