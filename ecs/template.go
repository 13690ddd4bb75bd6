package ecs

import (
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Trait is a piece of a template: a [Part], a [Child], a default from [PrefabState.With], or a defined
// [Prefab], which stands for all the traits that it has at that moment.
type Trait interface{ addTo(*Catalogue, *template) }

// A template never changes once it is built, so others may share its values and children.
type template struct {
	parts    []storage.Part // for entities
	defaults []storage.Part // of prefab state
	children []*template
}

func (c *Catalogue) build(traits []Trait) *template {
	t := &template{}
	for _, trait := range traits {
		trait.addTo(c, t)
	}
	return t
}

type trait func(*Catalogue, *template)

func (f trait) addTo(c *Catalogue, t *template) { f(c, t) }

// Child gives a template a child, made of traits of its own.
func Child(traits ...Trait) Trait {
	return trait(func(c *Catalogue, t *template) { t.children = append(t.children, c.build(traits)) })
}

func (p Part) addTo(c *Catalogue, t *template) {
	ty := c.w.s.TypeOf(p.p)
	if ty.Role == storage.Relation {
		panic("ecs: a template has an edge of " + ty.Name + ", but outlives every entity; pass the edge to Spawn, or use ecs.Child")
	}
	p.p.Value = ty.Clone(p.p.Value)
	if ty.Role == storage.PrefabState {
		t.defaults = override(t.defaults, p.p)
	} else {
		t.parts = override(t.parts, p.p)
	}
}

func (p Prefab) addTo(c *Catalogue, t *template) {
	base := c.templates[p.id]
	if base == nil {
		panic("ecs: a template is made from the prefab " + strconv.Quote(c.Key(p)) + ", which is not defined; define that first")
	}
	t.parts = override(t.parts, base.parts...)
	t.defaults = override(t.defaults, base.defaults...)
	t.children = append(t.children, base.children...)
}

func override(parts []storage.Part, with ...storage.Part) []storage.Part {
	for _, p := range with {
		parts = append(slices.DeleteFunc(parts, func(old storage.Part) bool { return old.Type == p.Type }), p)
	}
	return parts
}

// valueIn returns the value of a type among parts, or nil.
func valueIn(parts []storage.Part, t *storage.Type) raw.Pointer {
	for _, p := range parts {
		if p.Type == t.ID {
			return p.Value
		}
	}
	return nil
}

func (t *template) spawn(w *World, extra []Part) Entity {
	parts := make([]storage.Part, 0, 16)
	for _, p := range t.parts {
		p.Value = w.s.Types[p.Type].Unshared(p.Value)
		parts = append(parts, p)
	}
	e := Entity{w.s.Spawn(append(parts, rawParts(extra)...))}
	for _, child := range t.children {
		child.spawn(w, []Part{w.ChildOf(e)})
	}
	return e
}

// InPrefab returns the value that the template of p gives its root, such as a price to show before anything
// is spawned. The caller must not write to memory that the value refers to.
func (c *Component[T]) InPrefab(p Prefab) (v T, ok bool) {
	if t := c.world.catalogue.templates[p.id]; t != nil {
		if at := valueIn(t.parts, c.t); at != nil {
			return *raw.As[T](at), true
		}
	}
	return v, false
}
