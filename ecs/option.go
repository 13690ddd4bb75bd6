package ecs

import (
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/storage"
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

// register adds the type that the game calls declared, whose values are stored with the given layout.
func (w *World) register(declared reflect.Type, layout storage.Layout, role storage.Role, opts []Option) *storage.Type {
	t := &storage.Type{Layout: layout, Declared: declared, Role: role, Name: storage.DefaultName(declared)}
	for _, o := range opts {
		o.apply(t)
	}
	if t.Name == "" || !utf8.ValidString(t.Name) || t.Version < 0 {
		panic(fmt.Sprintf("ecs: %v is given the name %q and version %d; a name is UTF-8 and not empty, and a version is not negative", declared, t.Name, t.Version))
	}
	w.s.Register(t)
	return t
}
