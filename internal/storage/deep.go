package storage

import (
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/internal/storage/typerules"
)

// maxNesting stops a walk over a value that contains itself, which could not be saved either.
const maxNesting = 10_000

// An Encoding saves a value as one of another type. To and From read the value at in, and write their
// result over the zero value at out.
type Encoding struct {
	StandIn  reflect.Type
	To, From func(in, out raw.Pointer) error // the stand-in
}

// Encodings are those that a game has declared, by the type that they save.
type Encodings map[reflect.Type]Encoding

// encodings returns those that apply to the type. A recording's world has those of the game's.
func (t *Type) encodings() Encodings {
	for w := t.world; w != nil; w = w.PrefabOwner {
		if w.Encodings != nil {
			return w.Encodings
		}
	}
	return nil
}

// Unshare gives the item at p its own copy of all the saved memory that it refers to, as saving and
// loading would. What is not saved stays shared, and so does what a load would share, such as a texture
// that an encoding looks up by name. Locks in the copy are free.
func (t *Type) Unshare(p raw.Pointer) {
	if t.Deep() {
		t.encodings().unshare(raw.Value(t.Item().Go, p), reflect.Value{}, 0)
	}
}

// Deep reports whether [Type.Unshare] can change an item.
func (t *Type) Deep() bool {
	if t.traits == nil {
		t.traits = traitsOf(t.Item().Go)
	}
	return !t.traits.plain && !t.Transient
}

// Unshared returns an item that can be copied without sharing memory with the one at p.
func (t *Type) Unshared(p raw.Pointer) raw.Pointer {
	if !t.Deep() {
		return p
	}
	return t.Clone(p)
}

// Clone returns an unshared copy of the item at p.
func (t *Type) Clone(p raw.Pointer) raw.Pointer {
	clone := t.Item().Make(1)
	t.Item().Copy(clone, p)
	t.Unshare(clone)
	return clone
}

// Same reports whether two items would be saved alike.
func (t *Type) Same(a, b raw.Pointer) bool {
	item := t.Item().Go
	return t.encodings().same(raw.Value(item, a), raw.Value(item, b), 0)
}

// SameValue is Same for whole values, which differ from items for a relation with many targets.
func (t *Type) SameValue(a, b raw.Pointer) bool {
	return t.encodings().same(raw.Value(t.Go, a), raw.Value(t.Go, b), 0)
}

// deepValue is Deep for whole values.
func (t *Type) deepValue() bool { return t.Edges != nil && t.Edges.Many || t.Deep() }

// copyValues copies n whole values as a save and a load would, so that they share no saved memory.
func (t *Type) copyValues(dst, src raw.Pointer, n int) {
	t.CopyAll(dst, src, n)
	if !t.deepValue() {
		return
	}
	for i := range n {
		if t.Edges == nil || !t.Edges.Many {
			t.Unshare(t.At(dst, i))
			continue
		}
		list := raw.As[EdgeList](t.At(dst, i))
		*list = EdgeList{t.Edges.Regrow(list.Data, list.Len, list.Len), list.Len, list.Len}
		for j := range list.Len {
			t.Unshare(t.Edges.At(list.Data, j))
		}
	}
}

// traits are what copying and comparing need to know of a Go type.
type traits struct {
	plain    bool  // assignment is a whole copy
	shared   bool  // a pointer to it stands for an identity, which a copy would lose
	marshals bool  // it is not plain, and its own methods save it
	saved    []int // of a struct, the fields that are copied and compared
	reset    []int // of a struct, the fields that a copy has as zero
}

// traitCache has the *traits of each reflect.Type, since reflect.Type.Field allocates in wasm.
var traitCache sync.Map

var errorType = reflect.TypeFor[error]()

func traitsOf(t reflect.Type) *traits {
	if known, ok := traitCache.Load(t); ok {
		return known.(*traits)
	}
	found := &traits{plain: true}
	switch t.Kind() {
	case reflect.Array:
		found.plain = traitsOf(t.Elem()).plain
	case reflect.Slice, reflect.Map, reflect.Interface:
		found.plain = false
	case reflect.Pointer:
		// errors.Is knows a sentinel by its address.
		found.shared = t.Implements(errorType) || typerules.ClassOf(t.Elem()) != typerules.Ordinary
		found.plain = false
	case reflect.Struct:
		found.addFields(t)
	default:
	}
	found.marshals = !found.plain && t.PkgPath() != "" && Marshalers(t).StandIn != nil
	traitCache.Store(t, found)
	return found
}

