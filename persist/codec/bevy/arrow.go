package bevy

import (
	"fmt"
	"path"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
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
		resource, isResource := between(name, folder+"resources/", ".msgpack")
		if _, isTable := between(name, folder+"archetypes/", ".parquet"); !isTable && !isResource {
			continue
		}
		data, err := z.Read(name)
		if err == nil && isResource {
			r := msgpackvalue.NewReader(data, w.env)
			w.resources = append(w.resources, cell{resource, w.tree(r)})
			err = r.End()
		} else if err == nil {
			w.tables = append(w.tables, &table{name: name, format: "parquet", data: data})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func between(s, prefix, suffix string) (string, bool) {
	s, starts := strings.CutPrefix(s, prefix)
	s, ends := strings.CutSuffix(s, suffix)
	return s, starts && ends
}

func (p *pass) readParquet(t *table) error {
	file, err := parquet.Open(t.data, p.env.Limits, p.unpacked)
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
	values, held := make([]token.Node, len(names)), p.held
	for row := range file.Rows {
		p.held = held
		for i, n := range file.Columns {
			if values[i], err = p.parquetValue(n); file.Err() != nil {
				return file.Err()
			} else if err != nil {
				return fmt.Errorf("row %d: %s: %w", row+1, n.Name, err)
			}
		}
		if err := p.visit(t, &values[h.id], h.cells(values)); err != nil {
			return fmt.Errorf("row %d: %w", row+1, err)
		}
	}
	p.held = held
	return file.End()
}

func (p *pass) parquetValue(n *parquet.Node) (v token.Node, err error) {
	if err := p.hold(); err != nil || n.Null() {
		return token.Node{Kind: token.Null}, err
	}
	switch n.Kind {
	case parquet.Bool:
		v.Kind, v.Bool = token.Bool, n.Bits() != 0
	case parquet.Int, parquet.Uint, parquet.Float:
		v.Kind, v.Number = token.Number, n.Number()
	case parquet.Bytes:
		if v.Kind, v.Text = token.Binary, string(n.Bytes()); n.Text {
			v.Kind = token.String
		}
		err = p.work.Take(int64(len(v.Text)))
	case parquet.Group:
		v.Kind, v.Elems = token.Object, make([]token.Node, len(n.Children))
		for i := 0; i < len(n.Children) && err == nil; i++ {
			v.Elems[i], err = p.parquetValue(n.Children[i])
			v.Elems[i].Key = n.Children[i].Name
		}
	case parquet.List:
		for v.Kind = token.Array; err == nil && n.More(len(v.Elems)); {
			var elem token.Node
			elem, err = p.parquetValue(n.Children[0])
			v.Elems = append(v.Elems, elem)
		}
		if n.Map && err == nil {
			v = asObject(v)
		}
	default:
		err = fault.Corrupt("its type, %s, is not supported", n)
	}
	if v.Kind == token.Object && err == nil {
		err = checkKeys(v.Elems)
	}
	return v, err
}

// asObject makes the pairs of a map what serde makes of them in JSON, if their keys allow.
func asObject(pairs token.Node) token.Node {
	object := token.Node{Kind: token.Object}
	for _, pair := range pairs.Elems {
		if len(pair.Elems) != 2 {
			return pairs
		}
		switch key, member := pair.Elems[0], pair.Elems[1]; key.Kind {
		case token.String:
			member.Key = key.Text
			object.Elems = append(object.Elems, member)
		case token.Number:
			member.Key = key.Number.String()
			object.Elems = append(object.Elems, member)
		default:
			return pairs
		}
	}
	return object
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
