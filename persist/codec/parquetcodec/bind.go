package parquetcodec

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
)

// bind checks that a file's node can hold values of t, and puts its children in the order of t's.
// It is lenient where other programs differ: any node may be optional, and any number may stand for
// any other. Each value is still checked to fit.
func bind(n *parquet.Node, t *archive.Type) error {
	fits := false
	switch {
	case hasNoParts(t) || t.Kind == archive.Bool:
		fits = n.Kind == parquet.Bool
	case encoded.IsNumber(t) || t.Kind == archive.Entity:
		fits = n.IsNumber()
	case t.Kind == archive.String || t.Kind == archive.Prefab || encoded.IsBytes(t):
		fits = n.Kind == parquet.Bytes
	case t.Kind == archive.Pointer:
		return bindOptional(n, t.Elem)
	case encoded.IsComplex(t):
		return bindGroup(n, []string{partReal, partImag}, func(n *parquet.Node, _ int) error { return bind(n, encoded.Part(t)) })
	case t.Kind == archive.Struct:
		return bindGroup(n, encoded.Names(t), func(n *parquet.Node, i int) error { return bind(n, t.Fields[i].Type) })
	case t.Kind == archive.Union:
		return bindGroup(n, encoded.Names(t), func(n *parquet.Node, i int) error { return bindOptional(n, t.Fields[i].Type) })
	case n.Kind != parquet.List:
	case t.Kind == archive.Map:
		pair := n.Children[0]
		if n.Map { // whose parts go by position
			pair.Children[0].Name = partKey
			pair.Children[1].Name = partValue
		}
		types := []*archive.Type{t.Key, t.Elem}
		return bindGroup(pair, []string{partKey, partValue}, func(n *parquet.Node, i int) error { return bind(n, types[i]) })
	default:
		return bind(n.Children[0], t.Elem)
	}
	if fits || acceptNulls(n) {
		return nil
	}
	return wrongType(n, t)
}

// acceptNulls lets a node of the wrong type be read for as long as it is null, if it can be. A program
// must give some type to a column that has only nulls: DuckDB chooses int32, and pandas float64.
func acceptNulls(n *parquet.Node) bool {
	if n.Optional && len(n.Children) == 0 {
		n.OnlyNulls = true
	}
	return n.OnlyNulls
}

func wrongType(n *parquet.Node, t *archive.Type) error {
	if n.Kind == parquet.Unsupported {
		return fault.Unsupported("its type is %s in the file, which is not supported; cast it to a number or a string, as the schema has %s", n, t)
	}
	return fault.Corrupt("its type is %s in the file, and %s in the schema", n, t)
}

func bindOptional(n *parquet.Node, t *archive.Type) error {
	if encoded.Nullable(t) {
		return bindGroup(n, []string{partValue}, func(n *parquet.Node, _ int) error { return bind(n, t) })
	}
	return bind(n, t)
}

func bindGroup(n *parquet.Node, names []string, each func(*parquet.Node, int) error) error {
	if acceptNulls(n) {
		return nil
	}
	if n.Kind != parquet.Group {
		return fault.Corrupt("its type is %s in the file, and must be a struct of %q", n, names)
	}
	ordered := make([]*parquet.Node, len(names))
	for _, child := range n.Children {
		i := slices.Index(names, child.Name)
		switch {
		case i < 0:
			return fault.Corrupt("there is no field %q%s", child.Name, suggest.Hint(child.Name, names))
		case ordered[i] != nil:
			return fault.Corrupt("the field %q occurs twice", child.Name)
		}
		if err := each(child, i); err != nil {
			return fmt.Errorf("%s: %w", child.Name, err)
		}
		ordered[i] = child
	}
	if i := slices.Index(ordered, nil); i >= 0 {
		return fault.Corrupt("the field %q is missing", names[i])
	}
	n.Children = ordered
	return nil
}
