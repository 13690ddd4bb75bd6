package persist

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// Integer is the types that can be enums.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// An EnumMember is a named value for [Enum], from [Member].
type EnumMember[T Integer] struct{ m govalue.Member }

// Member names a value of an enum. What was saved under one of the earlier names loads as it too.
func Member[T Integer](name string, value T, was ...string) EnumMember[T] {
	return EnumMember[T]{govalue.Member{Name: name, Was: slices.Clone(was), Value: uint64(value)}}
}

// Enum saves values of T by the names of its members, so that a later release may renumber them. A
// value that is not a member is saved as its number. Like all declarations, it comes before loading.
func Enum[T Integer](w *ecs.World, members ...EnumMember[T]) {
	binding.Reshape(w, reflect.TypeFor[T](), func(rule *govalue.Rule) {
		if len(members) == 0 || rule.Members != nil || rule.Encoding.StandIn != nil {
			misuse[T]("Enum", "needs all its members in one call, and no Encoding")
		}
		names := nameSet{}
		for _, member := range members {
			m := member.m
			if name, ok := names.add(m.Name, m.Was); !ok {
				misuse[T]("Enum", "is given the name %q; each must be UTF-8, not empty, and used once", name)
			}
			if slices.ContainsFunc(rule.Members, func(other govalue.Member) bool { return other.Value == m.Value }) {
				misuse[T]("Enum", "has a second member, %s, with the value %d; give it as an earlier name of the first", m.Name, T(m.Value))
			}
			rule.Members = append(rule.Members, m)
		}
		slices.SortFunc(rule.Members, func(x, y govalue.Member) int { return cmp.Compare(T(x.Value), T(y.Value)) })
	})
}

// Variant lets fields of the interface type I hold a T, which is saved under the given name. What was
// saved under one of the earlier names loads as a T too. T and *T are different variants.
func Variant[I, T any](w *ecs.World, name string, was ...string) {
	i, t := reflect.TypeFor[I](), reflect.TypeFor[T]()
	if i.Kind() != reflect.Interface || t.Kind() == reflect.Interface || !t.Implements(i) {
		misuse[I]("Variant", "needs an interface, and then a concrete type that implements it, which %v is not; if its methods have pointer receivers, give the pointer type", t)
	}
	binding.Reshape(w, i, func(rule *govalue.Rule) {
		variants := append(slices.Clone(rule.Variants), govalue.Variant{Name: name, Was: slices.Clone(was), Go: t})
		names := nameSet{}
		for _, v := range variants {
			if name, ok := names.add(v.Name, v.Was); !ok {
				misuse[I]("Variant", "is given the name %q; each must be UTF-8, not empty, and used once", name)
			}
		}
		if slices.ContainsFunc(rule.Variants, func(v govalue.Variant) bool { return v.Go == t }) {
			misuse[I]("Variant", "is given %v twice; give its other names in one call", t)
		}
		slices.SortFunc(variants, func(x, y govalue.Variant) int { return cmp.Compare(x.Name, y.Name) })
		rule.Variants = variants
	})
}

// Encoding saves each T as the U that encode returns, in place of T's fields or marshalers. encode runs
// at every capture: it must not change its argument, and must give equal results for equal values. decode
// also runs to check that a changed value will load, and to find what copies by prefabs and batches share.
func Encoding[T, U any](w *ecs.World, encode func(T) (U, error), decode func(U) (T, error)) {
	binding.Reshape(w, reflect.TypeFor[T](), func(rule *govalue.Rule) {
		if rule.Members != nil || rule.Encoding.StandIn != nil {
			misuse[T]("Encoding", "follows another Encoding or an Enum for that type; keep one")
		}
		rule.Encoding = govalue.Encoding{StandIn: reflect.TypeFor[U](), To: onMemory(encode), From: onMemory(decode)}
	})
}

// Interned lets values of unique.Handle[T] be saved, so that they load equal to those that unique.Make gives.
// Handles of strings need no declaration.
func Interned[T comparable](w *ecs.World) {
	binding.Reshape(w, reflect.TypeFor[T](), func(rule *govalue.Rule) { rule.Intern = govalue.Intern[T] })
}

// onMemory returns f as a function of the addresses of its argument and its result.
func onMemory[In, Out any](f func(In) (Out, error)) govalue.Function {
	return func(in, out raw.Pointer) (err error) {
		*raw.As[Out](out), err = f(*raw.As[In](in))
		return err
	}
}

type nameSet map[string]bool

// add returns the first of the names that cannot be used, if there is one.
func (s nameSet) add(name string, was []string) (string, bool) {
	for _, name := range append([]string{name}, was...) {
		if name == "" || !utf8.ValidString(name) || s[name] {
			return name, false
		}
		s[name] = true
	}
	return "", true
}

func misuse[T any](call, format string, args ...any) {
	panic(fmt.Sprintf("persist: %s[%v] %s", call, reflect.TypeFor[T](), fmt.Sprintf(format, args...)))
}
