package parquetcodec

import (
	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
)

func (format) WriteTable(v *tabular.View) ([]byte, error) {
	columns := make([]*parquet.Node, len(v.Names))
	for i, name := range v.Names {
		columns[i] = shapeOf(name, v.Types[i])
	}
	columns[0].Optional = false
	file := parquet.NewWriter(columns)
	file.Pause = v.Env.Pause
	w := &writer{json: jsonvalue.Encoder{Prefabs: v.Prefabs}}
	for row := range v.Rows() {
		for i, n := range columns {
			w.r.Data = row[i]
			if n.JSON {
				w.text = w.json.Append(w.text[:0], v.Types[i], row[i])
				n.PutBytes(0, w.text)
			} else {
				w.value(n, v.Types[i], 0)
			}
		}
		file.EndRow()
	}
	return file.Close()
}

// A writer spreads one cell over the leaves of its column.
type writer struct {
	r    wire.Reader
	json jsonvalue.Encoder
	text []byte
}

func (w *writer) value(n *parquet.Node, t *archive.Type, rep uint8) {
	switch {
	case t.Size() == 0:
		n.PutBits(rep, 1)
	case t.Kind == archive.Bool || encoded.IsNumber(t):
		n.PutBits(rep, encoded.Bits(&w.r, t))
	case t.Kind == archive.String:
		n.PutBytes(rep, w.r.Bytes())
	case t.Kind == archive.Entity || t.Kind == archive.Prefab:
		w.reference(n, t, rep)
	case encoded.IsComplex(t):
		w.value(n.Children[0], encoded.Part(t), rep)
		w.value(n.Children[1], encoded.Part(t), rep)
	case t.Kind == archive.Struct:
		for i, f := range t.Fields {
			w.value(n.Children[i], f.Type, rep)
		}
	case t.Kind == archive.Union:
		w.union(n, t, rep)
	default:
		w.container(n, t, rep)
	}
}

func (w *writer) reference(n *parquet.Node, t *archive.Type, rep uint8) {
	switch ref := w.r.Uint(t.Size()); {
	case ref == 0:
		n.PutNull(rep)
	case t.Kind == archive.Entity:
		n.PutBits(rep, ref)
	default:
		w.text = append(w.text[:0], w.json.Prefabs[ref-1]...)
		n.PutBytes(rep, w.text)
	}
}

// present writes to a node that [shaper.optional] made.
func (w *writer) present(n *parquet.Node, t *archive.Type, rep uint8) {
	if encoded.Nullable(t) {
		n = n.Children[0]
	}
	w.value(n, t, rep)
}

func (w *writer) union(n *parquet.Node, t *archive.Type, rep uint8) {
	variant := w.r.Int(len(t.Fields)) - 1
	if variant < 0 {
		n.PutNull(rep)
		return
	}
	for i, child := range n.Children {
		if i == variant {
			w.present(child, t.Fields[i].Type, rep)
		} else {
			child.PutNull(rep)
		}
	}
}

func (w *writer) container(n *parquet.Node, t *archive.Type, rep uint8) {
	switch count := encoded.Len(&w.r, t); {
	case count < 0:
		n.PutNull(rep)
	case t.Kind == archive.Pointer:
		w.present(n, t.Elem, rep)
	case encoded.IsBytes(t):
		n.PutBytes(rep, w.r.Take(count))
	case count == 0:
		n.PutEmpty(rep)
	default:
		elem := n.Children[0]
		for range count {
			if t.Kind == archive.Map {
				w.value(elem.Children[0], t.Key, rep)
				w.value(elem.Children[1], t.Elem, rep)
			} else {
				w.value(elem, t.Elem, rep)
			}
			rep = n.Again()
		}
	}
}
