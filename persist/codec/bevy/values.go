package bevy

import (
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// convert is the dialect of bevy_archive: what serde makes of Rust values.
func (w *world) convert(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	if t.Kind != archive.Map && t.Kind != archive.Pointer && isTuple(n) {
		n = &token.Node{Kind: token.Array, Pos: n.Pos, Elems: n.Elems}
	}
	switch {
	case t.Kind == archive.Entity && n.Kind == token.Number:
		return w.reference(dst, n, n.Number)
	case t.Kind == archive.Entity && t.IsKey:
		return w.reference(dst, n, token.DecimalOf(n.Text))
	case t.Kind == archive.Struct:
		return w.fields(dst, t, n)
	case t.Kind == archive.Union && (n.Kind == token.String || n.Kind == token.Object):
		return w.variant(dst, t, n)
	}
	return w.Common(dst, t, n)
}

// isTuple reports whether n is a tuple as Arrow has it: a struct whose fields are named 0, 1 and so on.
func isTuple(n *token.Node) bool {
	if n.Kind != token.Object || len(n.Elems) < 2 {
		return false
	}
	for i := range n.Elems {
		if n.Elems[i].Key != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func (w *world) reference(dst []byte, n *token.Node, index token.Numeral) ([]byte, error) {
	id, err := index.Int(4, false)
	if err != nil {
		return nil, foreign.Mismatch(n, "an entity must be saved as its index: %v", err)
	}
	return wire.AppendUint(dst, uint64(w.entity(uint32(id))), 8), nil
}

func (w *world) fields(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	switch {
	case len(t.Fields) == 1 && !w.namesOnlyField(t, n):
		// serde writes struct Speed(f32) as its one field.
		return w.Fields(dst, t, []token.Node{*n})
	case n.Kind == token.Object:
		return w.namedFields(dst, t, n)
	case n.Kind == token.Array && len(n.Elems) == len(t.Fields):
		// It is a tuple, or a vector of glam.
		return w.Fields(dst, t, n.Elems)
	case n.Kind == token.Null && len(t.Fields) == 0:
		return dst, nil
	}
	return nil, foreign.Misfit(t, n)
}

// namesOnlyField reports whether n is an object for a struct of one field, and not the value of that field.
func (w *world) namesOnlyField(t foreign.Target, n *token.Node) bool {
	if n.Kind != token.Object {
		return false
	}
	switch t.Fields[0].Type.Kind {
	case archive.Struct, archive.Map, archive.Union:
		return slices.ContainsFunc(n.Elems, func(member token.Node) bool { return w.FindRenamed(t, member.Key) == 0 })
	default:
		return true
	}
}

func (w *world) namedFields(dst []byte, t foreign.Target, object *token.Node) ([]byte, error) {
	given := make([]token.Node, len(t.Fields))
	for i := range object.Elems {
		member := &object.Elems[i]
		if w.Dropped(t, member.Key) {
			continue
		}
		field := w.FindRenamed(t, member.Key)
		if field < 0 {
			return nil, w.NoField(t, member)
		}
		if given[field].Kind != token.Invalid {
			return nil, foreign.TwoKeys(t, field, member)
		}
		given[field] = *member
	}
	return w.Fields(dst, t, given)
}

// variant appends a Rust enum, which is "Unit" or {"Variant": value}.
func (w *world) variant(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	members := n.Elems
	if n.Kind == token.String {
		members = []token.Node{{Kind: token.Null, Key: n.Text}}
	} else if len(members) > 1 {
		// A table has a column for each variant, and nulls in those that a row does not have.
		members = slices.DeleteFunc(slices.Clone(members), func(m token.Node) bool { return m.Kind == token.Null })
	}
	if len(members) != 1 {
		return nil, foreign.Mismatch(n, "an interface holds one variant, and this value has %d", len(members))
	}
	name := members[0].Key
	i := w.FindRenamed(t, name)
	if i < 0 {
		return nil, foreign.Mismatch(n, "there is no variant %s%s", token.Quote(name), suggest.Hint(name, encoded.Names(t.Type)))
	}
	return w.Variant(dst, t, i, &members[0])
}