func (found *traits) addFields(t reflect.Type) {
	ordinary := typerules.ClassOf(t) == typerules.Ordinary
	for i := range t.NumField() {
		f := t.Field(i)
		rule, _ := typerules.ParseField(f.PkgPath, f.Name, f.Tag) // saving reports a bad tag
		switch {
		case rule.Skipped:
		case rule.Reset && ordinary:
			found.reset = append(found.reset, i)
			found.plain = false
		default:
			found.saved = append(found.saved, i)
			if ordinary && !traitsOf(f.Type).plain {
				found.plain = false
			}
		}
	}
}

func checkNesting(v reflect.Value, depth int) {
	if depth > maxNesting {
		panic(fmt.Sprintf(`ecs: a %v contains itself, so it cannot be copied or compared; refer to entities instead, or tag the field cairn:"-"`, v.Type()))
	}
}

// field returns field i of an addressable struct, in a form that can be set even if it is unexported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return raw.Value(f.Type(), raw.Address(f))
}

// addressable returns a shallow copy of v that can be set.
func addressable(v reflect.Value) reflect.Value {
	to := reflect.New(v.Type()).Elem()
	to.Set(v)
	return to
}

// standIn returns what the addressable v is saved as. It is invalid if the encoding fails.
func (e Encoding) standIn(v reflect.Value) reflect.Value {
	standIn := reflect.New(e.StandIn)
	if e.To(raw.Address(v), raw.Target(standIn)) != nil {
		return reflect.Value{}
	}
	return standIn.Elem()
}

// reloaded returns what saving and loading would make of the addressable v. It is invalid if either fails.
func (all Encodings) reloaded(e Encoding, v reflect.Value, depth int) reflect.Value {
	standIn := e.standIn(v)
	if !standIn.IsValid() {
		return reflect.Value{}
	}
	all.unshare(standIn, reflect.Value{}, depth+1)
	loaded := reflect.New(v.Type())
	if e.From(raw.Address(standIn), raw.Target(loaded)) != nil {
		return reflect.Value{}
	}
	return loaded.Elem()
}

// unshare needs a v that can be set. Within a value that has an encoding, loaded is what a load would
// put in v's place, and pointers on which the two agree stay shared. Elsewhere it is invalid.
func (all Encodings) unshare(v, loaded reflect.Value, depth int) {
	checkNesting(v, depth)
	t := v.Type()
	known := traitsOf(t)
	if known.plain || v.IsZero() {
		return
	}
	if encoding, ok := all[t]; ok {
		loaded = all.reloaded(encoding, v, depth)
		if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
			if loaded.IsValid() {
				v.Set(loaded)
			}
			return
		}
	}
	if encoding, aliased := all.encodingIfAliased(v, known); aliased {
		if whole := all.reloaded(encoding, v, depth); whole.IsValid() {
			v.Set(whole)
			return
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		all.unshareFields(v, loaded, known, depth)
	case reflect.Array:
		all.unshareElements(v, loaded, depth)
	case reflect.Slice:
		if !v.IsNil() && !sameTarget(v, loaded) {
			elements := reflect.MakeSlice(t, v.Len(), v.Len())
			reflect.Copy(elements, v)
			v.Set(elements)
			all.unshareElements(v, loaded, depth)
		}
	case reflect.Pointer:
		if !v.IsNil() && !known.shared && !sameTarget(v, loaded) {
			v.Set(all.own(v.Elem(), loaded, depth).Addr())
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(all.own(v.Elem(), loaded, depth))
		}
	case reflect.Map:
		if !v.IsNil() && !sameTarget(v, loaded) {
			entries := reflect.MakeMapWithSize(t, v.Len())
			for it := v.MapRange(); it.Next(); {
				entries.SetMapIndex(it.Key(), all.own(it.Value(), reflect.Value{}, depth))
			}
			v.Set(entries)
		}
	default:
	}
}

