// Package convert is automatic evolution: it rewrites rows of a saved type as rows of a Go type,
// matching by name, and refuses each value of which something would be lost.
package convert

import (
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Converter rewrites the rows of one saved type.
type Converter struct {
	root  *node
	nodes []*node
	limit int // of the bytes written, which defaults can multiply

	r       wire.Reader
	sorter  wire.Sorter
	refused bool    // a part of the present row was refused
	found   []error // the first refusal at each place, until [Converter.Refusals] takes them
	marks   []int   // where the fields of the structs under way start
}

// A Note is something that was done to saved values.
type Note struct {
	Action Action
	Path   string // within the type, as in .Items[].Count
	Old    string // for Renamed, the saved name of the last part of the path
}

// An Action is a kind of note.
type Action uint8

// The actions.
const (
	Renamed Action = iota
	Defaulted
	Dropped
	Converted
	Unnamed // an enum was read as a bare number
)

// A node rewrites the values at one place in the type.
type node struct {
	from *archive.Type
	to   *govalue.Plan
	path string
	same bool
	zero bool // whatever was saved, the value is zero

	key, elem *node
	parts     []*node // for each saved field or variant; nil if it has no place
	sources   []source
	variants  []int             // for each saved variant, its position now
	members   map[uint64]uint64 // of an enum, the saved values that still have a member
	shifted   bool              // a member has another value now, or none
	filler    []byte            // the default element of an array that has grown

	refusals []error // why no value here can be rewritten
	risks    []error // why some value here might not be rewritten
	failed   bool    // a value here has been refused
	notes    []Note
	used     bool
}

// A source is where a field of a struct comes from.
type source struct {
	saved int // -1 for the default
	fill  []byte
}

// Risks returns every reason why some value of the saved type could be refused.
func (c *Converter) Risks() (risks []error) {
	for _, n := range c.nodes {
		for _, err := range n.risks {
			risks = append(risks, &govalue.FieldError{Path: n.path, Err: err})
		}
	}
	return risks
}

// Notes returns what was done to the rows so far.
func (c *Converter) Notes() (notes []Note) {
	for _, n := range c.nodes {
		if n.used {
			notes = append(notes, n.notes...)
		}
	}
	return notes
}

// ErrRefused means that a row cannot be rewritten, for reasons that [Converter.Refusals] gives or gave.
var ErrRefused = errors.New("the row is refused")

// Append rewrites a valid row. After [ErrRefused] it can go on to other rows, to find more reasons.
func (c *Converter) Append(dst, row []byte) ([]byte, error) {
	c.r = wire.Reader{Data: row}
	c.refused = false
	dst = c.value(dst, c.root)
	if c.r.Err == nil && c.refused {
		return dst, ErrRefused
	}
	return dst, c.r.Err
}

// Refusals returns the reasons, of type [*govalue.FieldError], that were found since it was last called.
// Each place in the type gives its reasons once.
func (c *Converter) Refusals() []error {
	found := c.found
	c.found = nil
	return found
}

// refuse marks the row as refused. The caller goes on, and what it writes is discarded.
func (c *Converter) refuse(n *node, reasons ...error) {
	c.refused = true
	if n.failed {
		return
	}
	n.failed = true
	for _, err := range reasons {
		c.found = append(c.found, &govalue.FieldError{Path: n.path, Err: err})
	}
}

func (c *Converter) value(dst []byte, n *node) []byte {
	if len(dst) > c.limit {
		c.r.Fail(&govalue.FieldError{Path: n.path, Err: archive.Exceeded("Bytes", c.limit)})
	}
	if c.r.Err != nil {
		return dst
	}
	n.used = true
	if n.refusals != nil {
		c.refuse(n, n.refusals...)
	}
	switch {
	case n.same:
		return append(dst, encoded.Skip(&c.r, n.from)...)
	case n.zero, n.refusals != nil && n.parts == nil:
		encoded.Skip(&c.r, n.from)
		return append(dst, make([]byte, n.to.Min)...)
	}
	switch n.from.Kind {
	case archive.Struct:
		return c.fields(dst, n)
	case archive.Array, archive.Slice, archive.Pointer:
		return c.elements(dst, n)
	case archive.Map:
		return c.entries(dst, n)
	case archive.Union:
		return c.variant(dst, n)
	case archive.Complex64, archive.Complex128:
		return c.number(c.number(dst, n), n)
	default:
		return c.number(dst, n)
	}
}

// fields rewrites the saved fields in their own order, then assembles the struct and moves it over them.
func (c *Converter) fields(dst []byte, n *node) []byte {
	first := len(c.marks)
	for i, part := range n.parts {
		c.marks = append(c.marks, len(dst))
		if part == nil {
			encoded.Skip(&c.r, n.from.Fields[i].Type)
		} else {
			dst = c.value(dst, part)
		}
	}
	c.marks = append(c.marks, len(dst))
	marks := c.marks[first:]
	c.marks = c.marks[:first]
	for _, s := range n.sources {
		if s.saved < 0 {
			dst = append(dst, s.fill...)
		} else {
			dst = append(dst, dst[marks[s.saved]:marks[s.saved+1]]...)
		}
	}
	return append(dst[:marks[0]], dst[marks[len(n.parts)]:]...)
}

func (c *Converter) elements(dst []byte, n *node) []byte {
	count := encoded.Len(&c.r, n.from)
	switch n.to.Kind {
	case archive.Pointer:
		dst = wire.AppendBool(dst, count > 0)
	case archive.Slice:
		dst = wire.AppendLen(dst, count, n.to.Elem.Min)
	default:
	}
	for i := 0; i < count && c.r.Err == nil; i++ {
		dst = c.value(dst, n.elem)
	}
	for i := count; n.to.Kind == archive.Array && i < n.to.Go.Len(); i++ {
		dst = append(dst, n.filler...)
	}
	return dst
}

func (c *Converter) entries(dst []byte, n *node) []byte {
	count := encoded.Len(&c.r, n.from)
	handle := c.sorter.Open()
	dst = wire.AppendLen(dst, count, n.to.Key.Min+n.to.Elem.Min)
	for ; count > 0 && c.r.Err == nil; count-- {
		c.sorter.Mark(dst)
		dst = c.value(dst, n.key)
		dst = c.value(dst, n.elem)
	}
	c.sorter.Sort(dst, handle)
	return dst
}

func (c *Converter) variant(dst []byte, n *node) []byte {
	i := c.r.Int(len(n.parts)) - 1
	switch {
	case i < 0:
		return append(dst, 0)
	case n.parts[i] == nil:
		c.refuse(n, noVariant(n, i))
		encoded.Skip(&c.r, n.from.Fields[i].Type)
		return dst
	}
	return c.value(wire.AppendInt(dst, n.variants[i]+1), n.parts[i])
}
