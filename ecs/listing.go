package ecs

import (
	"iter"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// Entities loops over every living entity: the saved ones and then the transient ones, each by index.
func (w *World) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.s.BeginLoop()
		for e := w.s.LivingAfter(0); e != 0; e = w.s.LivingAfter(e) {
			if !yield(Entity{e}) {
				break
			}
		}
		w.s.EndLoop()
	}
}

// TypesOf loops over the components that e has and the relations that it is a source of, by their saved names. With each
// name comes the handle, which is nil for saved data of a type that the game does not know.
func (w *World) TypesOf(e Entity) iter.Seq2[string, Term] {
	return func(yield func(string, Term) bool) {
		var types []*storage.Type
		for _, t := range w.s.Types {
			if t.Role.OnEntities() && !t.Hidden && t.Get(e.id) != nil {
				types = append(types, t)
			}
		}
		slices.SortFunc(types, func(a, b *storage.Type) int { return strings.Compare(a.Name, b.Name) })
		for _, t := range types {
			term, _ := t.Handle.(Term)
			if !yield(t.Name, term) {
				return
			}
		}
	}
}

// Systems loops over every system and group, in the order in which they run. A group comes before its members.
func (w *World) Systems() iter.Seq[*System] {
	return func(yield func(*System) bool) { w.root.each(yield) }
}

func (g *Group) each(yield func(*System) bool) bool {
	for _, s := range g.ordered() {
		if !yield(s) {
			return false
		}
		if s.inner != nil && !s.inner.each(yield) {
			return false
		}
	}
	return true
}
