package binding

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/data/gotype"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// WithGoTypes returns a codec that knows the game's Go types, if it has a use for them.
func (b *Binding) WithGoTypes(codec archive.Codec, limits archive.Limits) archive.Codec {
	wants, ok := codec.(gotype.Codec)
	if !ok {
		return codec
	}
	// A slot also decodes in the background, so the lookup shares no plan with the world.
	rules := b.Rules.Clone()
	types := map[string]reflect.Type{}
	for _, bound := range b.known {
		types[bound.Schema.Name] = bound.Type.Go
	}
	return wants.WithGoTypes(func(schema string) *gotype.Type {
		if types[schema] == nil {
			return nil
		}
		plan, err := rules.Compile(types[schema], schema)
		if err != nil {
			return nil
		}
		encoder := &govalue.Encoder{Limits: limits.WithDefaults()}
		return describe(plan, encoder, map[*govalue.Plan]*gotype.Type{})
	})
}

func describe(p *govalue.Plan, encoder *govalue.Encoder, seen map[*govalue.Plan]*gotype.Type) *gotype.Type {
	if p == nil || seen[p] != nil {
		return seen[p]
	}
	t := &gotype.Type{Go: p.Go, Opaque: p.StandIn != nil}
	seen[p] = t
	t.Append = func(dst []byte, pointer reflect.Value) ([]byte, error) {
		return encoder.Append(dst, p, raw.Target(pointer))
	}
	t.Key = describe(p.Key, encoder, seen)
	t.Elem = describe(p.Elem, encoder, seen)
	for _, f := range p.Fields {
		t.Fields = append(t.Fields, describe(f.Plan, encoder, seen))
	}
	return t
}
