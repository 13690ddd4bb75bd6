package govalue

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/internal/storage/typerules"
)

// Rules are what a game has declared about its Go types.
type Rules map[reflect.Type]Rule

// A Rule is what is declared about one type. Its slices are replaced, never changed.
type Rule struct {
	Members  []Member  // sorted by value
	Variants []Variant // sorted by name
	Encoding Encoding
	Remap    Remap
	Intern   Fixup       // of a unique.Handle of the type
	Default  raw.Pointer // to a value of the type
	Dropped  []string    // saved fields that may be discarded
}

// A Member is a named value of an enum. A signed value is extended to 64 bits.
type Member struct {
	Name  string
	Was   []string
	Value uint64
}

// A Variant is a type that an interface may hold.
type Variant struct {
	Name string
	Was  []string
	Go   reflect.Type
}

// A Function reads the value at in, and writes its result over the zero value at out.
type Function = func(in, out raw.Pointer) error

// An Encoding saves a value as one of another type.
type Encoding = storage.Encoding

// A Remap passes the entities that a value hides from its schema through to.
type Remap func(value raw.Pointer, to func(storage.Entity) storage.Entity)

// StandardRules returns the rules that every world starts with.
func StandardRules() Rules {
	return Rules{
		reflect.TypeFor[rand.Source](): {Variants: []Variant{
			{Name: "ChaCha8", Go: reflect.TypeFor[*rand.ChaCha8]()},
			{Name: "PCG", Go: reflect.TypeFor[*rand.PCG]()},
		}},
		reflect.TypeFor[string](): {Intern: Intern[string]},
	}
}

// Clone returns rules that can be changed without changing r.
func (r Rules) Clone() Rules { return maps.Clone(r) }

// Remaps reports whether a Remap is declared for any part of p.
func (p *Plan) Remaps() bool { return p.find(func(q *Plan) bool { return q.remap != nil }) != nil }

// Hiding returns a type within p whose encoding hides the entities that it holds, and that has no
// Remap. It is nil if there is none.
func (r Rules) Hiding(p *Plan) reflect.Type {
	shows := func(q *Plan) bool { return q.remap != nil || q.StandIn == nil && isReference(q.Go, entityType) }
	hider := p.find(func(q *Plan) bool {
		return q.StandIn != nil && q.find(shows) == nil && r.holdsEntity(q.Go, map[reflect.Type]bool{})
	})
	if hider == nil {
		return nil
	}
	return hider.Go
}

func (r Rules) holdsEntity(t reflect.Type, seen map[reflect.Type]bool) bool {
	if t == entityType || seen[t] {
		return t == entityType
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Map:
		return r.holdsEntity(t.Key(), seen) || r.holdsEntity(t.Elem(), seen)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return r.holdsEntity(t.Elem(), seen)
	case reflect.Interface:
		return slices.ContainsFunc(r[t].Variants, func(v Variant) bool { return r.holdsEntity(v.Go, seen) })
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			rule, _ := typerules.ParseField(f.PkgPath, f.Name, f.Tag) // a bad tag hides nothing
			if !rule.Skipped && r.holdsEntity(f.Type, seen) {
				return true
			}
		}
	default:
	}
	return false
}
