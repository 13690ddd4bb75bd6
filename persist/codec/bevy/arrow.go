package bevy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
	"github.com/cairn-ecs/cairn/persist/codec/internal/zipfile"
)

// arrowFolder finds an Arrow ZIP by its list of ids. That list is not read: it can name entities that
// have no row.
func arrowFolder(z *zipfile.Reader) (folder string, ok bool) {
	for _, name := range z.Names {
		if folder, file := path.Split(name); file == "entities.msgpack" {
			return folder, true
		}
	}
	return "", false
}

func (w *world) openArrow(z *zipfile.Reader, folder string) error {
	for _, name := range z.Names {
		if err := w.addMember(z, folder, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// addMember adds a member of an Arrow ZIP, if it is a table or a resource.
func (w *world) addMember(z *zipfile.Reader, folder, name string) error {
	resource, isResource := between(name, folder+"resources/", ".msgpack")
	_, isTable := between(name, folder+"archetypes/", ".parquet")
	if !isTable && !isResource {
		return nil
	}
	data, err := z.Read(name)
	if err != nil {
		return err
	}
	if isResource {
		return w.addPackedResource(resource, data)
	}
	return w.addTable(&table{name: name, format: formatParquet, data: data})
}

func between(s, prefix, suffix string) (string, bool) {
	s, starts := strings.CutPrefix(s, prefix)
	s, ends := strings.CutSuffix(s, suffix)
	return s, starts && ends
}

func (p *pass) readParquet(t *table) error {
	file, err := parquet.Open(t.data, p.Env.Limits, p.unpacked)
	if err != nil || file.Rows == 0 {
		return err
	}
	names := make([]string, len(file.Columns))
	for i, n := range file.Columns {
		names[i] = n.Name
	}
	h, err := newHeader(names, t.components, true)
	if err != nil {
		return err
	}
	values := make([]token.Node, len(names))
	for row := range file.Rows {
		for i, n := range file.Columns {
			values[i], err = p.parquetValue(n)
			if file.Err() != nil {
				return file.Err()
			}
			if err != nil {
				return fmt.Errorf("row %d: %s: %w", row+1, n.Name, err)
			}
		}
		if err := p.visit(t, &values[h.id], h.cells(values)); err != nil {
			return fmt.Errorf("row %d: %w", row+1, err)
		}
	}
	return file.End()
}

func (p *pass) parquetValue(n *parquet.Node) (token.Node, error) {
	if n.Null() {
		return token.Node{Kind: token.Null}, nil
	}
	switch n.Kind {
	case parquet.Bool:
		return token.Node{Kind: token.Bool, Bool: n.Bits() != 0}, nil
	case parquet.Int, parquet.Uint, parquet.Float, parquet.Decimal:
		return token.Node{Kind: token.Number, Number: n.Number()}, nil
	case parquet.Bytes:
		v := token.Node{Kind: token.Binary, Text: string(n.Bytes())}
		if n.Text {
			v.Kind = token.String
		}
		return v, p.work.Take(int64(len(v.Text)))
	case parquet.Group:
		return p.parquetGroup(n)
	case parquet.List:
		return p.parquetList(n)
	default:
		return token.Node{}, fault.Unsupported("its type, %s, is not supported", n)
	}
}

func (p *pass) parquetGroup(n *parquet.Node) (token.Node, error) {
	object := token.Node{Kind: token.Object}
	for _, child := range n.Children {
		member, err := p.parquetValue(child)
		if err != nil {
			return object, err
		}
		member.Key = child.Name
		if err := p.trees.Append(&object, member); err != nil {
			return object, err
		}
	}
	return object, checkKeys(object.Elems)
}

func (p *pass) parquetList(n *parquet.Node) (token.Node, error) {
	list := token.Node{Kind: token.Array}
	for n.More(len(list.Elems)) {
		elem, err := p.parquetValue(n.Children[0])
		if err != nil {
			return list, err
		}
		if err := p.trees.Append(&list, elem); err != nil {
			return list, err
		}
	}
	if !n.Map || slices.ContainsFunc(list.Elems, hasNoName) {
		return list, nil
	}
	// serde makes an object of such a map in JSON.
	list.Kind = token.Object
	for i, pair := range list.Elems {
		key, member := pair.Elems[0], pair.Elems[1]
		member.Key = key.Text
		if key.Kind == token.Number {
			member.Key = key.Number.String()
		}
		list.Elems[i] = member
	}
	return list, checkKeys(list.Elems)
}

// hasNoName reports whether an entry of a map could not be the member of an object.
func hasNoName(pair token.Node) bool {
	return len(pair.Elems) != 2 || pair.Elems[0].Kind != token.String && pair.Elems[0].Kind != token.Number
}

func checkKeys(members []token.Node) error {
	seen := map[string]bool{}
	for i := range members {
		if seen[members[i].Key] {
			return fault.Corrupt("the key %s occurs twice", token.Quote(members[i].Key))
		}
		seen[members[i].Key] = true
	}
	return nil
}
