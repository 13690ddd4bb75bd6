package live

import (
	"reflect"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// boundOf returns the plan and the schema under which a type is shown. It is nil for one that is not shown.
func (p *probe) boundOf(b *binding.Binding, t *storage.Type) *binding.Bound {
	if t.Opaque {
		return nil
	}
	if !t.Transient {
		return b.Known(t.Name)
	}
	if !t.Role.OnEntities() {
		return nil // Transient resources are often shared with other goroutines.
	}
	bound, met := p.transient[t]
	if !met {
		bound = bindTransient(b, t)
		p.transient[t] = bound
	}
	return bound
}

// bindTransient shows what it can of a transient type, and if need be only that an entity has it.
func bindTransient(b *binding.Binding, t *storage.Type) *binding.Bound {
	for _, shown := range []reflect.Type{masked(t.Go, map[reflect.Type]bool{}), hidden(t.Go)} {
		if shown == nil {
			continue
		}
		plan, err := b.Rules.Compile(shown, t.Name)
		if err != nil {
			continue
		}
		if schema, err := archive.NewSchema(t.Name, archive.Role(t.Role), t.Version, plan.Expr()); err == nil {
			return &binding.Bound{Type: t, Schema: schema, Plan: plan}
		}
	}
	return nil
}

const skipTag = `cairn:"-"`

// hidden returns a type with the layout of t, of which nothing is encoded.
func hidden(t reflect.Type) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "Hidden", Type: t, Tag: skipTag}})
}

// masked returns a type with the layout of t, in which the fields that are not [plainData] are tagged to be left out. It is
// nil if nothing of t is left. enclosing holds the structs that t is a part of.
func masked(t reflect.Type, enclosing map[reflect.Type]bool) reflect.Type {
	if plainData(t, map[reflect.Type]bool{}) {
		return t
	}
	if enclosing[t] {
		return nil
	}
	enclosing[t] = true
	defer delete(enclosing, t)
	switch t.Kind() {
	case reflect.Slice:
		if elem := masked(t.Elem(), enclosing); elem != nil {
			return reflect.SliceOf(elem)
		}
	case reflect.Array:
		if elem := masked(t.Elem(), enclosing); elem != nil {
			return reflect.ArrayOf(t.Len(), elem)
		}
	case reflect.Struct:
		return maskedStruct(t, enclosing)
	default:
	}
	return nil
}

func maskedStruct(t reflect.Type, enclosing map[reflect.Type]bool) reflect.Type {
	fields := make([]reflect.StructField, t.NumField())
	for i := range fields {
		f := t.Field(i)
		fields[i] = reflect.StructField{Name: f.Name, PkgPath: f.PkgPath, Type: f.Type, Tag: skipTag}
		if shown := masked(f.Type, enclosing); shown != nil {
			fields[i].Type = shown
			fields[i].Tag = f.Tag
		}
	}
	return reflect.StructOf(fields)
}

// plainData reports whether a type holds no pointer, interface, function or channel. A transient value may point at anything,
// such as a texture or a connection that another goroutine uses, so the inspector follows none of those.
func plainData(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t == reflect.TypeFor[time.Time]() {
		return true
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Interface, reflect.Func, reflect.Chan:
		return false
	case reflect.Array, reflect.Slice:
		return plainData(t.Elem(), seen)
	case reflect.Map:
		return plainData(t.Key(), seen) && plainData(t.Elem(), seen)
	case reflect.Struct:
		for i := range t.NumField() {
			if !plainData(t.Field(i).Type, seen) {
				return false
			}
		}
	default:
	}
	return true
}
