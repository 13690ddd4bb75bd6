package ecs

import (
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// An Option changes how a type is stored or saved.
type Option interface{ apply(*storage.Type) }

type option func(*storage.Type)

func (o option) apply(t *storage.Type) { o(t) }

// Name sets the name under which a type is saved. The default is its import path and name, which
// changes when the type moves.
func Name(name string) Option { return option(func(t *storage.Type) { t.Name = name }) }

// RenamedFrom also loads what was saved under an earlier name. It may be repeated.
func RenamedFrom(name string) Option {
	return option(func(t *storage.Type) { t.RenamedFrom = append(t.RenamedFrom, name) })
}

// Version numbers the meaning of a type, from 0. A save of an earlier version needs a migration, and
// one of a later version is refused as too new.
func Version(version int) Option { return option(func(t *storage.Type) { t.Version = version }) }

// Sparse keeps a component in a sparse set: quicker to add and remove, and slower to loop over.
func Sparse() Option {
	return option(func(t *storage.Type) {
		if t.Role == storage.Component {
			t.Role = storage.Sparse
		}
	})
}

// Transient keeps a type out of saves, so it may hold anything. Loading drops transient components
// and leaves transient resources alone. It implies [Sparse], so that what is not saved never disturbs
// the order of what is.
func Transient() Option {
	return option(func(t *storage.Type) {
		t.Transient = true
		Sparse().apply(t)
	})
}

// Tracked spares an open slot the comparing of a type's values, for a very large world. A value is then taken as written by
// Set, by MarkModified, and by a loop that yields it without [ReadOnly]; a write through Get needs MarkModified.
//
// A forgotten mark loses nothing for good. Each commit compares a sixty-fourth of the values all the same, saves what it
// finds and reports the type through persist.OnError. Commit, Flush, Save and Close compare everything.
func Tracked() Option { return option(func(t *storage.Type) { t.Tracked = true }) }

// Many lets each source of a relation have any number of targets, and not just one.
func Many() Option { return relationOption("Many", func(e *storage.Edges) { e.Many = true }) }

// A Rule says what becomes of the sources of a relation when their target dies. The edge always goes.
type Rule uint8

// The rules.
const (
	KeepSource    = Rule(storage.KeepSource)    // the source lives on; this is the default
	DespawnSource = Rule(storage.DespawnSource) // the source dies too
	DespawnOrphan = Rule(storage.DespawnOrphan) // the source dies if that was its last target
)

// OnTargetDeath sets the rule of a relation.
func OnTargetDeath(rule Rule) Option {
	return relationOption("OnTargetDeath", func(e *storage.Edges) { e.Rule = storage.Rule(rule) })
}

func relationOption(name string, set func(*storage.Edges)) Option {
	return option(func(t *storage.Type) {
		if t.Edges == nil {
			panic(fmt.Sprintf("ecs: %v is given the option %s, which is for relations; drop it, or use ecs.RegisterRelation", t.Declared, name))
		}
		set(t.Edges)
	})
}

func newType[T any](role storage.Role, opts []Option) *storage.Type {
	return configure(&storage.Type{Layout: raw.LayoutOf[T](), Declared: reflect.TypeFor[T](), Role: role}, opts)
}

func configure(t *storage.Type, opts []Option) *storage.Type {
	t.Name = storage.DefaultName(t.Declared)
	for _, o := range opts {
		o.apply(t)
	}
	t.Tracked = t.Tracked && !t.Transient && (t.Role.OnEntities() || t.Role == storage.Resource)
	if t.Name == "" || !utf8.ValidString(t.Name) || t.Version < 0 {
		panic(fmt.Sprintf("ecs: %v is given the name %q and version %d; a name is UTF-8 and not empty, and a version is not negative", t.Declared, t.Name, t.Version))
	}
	return t
}

func (w *World) register(t *storage.Type) handle {
	w.s.Register(t)
	return handle{&w.s, t, w}
}
