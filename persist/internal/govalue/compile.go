package govalue

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/typerules"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Compile returns the plan of t, or an error that names each field which cannot be saved. name starts their paths.
func (r Rules) Compile(t reflect.Type, name string) (*Plan, error) {
	// The graph of plans is complete before any is laid out, so recursive types need no special care.
	c := compiler{rules: r, plans: map[reflect.Type]*Plan{}}
	p := c.compile(t, name)
	if err := c.problems.Err(); err != nil {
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
	rules    Rules
	plans    map[reflect.Type]*Plan
	order    []*Plan
	problems Problems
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

var (
	entityType = reflect.TypeFor[storage.Entity]()
	prefabType = reflect.TypeFor[storage.Prefab]()
)

func isReference(t, to reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == to
}

func (c *compiler) compile(t reflect.Type, path string) *Plan {
	if p := c.plans[t]; p != nil {
		return p
	}
	rule := c.rules[t]
	p := &Plan{Go: t, size: t.Size(), Members: rule.Members, encoding: rule.Encoding, remap: rule.Remap}
	c.plans[t] = p
	c.order = append(c.order, p)
	switch {
	case p.encoding.StandIn != nil, p.Members != nil:
	case isReference(t, entityType):
		p.Kind = archive.Entity
		return p
	case isReference(t, prefabType):
		p.Kind = archive.Prefab
		return p
	default:
		p.encoding, p.trusted = ownEncoding(t)
	}
	if p.encoding.StandIn != nil {
		p.StandIn = c.compile(p.encoding.StandIn, path)
		return p
	}
	before := len(c.problems.all)
	err := c.shape(p, path)
	c.problems.Add(err)
	// Each field that has such a type needs mending, so each is reported. A fault within a named type is mended once.
	if err != nil || t.Name() == "" && len(c.problems.all) > before {
		delete(c.plans, t)
	}
	return p
}

func cannotSave(path, what string) error {
	return fault.New(fault.ErrSchema, `%s: a %s cannot be saved; tag the field cairn:"-", or register the type as ecs.Transient()`, path, what)
}

// shape compiles a type that is saved as what it is. Its error is about that type, and not about those within it.
func (c *compiler) shape(p *Plan, path string) error {
	t := p.Go
	kind, ok := kinds[t.Kind()]
	if !ok {
		return cannotSave(path, t.Kind().String())
	}
	if err := c.classify(p, path); err != nil {
		return err
	}
	p.Kind = kind
	switch kind {
	case archive.Map:
		p.Key = c.compile(t.Key(), path+"[key]")
		p.Elem = c.compile(t.Elem(), path+"[]")
	case archive.Array, archive.Slice:
		p.Elem = c.compile(t.Elem(), path+"[]")
	case archive.Pointer:
		p.Elem = c.compile(t.Elem(), path)
	case archive.Struct:
		c.fields(p, path)
	case archive.Union:
		return c.variants(p, path)
	default:
	}
	return nil
}

func (c *compiler) fields(p *Plan, path string) {
	for i := range p.Go.NumField() {
		f := p.Go.Field(i)
		rule, err := typerules.ParseField(f.PkgPath, f.Name, f.Tag)
		if err != nil {
			c.problems.Add(fault.New(fault.ErrSchema, "%s.%s: %w", path, f.Name, err))
		}
		if !rule.Skipped {
			plan := c.compile(f.Type, path+"."+f.Name)
			p.Fields = append(p.Fields, Field{Name: f.Name, Was: rule.Was, Plan: plan, Offset: f.Offset, reset: rule.Reset})
		}
	}
}

func (c *compiler) variants(p *Plan, path string) error {
	variants := c.rules[p.Go].Variants
	if len(variants) == 0 {
		return fault.New(fault.ErrSchema, `%s: the interface %v has no variants; declare each type that it may hold with persist.Variant, or tag the field cairn:"-"`, path, p.Go)
	}
	for _, v := range variants {
		plan := c.compile(v.Go, path+".("+v.Name+")")
		p.Fields = append(p.Fields, Field{Name: v.Name, Was: v.Was, Plan: plan})
	}
	return nil
}
