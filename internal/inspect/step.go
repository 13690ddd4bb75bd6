package inspect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

type stepKind uint8

const (
	stepSkip    stepKind = iota // n bytes: any run of fields and elements at fixed offsets
	stepField                   // field n, after one of variable size
	stepVariant                 // variant n, if the union holds it
	stepTarget                  // of a pointer that is not nil
	stepElement                 // element or entry n
	stepKey                     // the entry with a key
	stepAny                     // every element or entry
)

// A step moves from the start of a value to the start of one inside it.
type step struct {
	kind stepKind
	in   *archive.Type
	n    int
	key  []byte
}

// follow calls test with the rest of the row from each value that the steps reach, until it holds.
func follow(steps []step, data []byte, test func([]byte) bool) bool {
	for i := range steps {
		s := &steps[i]
		if s.kind == stepSkip {
			data = data[s.n:]
			continue
		}
		r := wire.Reader{Data: data}
		if s.kind == stepAny {
			return s.each(&r, steps[i+1:], test)
		}
		if !s.take(&r) {
			return false
		}
		data = r.Data
	}
	return test(data)
}

func (s *step) each(r *wire.Reader, rest []step, test func([]byte) bool) bool {
	for n := encoded.Len(r, s.in); n > 0; n-- {
		if s.in.Key != nil {
			encoded.Skip(r, s.in.Key)
		}
		if follow(rest, r.Data, test) {
			return true
		}
		encoded.Skip(r, s.in.Elem)
	}
	return false
}

func (s *step) take(r *wire.Reader) bool {
	switch s.kind {
	case stepField:
		for _, f := range s.in.Fields[:s.n] {
			encoded.Skip(r, f.Type)
		}
		return true
	case stepVariant:
		return r.Uvarint() == uint64(s.n)+1
	case stepTarget:
		return r.Bool()
	default:
		for i := range encoded.Len(r, s.in) {
			var key []byte
			if s.in.Key != nil {
				key = encoded.Skip(r, s.in.Key)
			}
			if s.kind == stepElement && i == s.n || s.kind == stepKey && bytes.Equal(key, s.key) {
				return true
			}
			encoded.Skip(r, s.in.Elem)
		}
		return false
	}
}

// reader returns a function that applies test to what the path reaches in a row, until it holds.
// The function is for one goroutine.
func (p *Path) reader(test func(data []byte) bool) func(row []byte) bool {
	if t := p.counted; t != nil {
		inner, buf := test, make([]byte, 0, 8)
		test = func(data []byte) bool { return inner(wire.AppendUint(buf, uint64(lengthOf(t, data)), 8)) }
	}
	switch steps := p.steps; {
	case len(steps) == 0:
		return test
	case len(steps) == 1 && steps[0].kind == stepSkip:
		offset := steps[0].n
		return func(row []byte) bool { return test(row[offset:]) }
	default:
		return func(row []byte) bool { return follow(steps, row, test) }
	}
}

func lengthOf(t *archive.Type, data []byte) int {
	if t.Kind == archive.String {
		return len(textOf(data))
	}
	return max(encoded.Len(&wire.Reader{Data: data}, t), 0)
}

// Get returns the value at the path for an ID, as [World.Cell] takes it. Of many, it is the first.
func (p *Path) Get(id archive.ID) (Node, bool) {
	row, ok := p.w.Cell(id, p.Schema)
	if !ok {
		return Node{}, false
	}
	return p.first(row)
}

func (p *Path) first(row []byte) (Node, bool) {
	n := Node{Name: p.text, Path: p.text, Type: p.Type}
	found := p.reader(func(data []byte) bool {
		n.Data = encoded.Skip(&wire.Reader{Data: data}, p.Type)
		return true
	})(row)
	return n, found
}

// Text returns [World.Text] of the value at the path. Many values are shown as a list.
func (p *Path) Text(id archive.ID, limit int) (string, bool) {
	row, ok := p.w.Cell(id, p.Schema)
	if !ok {
		return "", false
	}
	return p.textIn(row, limit)
}

// AppendText is [Path.Text] for long tables: it allocates nothing for a plain field.
func (p *Path) AppendText(dst []byte, id archive.ID, limit int) ([]byte, bool) {
	row, ok := p.w.Cell(id, p.Schema)
	short := encoded.IsScalar(p.Type) && p.Type.Kind != archive.String && p.Type.Kind != archive.Prefab
	atFixedOffset := p.counted == nil && len(p.steps) == 1 && p.steps[0].kind == stepSkip
	if ok && short && atFixedOffset {
		out := printer{w: p.w, buf: dst}
		out.scalar(p.Type, row[p.steps[0].n:])
		return out.buf, true
	}
	var text string
	if ok {
		text, ok = p.textIn(row, limit)
	}
	return append(dst, text...), ok
}

// Many reports whether the path passes through [*].
func (p *Path) Many() bool { return p.many }

// All returns every value at the path for an ID.
func (p *Path) All(id archive.ID) []Node {
	var nodes []Node
	if row, ok := p.w.Cell(id, p.Schema); ok {
		p.reader(func(data []byte) bool {
			nodes = append(nodes, Node{p.text, p.text, p.Type, slices.Clone(encoded.Skip(&wire.Reader{Data: data}, p.Type))})
			return false
		})(row)
	}
	return nodes
}

func (p *Path) textIn(row []byte, limit int) (string, bool) {
	if !p.many {
		n, ok := p.first(row)
		if !ok {
			return "", false
		}
		return p.w.Text(n, limit), true
	}
	var texts []string
	p.reader(func(data []byte) bool {
		texts = append(texts, p.w.Literal(Node{Type: p.Type, Data: data}, limit))
		return limit > 0 && len(texts) > limit
	})(row)
	return clip([]byte("["+strings.Join(texts, ", ")+"]"), limit), true
}
