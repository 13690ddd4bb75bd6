package ecs

import (
	"iter"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// A Prefab refers to an entry of one world's [Catalogue]. It takes four bytes, and can be a field of any
// saved type: a save holds its key. The zero value means none.
type Prefab struct{ id storage.Prefab }

// IsZero reports whether p means no prefab.
func (p Prefab) IsZero() bool { return p.id == 0 }

// A Catalogue holds a world's templates, under keys that stay the same from release to release. It is part
// of the game's code and is not saved. A key with no template, such as one from a save whose mod is gone,
// is a placeholder: references to it and its state are kept, and saved again.
type Catalogue struct {
	w         *World
	templates map[storage.Prefab]*template
	states    []*stateTable
	used      *storage.Type           // a tag, with a row for each mark, sorted by key
	marked    map[storage.Prefab]bool // by this process, and not by a save
	unsorted  bool                    // rows were added to used
	saved     []savedPart
}

// A savedPart is a part of the catalogue that saves hold, as rows in the storage. It is functions and not an interface,
// so that a game links only the parts that it has.
type savedPart struct{ beforeSave, afterReplace func() }

func (c *Catalogue) init(w *World) {
	c.w = w
	c.templates = map[storage.Prefab]*template{}
	c.marked = map[storage.Prefab]bool{}
	c.used = w.register(newType[struct{}](storage.PrefabState, []Option{Name("cairn.Used")})).t
	w.s.MissingPrefabs = w.register(newType[struct{}](storage.PrefabState, []Option{Name("cairn.MissingPrefab")})).t
	w.s.PrefabDefined = func(p storage.Prefab) bool { return c.templates[p] != nil }
}

// Prefabs returns the world's catalogue.
func (w *World) Prefabs() *Catalogue { return &w.catalogue }

// Define gives a key a template made of the traits, of which later ones override earlier. It may be called
// before or after loading. Defining a key again replaces its template, as a mod might; entities already
// spawned, and templates already made from it, stay as they are.
func (c *Catalogue) Define(key string, traits ...Trait) Prefab {
	p := c.Ref(key)
	t := c.build(traits)
	for _, s := range c.states {
		s.redefine(p.id, t)
	}
	c.templates[p.id] = t
	return p
}

// Ref returns the prefab with a key, which is a placeholder until it is defined. With it a template can
// refer to itself or to a later one. For a key from a player, use [Catalogue.Lookup].
func (c *Catalogue) Ref(key string) Prefab {
	if key == "" || !utf8.ValidString(key) {
		panic("ecs: " + strconv.Quote(key) + " cannot be the key of a prefab; a key is UTF-8 and not empty")
	}
	if c.w.s.InParallel() && c.w.s.FindPrefab(key) == 0 {
		panic("ecs: the prefab " + strconv.Quote(key) + " is first named inside Parallel, where it has no order; call Ref before")
	}
	return Prefab{c.w.s.Prefab(key)}
}

// Lookup returns the prefab that is defined under a key, or none and false.
func (c *Catalogue) Lookup(key string) (Prefab, bool) {
	p := Prefab{c.w.s.FindPrefab(key)}
	if !c.Defined(p) {
		return Prefab{}, false
	}
	return p, true
}

// Defined reports whether p has a template, and so is neither none nor a placeholder.
func (c *Catalogue) Defined(p Prefab) bool { return c.templates[p.id] != nil }

// Key returns the key of p, or "" for none.
func (c *Catalogue) Key(p Prefab) string {
	if p.IsZero() {
		return ""
	}
	if int(p.id) > len(c.w.s.PrefabKeys) {
		panic("ecs: a Prefab belongs to another world; look it up by key in this one")
	}
	return c.w.s.PrefabKeys[p.id-1]
}

func (c *Catalogue) before(a, b storage.Prefab) bool { return c.Key(Prefab{a}) < c.Key(Prefab{b}) }

// All loops over the defined prefabs, in the order of their keys.
func (c *Catalogue) All() iter.Seq2[string, Prefab] {
	return func(yield func(string, Prefab) bool) {
		for _, key := range slices.Sorted(slices.Values(c.w.s.PrefabKeys)) {
			if p, ok := c.Lookup(key); ok && !yield(key, p) {
				return
			}
		}
	}
}

// Spawn makes an entity from a template, with its children, and returns it. Each gets its own deep copy of
// the values. The parts are added to the root, or override its own. For none or a placeholder, Spawn makes
// nothing and returns none.
func (c *Catalogue) Spawn(p Prefab, parts ...Part) Entity {
	t := c.templates[p.id]
	if t == nil {
		return Entity{}
	}
	return t.spawn(c.w, parts)
}

// MarkUsed puts the key of p into saved games though nothing refers to it, so that loading one without
// that prefab reports it missing. The mark outlasts loads and resets of this world.
func (c *Catalogue) MarkUsed(p Prefab) {
	if p.IsZero() || c.marked[p.id] {
		return
	}
	c.Key(p) // panics for a prefab of another world
	if len(c.marked) == 0 {
		c.saved = append(c.saved, savedPart{c.sortMarks, c.addMarks})
	}
	c.marked[p.id] = true
	c.addMark(p.id)
}

// addMark gives a prefab a row in c.used, which may be its second until sortMarks.
func (c *Catalogue) addMark(p storage.Prefab) {
	c.used.Set.Push(&c.used.Layout, storage.Entity(p))
	c.unsorted = true
}

// addMarks makes the marks of MarkUsed outlast a load.
func (c *Catalogue) addMarks() {
	for p := range c.marked {
		c.addMark(p)
	}
}

func (c *Catalogue) sortMarks() {
	if !c.unsorted {
		return
	}
	ids := c.used.Set.IDs
	sort.Slice(ids, func(i, j int) bool { return c.before(storage.Prefab(ids[i]), storage.Prefab(ids[j])) })
	c.used.Set.IDs = slices.Compact(ids)
	c.unsorted = false
}
