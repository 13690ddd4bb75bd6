package infer

import (
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// deepest keeps a type within what [archive.ParseType] reads, though each level may take three.
const deepest = 64

// Expr returns the expression of a type that holds every value that was added. If they were all null, it is a tag.
func (s *Shape) Expr(memory *overhead.Budget) (string, error) {
	if s.seen&^null == 0 {
		s.t = &archive.Type{Kind: archive.Struct}
	} else if err := s.resolve(0, memory); err != nil {
		return "", err
	}
	return s.t.String(), nil
}

// resolve sets the fields that Append needs.
func (s *Shape) resolve(depth int, memory *overhead.Budget) error {
	if depth > deepest {
		return fault.New(fault.ErrLimit, "its values nest more than %d deep, which is too deep to find a type for", deepest)
	}
	if err := memory.Err(); err != nil {
		return err
	}
	s.variants = variantsOf(s.seen)
	var fields []archive.Field
	for _, v := range s.variants {
		t, err := s.variant(v, depth, memory)
		if err != nil {
			return err
		}
		name := t.Kind.String()
		if v == binary {
			name = "bytes"
		}
		fields = append(fields, archive.Field{Name: name, Type: t})
	}
	switch {
	case len(fields) == 0:
		s.t = &archive.Type{Kind: archive.Pointer, Elem: &archive.Type{Kind: archive.Struct}}
	case len(fields) > 1:
		s.t = &archive.Type{Kind: archive.Union, Fields: fields}
	case s.seen&null != 0 && !encoded.Nullable(fields[0].Type):
		s.t = &archive.Type{Kind: archive.Pointer, Elem: fields[0].Type}
	default:
		s.t = fields[0].Type
	}
	return nil
}

// variantsOf divides what was seen into sets that each have one type.
func variantsOf(seen sort) []sort {
	numbers := []sort{whole | floats}
	if mixed := seen&(negative|huge) == negative|huge; seen&inexact != 0 && mixed {
		numbers = []sort{small | negative, huge, floats}
	} else if seen&inexact != 0 {
		numbers = []sort{whole, floats}
	}
	variants := slices.Concat([]sort{boolean}, numbers, []sort{text, binary, list, object})
	for i := range variants {
		variants[i] &= seen
	}
	return slices.DeleteFunc(variants, func(v sort) bool { return v == 0 })
}

func (s *Shape) variant(v sort, depth int, memory *overhead.Budget) (*archive.Type, error) {
	kind := archive.Float64
	switch {
	case v == object:
		return s.object(depth, memory)
	case v == list:
		err := s.element(memory).resolve(depth+1, memory)
		return &archive.Type{Kind: archive.Slice, Elem: s.elem.t}, err
	case v == binary:
		return &archive.Type{Kind: archive.Slice, Elem: &archive.Type{Kind: archive.Uint8}}, nil
	case v == boolean:
		kind = archive.Bool
	case v == text:
		kind = archive.String
	case v == single:
		kind = archive.Float32
	case v&^(small|negative) == 0:
		kind = archive.Int64
	case v&^(small|huge) == 0:
		kind = archive.Uint64
	}
	return &archive.Type{Kind: kind}, nil
}

// keysAreData tells a map from a struct: its keys are numbers, cannot be names, or vary widely.
func (s *Shape) keysAreData() bool {
	present := 0
	for _, key := range s.keys {
		if key == "" || token.LooksNumeric(key) || !utf8.ValidString(key) {
			return true
		}
		present += s.members[key].count
	}
	n := len(s.keys)
	return n > 256 || n > 16 && present < n*s.objects/4
}

func (s *Shape) object(depth int, memory *overhead.Budget) (*archive.Type, error) {
	if s.keysAreData() {
		s.entries = &Shape{}
		for _, key := range s.keys {
			s.entries.merge(s.members[key], memory)
		}
		err := s.entries.resolve(depth+1, memory)
		return &archive.Type{Kind: archive.Map, Key: &archive.Type{Kind: archive.String}, Elem: s.entries.t}, err
	}
	t := &archive.Type{Kind: archive.Struct}
	for _, key := range s.keys {
		m := s.members[key]
		if m.count < s.objects {
			m.seen |= null
		}
		if err := m.resolve(depth+1, memory); err != nil {
			return nil, err
		}
		t.Fields = append(t.Fields, archive.Field{Name: key, Type: m.t})
	}
	return t, nil
}

// Append encodes a value that was added, as a row of the type that Expr returned.
func (s *Shape) Append(dst []byte, n *token.Node) []byte {
	if n == nil || n.Kind == token.Null {
		if s.t.Kind == archive.Struct {
			return dst
		}
		return append(dst, 0)
	}
	t := s.t
	switch t.Kind {
	case archive.Pointer:
		dst = append(dst, 1)
		t = t.Elem
	case archive.Union:
		kind := keptAs(n)
		i := slices.IndexFunc(s.variants, func(v sort) bool { return v&kind != 0 })
		dst = wire.AppendInt(dst, i+1)
		t = t.Fields[i].Type
	default:
	}
	switch t.Kind {
	case archive.Struct:
		for i, key := range s.keys {
			if i < len(n.Elems) && n.Elems[i].Key == key {
				dst = s.members[key].Append(dst, &n.Elems[i])
			} else {
				dst = s.members[key].Append(dst, n.Get(key))
			}
		}
		return dst
	case archive.Slice, archive.Map:
		return s.appendElements(dst, n, t)
	default:
		return appendScalar(dst, n, t.Kind)
	}
}

func (s *Shape) appendElements(dst []byte, n *token.Node, t *archive.Type) []byte {
	if n.Kind == token.Binary {
		return append(wire.AppendLen(dst, len(n.Text), 1), n.Text...)
	}
	if t.Kind == archive.Slice {
		size := 1
		if takesNoBytes(t.Elem) {
			size = 0
		}
		dst = wire.AppendLen(dst, len(n.Elems), size)
		for i := range n.Elems {
			dst = s.elem.Append(dst, &n.Elems[i])
		}
		return dst
	}
	var sorter wire.Sorter
	dst = wire.AppendLen(dst, len(n.Elems), 1)
	for i := range n.Elems {
		sorter.Mark(dst)
		dst = s.entries.Append(wire.AppendText(dst, n.Elems[i].Key), &n.Elems[i])
	}
	sorter.Sort(dst, 0)
	return dst
}

// takesNoBytes is Size() == 0 for a type that was built by hand.
func takesNoBytes(t *archive.Type) bool {
	return t.Kind == archive.Struct && !slices.ContainsFunc(t.Fields, func(f archive.Field) bool { return !takesNoBytes(f.Type) })
}

// appendScalar meets no error, since the kind was chosen to hold the value.
func appendScalar(dst []byte, n *token.Node, kind archive.Kind) []byte {
	var bits uint64
	switch kind {
	case archive.Bool:
		return wire.AppendBool(dst, n.Bool)
	case archive.String:
		if n.Kind == token.Number {
			return wire.AppendText(dst, n.Number.Text)
		}
		return wire.AppendText(dst, n.Text)
	case archive.Float32:
		return wire.AppendUint(dst, n.Number.Bits, 4)
	case archive.Float64:
		bits, _ = n.Number.Float(8)
	default:
		bits, _ = n.Number.Int(8, kind.Signed())
	}
	return wire.AppendUint(dst, bits, 8)
}
