package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Source is what a manifest says of one table.
type Source struct {
	// Locate, which is called only for a message, names the table's file or says where it is embedded.
	// For CSV that is embedded line for line, it gives no name but the number of lines above.
	Locate   func() (name string, lines int)
	Role     archive.Role
	Decimal  byte   // of CSV: '.', ',' or 0
	Encoding string // of CSV that is not Unicode
}

// A Sink takes one table: first each [Sink.Column], then [Sink.Begin], then each [Sink.Row].
type Sink struct {
	*Loader
	Source
	// Place describes a position in the file. A format sets it before anything else.
	Place func(at int) string

	id         *Cell
	components []*component
	bySchema   map[*archive.Schema]*component
	cells      []entities.Cell
	row        []byte
	rows       int
	filled     int64 // bytes in the cells of the current row
}

type component struct {
	schema *archive.Schema
	leaves []*Cell
	at     int
}

// A State says what a [Cell] holds.
type State uint8

// The states. A row lacks a component if some of its cells are Blank and none is Filled.
const (
	Blank  State = iota
	Null         // Value is the type's null, or what stands for it; in the id column, a request for an unused id
	Filled       // Value is the encoded value
)

// A Cell is where a format puts the value of one column, for each row in turn.
type Cell struct {
	Name  string
	Type  *archive.Type
	State State
	Value []byte
	At    int

	tag bool
}

// SetNull records a null, in a format that has no blanks.
func (c *Cell) SetNull() {
	c.State = Blank
	if encoded.Nullable(c.Type) {
		c.SetNullAs(encoded.AppendZero(c.Value[:0], c.Type))
	}
}

// SetNullAs records a null that stands for the given value, unless the row lacks the component.
func (c *Cell) SetNullAs(value []byte) {
	c.State = Null
	c.Value = value
}

// Fill gives a cell its value. It fails as soon as the cells of one row exceed the limit together.
func (s *Sink) Fill(c *Cell, value []byte) error {
	c.State = Filled
	c.Value = value
	if c == s.id || c.tag {
		return nil
	}
	s.filled += int64(len(value))
	return s.Size.Check(s.filled)
}

// Fail returns err at a position.
func (s *Sink) Fail(at int, err error) error { return fmt.Errorf("%s: %w", s.Place(at), err) }

// FailCell returns err at a cell.
func (s *Sink) FailCell(c *Cell, err error) error {
	return fmt.Errorf("%s: %s: %w", s.Place(c.At), c.Name, err)
}

// Column returns the cell of the column with the given name, or nil if that is a note.
func (s *Sink) Column(name string, at int) (*Cell, error) {
	if err := s.Memory.Take(columnCost); err != nil {
		return nil, s.Fail(at, err)
	}
	name = strings.TrimSpace(name)
	if isNote(name) {
		return nil, nil
	}
	cell := &Cell{Name: name, Type: idType(s.Role), At: at}
	slot := &s.id
	if !isID(name) {
		c, i, err := s.component(name, at)
		if err != nil {
			return nil, s.Fail(at, err)
		}
		leaf := s.catalog.layout(c.schema).leaves[i]
		cell.Type = leaf.typ
		cell.tag = leaf.tag
		slot = &c.leaves[i]
	}
	if *slot != nil {
		return nil, s.Fail(at, fault.Corrupt("the column %s occurs twice; remove one", token.Quote(name)))
	}
	*slot = cell
	return cell, nil
}

// component returns the component that a column belongs to, and which of its leaves the column is.
func (s *Sink) component(column string, at int) (c *component, leaf int, err error) {
	m, err := s.catalog.find(column)
	if err != nil {
		return nil, 0, err
	}
	// A component table may also have the columns of sparse components and relations.
	role := m.schema.Role
	if role != s.Role && (s.Role != archive.Component || !role.OnEntities()) {
		return nil, 0, fault.Corrupt("%s is a %s and this is a %s table; move it to a table with role = %q", m.schema.Name, role, s.Role, role)
	}
	c = s.bySchema[m.schema]
	if c == nil {
		leaves := len(s.catalog.layout(m.schema).leaves)
		s.Memory.Charge(columnCost + 8*leaves)
		c = &component{schema: m.schema, leaves: make([]*Cell, leaves), at: at}
		s.bySchema[m.schema] = c
		s.components = append(s.components, c)
	}
	return c, m.leaf, s.Memory.Err()
}

// Begin checks that the columns are complete.
func (s *Sink) Begin() error {
	if s.id == nil {
		return fault.Corrupt("it has no column %q", ID)
	}
	for _, c := range s.components {
		if i := slices.Index(c.leaves, nil); i >= 0 {
			return s.Fail(c.at, fault.Corrupt("the column %q is missing; add it, or remove every column of %s", s.catalog.name(c.schema, i), c.schema.Name))
		}
		s.used[c.schema] = true
	}
	return nil
}

// Row adds what the cells hold.
func (s *Sink) Row() error {
	s.rows++
	if s.rows%256 == 0 {
		s.Env.Yield()
	}
	s.cells = s.cells[:0]
	s.row = s.row[:0]
	s.filled = 0
	for _, c := range s.components {
		if !c.present() {
			continue
		}
		from := len(s.row)
		for _, cell := range c.leaves {
			switch {
			case cell.tag:
			case cell.State != Blank:
				s.row = append(s.row, cell.Value...)
			case encoded.Nullable(cell.Type) || cell.Type.Kind == archive.String:
				s.row = wire.AppendUint(s.row, 0, cell.Type.MinSize())
			default:
				return s.FailCell(cell, fault.Corrupt("it is empty; give it a value, or empty every cell of %s in this row", c.schema.Name))
			}
		}
		s.cells = append(s.cells, entities.Cell{Schema: c.schema, Row: s.row[from:]})
	}
	if err := s.Size.Take(int64(8 + len(s.row))); err != nil {
		return s.Fail(s.id.At, err)
	}
	if err := s.add(); err != nil {
		return s.FailCell(s.id, err)
	}
	if err := s.Memory.Err(); err != nil {
		return s.Fail(s.id.At, err)
	}
	return nil
}

func (c *component) present() bool {
	blank := false
	for _, cell := range c.leaves {
		if cell.State == Filled {
			return !cell.tag || cell.Value[0] == 1
		}
		blank = blank || cell.State == Blank
	}
	return !blank
}
