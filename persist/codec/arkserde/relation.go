package arkserde

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

var tagType = encoded.MustParse("{}")

// encode appends the row of a value. target is that of a relation, and otherwise zero.
func (s *save) encode(dst []byte, t *foreign.Type, n *token.Node, target archive.ID) ([]byte, error) {
	isEdge := t.Schema.Edge() != nil
	switch {
	case !t.Relation && !isEdge:
		return s.Encode(dst, t, n)
	case !t.Relation:
		return nil, foreign.Mismatch(n, "it is a plain component in Ark, and %s is a relation; register that as a component", t.Schema.Name)
	case t.Inferred:
		return s.Encode(wire.AppendUint(dst, uint64(target), 8), t, n)
	case isEdge:
		return s.relationAsEdge(dst, t.Target(), n, target)
	}
	return s.relationAsComponent(dst, t, n, target)
}

// relationAsEdge appends the one edge that an Ark relation has, with its value as the payload.
func (s *save) relationAsEdge(dst []byte, edge foreign.Target, n *token.Node, target archive.ID) ([]byte, error) {
	if edge.Kind == archive.Slice {
		dst = wire.AppendLen(dst, 1, edge.EntrySize())
		edge = edge.Element()
	}
	dst = wire.AppendUint(dst, uint64(target), 8)
	if len(edge.Fields) == 1 {
		return s.Convert(dst, edge.As(tagType), n)
	}
	return s.Convert(dst, edge.Field(1), n)
}

// relationAsComponent puts the target of a relation in the field Target.
func (s *save) relationAsComponent(dst []byte, t *foreign.Type, n *token.Node, target archive.ID) ([]byte, error) {
	component := t.Target()
	i := slices.IndexFunc(component.Fields, func(f archive.Field) bool { return f.Name == "Target" && f.Type.Kind == archive.Entity })
	if i < 0 || component.Kind != archive.Struct || n.Kind != token.Object {
		return nil, foreign.Mismatch(n, "it is a relation in Ark; register %s as one, or give it the field Target ecs.Entity", t.Schema.Name)
	}
	given, err := s.values.assign(component, n)
	if err != nil {
		return nil, err
	}
	if given[i].Kind != token.Invalid {
		return nil, foreign.TwoKeys(component, i, &given[i])
	}
	given[i] = token.Node{Kind: token.String, Text: target.String(), Pos: n.Pos}
	return s.Fields(dst, component, given)
}
