package govalue

import (
	"reflect"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Compile returns the plan of t, or an error that names the field which cannot be saved. name starts its path.
func (r Rules) Compile(t reflect.Type, name string) (*Plan, error) {
	// The graph of plans is complete before any is laid out, so recursive types need no special care.
	c := compiler{rules: r, plans: map[reflect.Type]*Plan{}}
	p, err := c.compile(t, name)
	if err != nil {
		return nil, err
	}
	for _, q := range c.order {
		if !q.layOut() {
			return nil, fault.New(fault.ErrSchema, "%s: the persist.Encoding of a type in %v leads back to that type; encode it as another", name, q.Go)
		}
	}
	return p, nil
}

type compiler struct {
	rules Rules
	plans map[reflect.Type]*Plan
	order []*Plan
}

var kinds = map[reflect.Kind]archive.Kind{
	reflect.Bool: archive.Bool, reflect.Int: archive.Int64, reflect.Uint: archive.Uint64, reflect.Uintptr: archive.Uint64,
	reflect.Int8: archive.Int8, reflect.Int16: archive.Int16, reflect.Int32: archive.Int32, reflect.Int64: archive.Int64,
	reflect.Uint8: archive.Uint8, reflect.Uint16: archive.Uint16, reflect.Uint32: archive.Uint32, reflect.Uint64: archive.Uint64,
	reflect.Float32: archive.Float32, reflect.Float64: archive.Float64,
	reflect.Complex64: archive.Complex64, reflect.Complex128: archive.Complex128, reflect.String: archive.String,
	reflect.Array: archive.Array, reflect.Slice: archive.Slice, reflect.Map: archive.Map, reflect.Pointer: archive.Pointer,
	reflect.Struct: archive.Struct, reflect.Interface: archive.Union,
}

var entityType, prefabType = reflect.TypeFor[storage.Entity](), reflect.TypeFor[storage.Prefab]()

func isReference(t, to reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == to
}

func (c *compiler) compile(t reflect.Type, path string) (p *Plan, err error) {
	if p := c.plans[t]; p != nil {
		return p, nil
	}
	rule := c.rules[t]
	p = &Plan{Go: t, size: t.Size(), Members: rule.Members, encoding: rule.Encoding, remap: rule.Remap}
	c.plans[t], c.order = p, append(c.order, p)
	switch {
	case p.encoding.StandIn != nil, p.Members != nil:
	case isReference(t, entityType):
		p.Kind = archive.Entity
		return p, nil
	case isReference(t, prefabType):
		p.Kind = archive.Prefab
		return p, nil
	default:
		p.encoding = ownEncoding(t)
	}
	if p.encoding.StandIn != nil {
		p.StandIn, err = c.compile(p.encoding.StandIn, path)
		return p, err
	}
	var ok bool
	if p.Kind, ok = kinds[t.Kind()]; !ok {
		return nil, fault.New(fault.ErrSchema, `%s: a %s cannot be saved; tag the field cairn:"-", or register the type as ecs.Transient()`, path, t.Kind())
	}
	switch p.Kind {
	case archive.Map:
		if p.Key, err = c.compile(t.Key(), path+"[key]"); err == nil {
			p.Elem, err = c.compile(t.Elem(), path+"[]")
		}
	case archive.Array, archive.Slice:
		p.Elem, err = c.compile(t.Elem(), path+"[]")
	case archive.Pointer:
		p.Elem, err = c.compile(t.Elem(), path)
	case archive.Struct:
		err = c.fields(p, path)
	case archive.Union:
		err = c.variants(p, rule.Variants, path)
	default:
	}
	return p, err
}

func skipped(f reflect.StructField) bool { return f.Name == "_" || f.Tag.Get("cairn") == "-" }

func (c *compiler) fields(p *Plan, path string) (err error) {
	for i := range p.Go.NumField() {
		f := p.Go.Field(i)
		if skipped(f) {
			continue
		}
		field := Field{Name: f.Name, Offset: f.Offset}
		for part := range strings.FieldsFuncSeq(f.Tag.Get("cairn"), func(r rune) bool { return r == ',' || r == ' ' }) {
			old, ok := strings.CutPrefix(part, "was=")
			if !ok || old == "" {
				return fault.New(fault.ErrSchema, `%s.%s: %q in its tag means nothing; write cairn:"-", cairn:"was=Old" or cairn:"was=Old,was=Older"`, path, f.Name, part)
			}
			field.Was = append(field.Was, old)
		}
		if field.Plan, err = c.compile(f.Type, path+"."+f.Name); err != nil {
			return err
		}
		p.Fields = append(p.Fields, field)
	}
	return nil
}

func (c *compiler) variants(p *Plan, variants []Variant, path string) error {
	if len(variants) == 0 {
		return fault.New(fault.ErrSchema, `%s: the interface %v has no variants; declare each type that it may hold with persist.Variant, or tag the field cairn:"-"`, path, p.Go)
	}
	for _, v := range variants {
		inner, err := c.compile(v.Go, path+".("+v.Name+")")
		if err != nil {
			return err
		}
		p.Fields = append(p.Fields, Field{Name: v.Name, Was: v.Was, Plan: inner})
	}
	return nil
}
