package arkserde

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
	"github.com/cairn-ecs/cairn/persist/codec/internal/infer"
)

// An arkType is a component or resource of the save.
type arkType struct {
	name      string
	resource  bool
	payloadOf string // the relation, if this stands for its payloads that have no target

	met, used bool // on some entity; and with a value that is kept
	relation  bool
	schema    *archive.Schema // the game's, or after define the inferred one
	inferred  bool
	shape     infer.Shape
}

func names(types map[string]*arkType) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(types)), func(name string) bool { return types[name].payloadOf != "" })
}

// builtIn starts the names of the types that every world has.
const builtIn = "cairn."

// bareName returns the name of a type without its package.
func bareName(name string) string {
	head, _, _ := strings.Cut(name, "[")
	return name[strings.LastIndexAny(head, "./")+1:]
}

// match finds the game's schema for each type that has one. It goes from the surest evidence to the
// weakest, and gives no schema to two types.
func (s *save) match(types map[string]*arkType) error {
	taken := map[*archive.Schema]string{}
	sorted := slices.Sorted(maps.Keys(types))
	for round, form := range []func(string) string{strings.Clone, entitydoc.ShortName, bareName} {
		earlier := maps.Clone(taken)
		for _, name := range sorted {
			t := types[name]
			wanted, renamed := s.types[name]
			if !renamed {
				wanted = name
			}
			if round == 2 {
				wanted = bareName(wanted)
			}
			if t.schema != nil {
				continue
			}
			for _, schema := range s.env.Schemas {
				if !t.admits(schema) || earlier[schema] != "" || form(schema.Name) != wanted {
					continue
				}
				if round == 2 && !renamed && strings.HasPrefix(schema.Name, builtIn) {
					continue // a game's own Parent or Schedule is not Cairn's
				}
				if t.schema != nil {
					return fault.New(fault.ErrSchema, "%s could be the game's %s or its %s; choose with arkserde.RenameType", name, t.schema.Name, schema.Name)
				} else if other := taken[schema]; other != "" {
					return fault.New(fault.ErrSchema, "the game's %s could be %s or %s; choose with arkserde.RenameType", schema.Name, other, name)
				}
				t.schema, taken[schema] = schema, name
			}
			if round == 2 && renamed && t.schema == nil && len(s.env.Schemas) > 0 {
				return s.unmatched(t)
			}
		}
	}
	return nil
}

func (t *arkType) admits(s *archive.Schema) bool {
	return t.resource && s.Role == archive.Resource || !t.resource && s.Role.OnEntities()
}

func (s *save) unmatched(t *arkType) error {
	var candidates []string
	for _, schema := range s.env.Schemas {
		if t.admits(schema) {
			candidates = append(candidates, schema.Name)
		}
	}
	name := s.types[t.name]
	return fault.New(fault.ErrSchema, "arkserde.RenameType reads %s as %s, which the game has not registered for it%s", t.name, name, suggest.Hint(name, candidates))
}

// define gives a its schemas: the game's, and inferred ones for the other types that have values.
func (s *save) define(a *archive.Archive) error {
	taken := map[string]bool{}
	for _, schema := range s.env.Schemas {
		taken[schema.Name] = true
	}
	for _, types := range []map[string]*arkType{s.components, s.resources} {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			t := types[name]
			if t.schema == nil && t.used {
				if err := t.infer(taken); err != nil {
					return err
				}
			}
			if t.schema != nil {
				a.Schemas = append(a.Schemas, t.schema)
			}
		}
	}
	return nil
}

func (t *arkType) infer(taken map[string]bool) error {
	inner, err := t.shape.Type()
	if err != nil {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	name, role, expr := t.name, archive.Component, inner.String()
	switch {
	case t.resource:
		role = archive.Resource
	case t.relation && expr == "{}":
		role, expr = archive.Relation, "{Target entity}"
	case t.relation:
		role, expr = archive.Relation, "{Target entity, Value "+expr+"}"
	}
	for taken[name] { // in Ark one type can be both a component and a resource
		name += " (" + role.String() + ")"
	}
	taken[name], t.inferred = true, true
	t.schema, err = archive.NewSchema(name, role, 0, expr)
	return err
}

// encode appends the row of a value.
func (s *save) encode(dst []byte, t *arkType, n *token.Node, target archive.ID) []byte {
	v := &s.values
	v.arkType, v.renames = t.name, s.fields[t.name]
	switch edge := t.schema.Edge(); {
	case t.inferred && edge != nil:
		return t.shape.Append(wire.AppendUint(dst, uint64(target), 8), n)
	case t.inferred:
		return t.shape.Append(dst, n)
	case edge != nil && !t.relation:
		v.mismatch(n, "it is a plain component in Ark, and %s is a relation; register that as a component", t.schema.Name)
		return dst
	case edge != nil:
		if t.schema.Type.Kind == archive.Slice {
			dst = wire.AppendLen(dst, 1, edge.MinSize())
		}
		if dst = wire.AppendUint(dst, uint64(target), 8); len(edge.Fields) == 1 {
			return v.append(dst, tagType, n)
		}
		return v.append(dst, edge.Fields[1].Type, n)
	case t.relation:
		return s.relationAsComponent(dst, t.schema, n, target)
	}
	return v.append(dst, t.schema.Type, n)
}

var tagType, _ = archive.ParseType("{}")

// relationAsComponent puts the target of a relation in a field.
func (s *save) relationAsComponent(dst []byte, schema *archive.Schema, n *token.Node, target archive.ID) []byte {
	isTarget := func(f archive.Field) bool { return f.Name == "Target" && f.Type.Kind == archive.Entity }
	if !slices.ContainsFunc(schema.Type.Fields, isTarget) || n.Kind != token.Object {
		s.values.mismatch(n, "it is a relation in Ark; register %s as one, or give it the field Target ecs.Entity", schema.Name)
		return dst
	}
	number := func(v uint32) token.Node {
		return token.Node{Kind: token.Number, Number: token.Numeral{Form: token.Unsigned, Bits: uint64(v)}}
	}
	whole := *n
	whole.Elems = append(slices.Clip(n.Elems), token.Node{
		Kind: token.Array, Key: "Target", Pos: n.Pos, Elems: []token.Node{number(target.Index()), number(target.Generation())},
	})
	return s.values.append(dst, schema.Type, &whole)
}
