package inspect

import (
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// parentRelation is the name of the relation that holds a Cairn world's hierarchy.
const parentRelation = "cairn.Parent"

// A Hierarchy says which entity is whose child. Cycles and dead parents do it no harm.
type Hierarchy struct {
	Schema *archive.Schema // holds each child's parent; nil if the world has no such type
	w      *World
}

// Hierarchy finds the world's parents. Other engines' saves have them under their own names.
func (w *World) Hierarchy() Hierarchy {
	h := Hierarchy{w: w}
	for _, s := range w.Archive.Schemas {
		if !s.Role.OnEntities() || s.Type.Size() != 8 || !s.Type.Holds(archive.Entity) {
			continue
		}
		if s.Name == parentRelation {
			return Hierarchy{s, w}
		}
		if EndsIn(s.Name, "Parent") || EndsIn(s.Name, "ChildOf") {
			h.Schema = s
		}
	}
	return h
}

// EndsIn reports whether the last part of a name is word, in any case.
func EndsIn(name, word string) bool {
	return strings.EqualFold(name[strings.LastIndexAny(name, "./:")+1:], word)
}

// Parent returns an entity's parent if it has one that is alive, and otherwise 0.
func (h Hierarchy) Parent(id archive.ID) archive.ID {
	if h.Schema == nil {
		return 0
	}
	row, ok := h.w.Cell(id, h.Schema)
	if !ok {
		return 0
	}
	if parent := archive.ID(wire.Uint(row)); h.w.Index().Alive(parent) {
		return parent
	}
	return 0
}

// Ancestors returns an entity's parent, then that one's parent, and so on.
func (h Hierarchy) Ancestors(id archive.ID) []archive.ID {
	var ancestors []archive.ID
	seen := map[archive.ID]bool{id: true}
	for parent := h.Parent(id); parent != 0 && !seen[parent]; parent = h.Parent(parent) {
		seen[parent] = true
		ancestors = append(ancestors, parent)
	}
	return ancestors
}

// Descendants returns an entity's children, then their children, and so on.
func (h Hierarchy) Descendants(id archive.ID) []archive.ID {
	if h.Schema == nil {
		return nil
	}
	children := map[archive.ID][]archive.ID{}
	for t, c := range h.w.columns(h.Schema) {
		for row, child := range t.IDs {
			if child != id { // each entity has one parent, so only the first can be met twice
				parent := archive.ID(wire.Uint(c.Row(row)))
				children[parent] = append(children[parent], child)
			}
		}
	}
	found := children[id]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
