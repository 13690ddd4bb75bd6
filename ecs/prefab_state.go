package ecs

import (
	"sort"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A PrefabState is the handle of a value that each prefab has one of, and that play changes: an unlock, a
// budget. A saved game holds only the values that differ from the catalogue's defaults, so the others follow
// the catalogue when a patch changes it. An exported scene holds none.
type PrefabState[T any] struct{ table *stateTable }

// RegisterPrefabState adds the prefab state T to a world.
func RegisterPrefabState[T any](w *World, opts ...Option) *PrefabState[T] {
	t := w.register(newType[T](storage.PrefabState, opts)).t
	s := &stateTable{c: &w.catalogue, t: t, zero: t.Make(1), entries: map[storage.Prefab]*stateEntry{}}
	w.catalogue.states = append(w.catalogue.states, s)
	if !t.Transient {
		w.catalogue.saved = append(w.catalogue.saved, savedPart{s.beforeSave, s.afterReplace})
	}
	state := &PrefabState[T]{s}
	t.Handle = state
	return state
}

// With returns v as a template's default, for [Catalogue.Define]. Without one, the default is zero.
func (s *PrefabState[T]) With(v T) Trait {
	return Part{storage.Part{Value: raw.Of(&v), Type: s.table.t.ID, World: s.table.c.w.s.Serial}}
}

// Get returns the value of p, or nil for none. Whatever is written through it is saved. The pointer is good
// for the life of the world, through loads too.
func (s *PrefabState[T]) Get(p Prefab) *T {
	if p.IsZero() {
		return nil
	}
	return raw.As[T](s.table.entry(p.id).value)
}

// A stateTable has an entry for each prefab whose state was asked for or loaded.
type stateTable struct {
	c        *Catalogue
	t        *storage.Type
	zero     raw.Pointer
	entries  map[storage.Prefab]*stateEntry
	prefabs  []storage.Prefab // those of entries, by key
	unsorted bool             // some were added to prefabs
}

type stateEntry struct {
	value raw.Pointer
	// pinned means that it is saved even if it equals the default: it came from a save while its prefab was a
	// placeholder, whose real default is not known.
	pinned bool
}

func (s *stateTable) defaultIn(t *template) raw.Pointer {
	if t != nil {
		if at := valueIn(t.defaults, s.t); at != nil {
			return at
		}
	}
	return s.zero
}

func (s *stateTable) reset(e *stateEntry, t *template) {
	s.t.Copy(e.value, s.defaultIn(t))
	s.t.Unshare(e.value)
	e.pinned = false
}

func (s *stateTable) entry(p storage.Prefab) *stateEntry {
	if w := &s.c.w.s; w.InParallel() {
		w.Shared.Lock() // Reading a value for the first time makes its entry.
		defer w.Shared.Unlock()
	}
	e := s.entries[p]
	if e == nil {
		s.c.Key(Prefab{p}) // panics for a prefab of another world
		e = &stateEntry{value: s.t.Make(1)}
		s.reset(e, s.c.templates[p])
		s.entries[p] = e
		s.prefabs = append(s.prefabs, p)
		s.unsorted = true
	}
	return e
}

func (s *stateTable) changed(p storage.Prefab, e *stateEntry) bool {
	return e.pinned || !s.t.Same(e.value, s.defaultIn(s.c.templates[p]))
}

// redefine lets a value that play has not changed follow a new template.
func (s *stateTable) redefine(p storage.Prefab, t *template) {
	if e := s.entries[p]; e != nil && !s.changed(p, e) {
		s.reset(e, t)
	}
}

func (s *stateTable) beforeSave() {
	if s.unsorted {
		sort.Slice(s.prefabs, func(i, j int) bool { return s.c.before(s.prefabs[i], s.prefabs[j]) })
		s.unsorted = false
	}
	rows := &s.t.Set.Rows
	rows.Clear(&s.t.Layout)
	for _, p := range s.prefabs {
		if e := s.entries[p]; s.changed(p, e) {
			s.t.Copy(rows.Push(&s.t.Layout, storage.Entity(p)), e.value)
		}
	}
}

func (s *stateTable) afterReplace() {
	for p, e := range s.entries {
		s.reset(e, s.c.templates[p])
	}
	for row, id := range s.t.Set.IDs {
		p := storage.Prefab(id)
		e := s.entry(p)
		s.t.Copy(e.value, s.t.At(s.t.Set.Base, row))
		e.pinned = s.c.templates[p] == nil
	}
}
