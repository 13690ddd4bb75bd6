package inspect

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Node is a row or a part of one. It stays encoded, so a huge value costs only what is looked at.
type Node struct {
	Name string // within its parent: a field, a variant, an index or a key
	Path string // as [World.Path] reads it
	Type *archive.Type
	Data []byte // the archive's own bytes
}

// Root returns the whole value that [World.Cell] finds.
func (w *World) Root(id archive.ID, s *archive.Schema) (Node, bool) {
	row, ok := w.Cell(id, s)
	return w.root(s, row), ok
}

func (w *World) root(s *archive.Schema, row []byte) Node {
	return Node{Name: w.Name(s), Path: w.Name(s), Type: s.Type, Data: row}
}

// Children yields the fields, elements or entries of a value, or the variant of a union. Those of a
// pointer are those of its target.
func (w *World) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		n := n.Target()
		for p := range parts(n.Type, n.Data) {
			if !yield(w.child(n, p)) {
				return
			}
		}
	}
}

// Target follows pointers that are not nil.
func (n Node) Target() Node {
	for n.Type.Kind == archive.Pointer && n.Data[0] != 0 {
		n.Type = n.Type.Elem
		n.Data = n.Data[1:]
	}
	return n
}

// A part is a value directly inside another.
type part struct {
	position int // of the field, variant, element or entry
	key      []byte
	again    bool // the entry before has the same key, as two pointers to equal values do
	t        *archive.Type
	data     []byte
}

// parts yields what is in a struct, union, array, slice or map, and nothing for other kinds.
func parts(t *archive.Type, data []byte) iter.Seq[part] {
	return func(yield func(part) bool) {
		if IsLeaf(t) || t.Kind == archive.Pointer {
			return
		}
		r := wire.Reader{Data: data}
		var p part
		for inner := encoded.Enter(&r, t); inner.Next(); {
			value := encoded.Skip(&r, inner.Type)
			if inner.IsKey {
				p.again = inner.Index > 0 && bytes.Equal(value, p.key)
				p.key = value
				continue
			}
			p.position = inner.Index
			p.t = inner.Type
			p.data = value
			if !yield(p) {
				return
			}
		}
	}
}

func (w *World) child(parent Node, p part) Node {
	n := Node{Type: p.t, Data: p.data}
	t := parent.Type
	switch t.Kind {
	case archive.Struct, archive.Union:
		n.Name = t.Fields[p.position].Name
		n.Path = parent.Path + "." + fieldName(t, p.position)
	case archive.Map:
		n.Name = w.Text(Node{Type: t.Key, Data: p.key}, 0)
		key := n.Name
		if !writableKey(t.Key) || p.again {
			key = "#" + strconv.Itoa(p.position)
		} else if t.Key.Kind == archive.String || !syntax.IsWord(key) {
			key = strconv.Quote(key)
		}
		n.Path = parent.Path + "[" + key + "]"
	default:
		n.Name = strconv.Itoa(p.position)
		n.Path = parent.Path + "[" + n.Name + "]"
	}
	return n
}

// writableKey reports whether the text of a map's key identifies it. Other entries go by position.
func writableKey(t *archive.Type) bool { return encoded.IsScalar(t) && !encoded.IsFloat(t) }

// IsLeaf reports whether values of a type hold no others.
func IsLeaf(t *archive.Type) bool { return encoded.IsScalar(t) || encoded.IsComplex(t) }

// IsList reports whether a type is an array, a slice or a map.
func IsList(t *archive.Type) bool {
	return t.Kind == archive.Array || t.Kind == archive.Slice || t.Kind == archive.Map
}

// nilable reports whether t can be nil in Go. Its first byte is then zero.
func nilable(t *archive.Type) bool { return encoded.Nullable(t) && !encoded.IsScalar(t) }

// A seeker looks through values for leaves of certain kinds, without allocating.
type seeker struct {
	kinds []archive.Kind
	test  func(t *archive.Type, data []byte) bool
}

func (s *seeker) within(t *archive.Type) bool {
	for _, k := range s.kinds {
		if t.Holds(k) {
			return true
		}
	}
	return false
}

// finds reports whether the test holds of any leaf, the keys of maps included. data may run on past
// the value.
func (s *seeker) finds(t *archive.Type, data []byte) bool {
	return s.seek(&wire.Reader{Data: data}, t)
}

func (s *seeker) seek(r *wire.Reader, t *archive.Type) bool {
	if !s.within(t) {
		encoded.Skip(r, t)
		return false
	}
	if IsLeaf(t) {
		return s.test(t, encoded.Skip(r, t))
	}
	for p := encoded.Enter(r, t); p.Next(); {
		if s.seek(r, p.Type) {
			return true
		}
	}
	return false
}

// leaves yields each leaf that the seeker finds in n, until yield returns false. One in the key of a
// map has the path of its entry.
func (w *World) leaves(s *seeker, n Node, yield func(Node) bool) bool {
	n = n.Target()
	if IsLeaf(n.Type) {
		return yield(n)
	}
	for p := range parts(n.Type, n.Data) {
		if n.Type.Key != nil && s.finds(n.Type.Key, p.key) {
			key := w.child(n, p)
			key.Type = n.Type.Key
			key.Data = p.key
			atEntry := func(leaf Node) bool {
				leaf.Path = key.Path
				return yield(leaf)
			}
			if !w.leaves(s, key, atEntry) {
				return false
			}
		}
		if s.finds(p.t, p.data) && !w.leaves(s, w.child(n, p), yield) {
			return false
		}
	}
	return true
}