func sameTarget(v, loaded reflect.Value) bool {
	return loaded.IsValid() && raw.Target(loaded) == raw.Target(v)
}

// own returns an unshared copy of v. holder, if valid, is the pointer or interface that a load would give for it.
func (all Encodings) own(v, holder reflect.Value, depth int) reflect.Value {
	var loaded reflect.Value
	if holder.IsValid() && !holder.IsNil() && holder.Elem().Type() == v.Type() {
		loaded = holder.Elem()
	}
	to := addressable(v)
	all.unshare(to, loaded, depth+1)
	return to
}

func (all Encodings) unshareFields(v, loaded reflect.Value, known *traits, depth int) {
	for _, i := range known.reset {
		field(v, i).SetZero()
	}
	for _, i := range known.saved {
		var part reflect.Value
		if loaded.IsValid() {
			part = loaded.Field(i)
		}
		all.unshare(field(v, i), part, depth+1)
	}
}

func (all Encodings) unshareElements(v, loaded reflect.Value, depth int) {
	if traitsOf(v.Type().Elem()).plain {
		return
	}
	for i := range v.Len() {
		var part reflect.Value
		if loaded.IsValid() && i < loaded.Len() {
			part = loaded.Index(i)
		}
		all.unshare(v.Index(i), part, depth+1)
	}
}

// same differs from reflect.DeepEqual in that it skips what is not saved, compares floats by their bits,
// and allocates only for maps and encodings.
func (all Encodings) same(a, b reflect.Value, depth int) bool {
	checkNesting(a, depth)
	switch t := a.Type(); t.Kind() {
	case reflect.Float32, reflect.Float64:
		return sameBits(a.Float(), b.Float())
	case reflect.Complex64, reflect.Complex128:
		return sameBits(real(a.Complex()), real(b.Complex())) && sameBits(imag(a.Complex()), imag(b.Complex()))
	case reflect.Struct:
		return all.sameFields(a, b, depth)
	case reflect.Slice:
		if a.Len() != b.Len() || a.IsNil() != b.IsNil() {
			return false
		}
		return raw.Target(a) == raw.Target(b) || all.sameElements(a, b, depth)
	case reflect.Array:
		return all.sameElements(a, b, depth)
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && all.same(a.Elem(), b.Elem(), depth+1)
	case reflect.Pointer, reflect.Map, reflect.Func:
		switch {
		case raw.Target(a) == raw.Target(b):
			return true
		case a.IsNil() || b.IsNil() || t.Kind() == reflect.Func:
			return false
		case t.Kind() == reflect.Map:
			return all.sameEntries(a, b, depth)
		}
		return all.sameTargets(a, b, depth)
	default:
		return a.Equal(b)
	}
}

func sameBits(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

func (all Encodings) sameFields(a, b reflect.Value, depth int) bool {
	known := traitsOf(a.Type())
	if !known.plain && a.CanAddr() && b.CanAddr() {
		if same, decided := all.sameIfAliased(a, b, known, depth); decided {
			return same
		}
	}
	for _, i := range known.saved {
		if !all.same(a.Field(i), b.Field(i), depth+1) {
			return false
		}
	}
	return true
}

func (all Encodings) sameElements(a, b reflect.Value, depth int) bool {
	for i := range a.Len() {
		if !all.same(a.Index(i), b.Index(i), depth+1) {
			return false
		}
	}
	return true
}

// sameTargets compares two pointers that differ and are not nil.
func (all Encodings) sameTargets(a, b reflect.Value, depth int) bool {
	t := a.Type()
	encoding, ok := all[t]
	if !ok {
		return all.same(a.Elem(), b.Elem(), depth+1)
	}
	first, second := raw.Target(a), raw.Target(b)
	x := encoding.standIn(raw.Value(t, raw.Of(&first)))
	y := encoding.standIn(raw.Value(t, raw.Of(&second)))
	return x.IsValid() && y.IsValid() && all.same(x, y, depth+1)
}

func (all Encodings) sameEntries(a, b reflect.Value, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	for it := a.MapRange(); it.Next(); {
		other := b.MapIndex(it.Key())
		if !other.IsValid() || !all.same(it.Value(), other, depth+1) {
			return false
		}
	}
	return true
}
