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
	Null         // the null of a type that has one; in the id column, a request for an unused id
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
		c.State = Null
	}
}

// Fail returns err at a position.
func (s *Sink) Fail(at int, err error) error { return fmt.Errorf("%s: %w", s.Place(at), err) }

// FailCell returns err at a cell.
func (s *Sink) FailCell(c *Cell, err error) error {
	return fmt.Errorf("%s: %s: %w", s.Place(c.At), c.Name, err)
}

// Column returns the cell of the column with the given name, or nil if that is a note.
func (s *Sink) Column(name string, at int) (*Cell, error) {
	if name = strings.TrimSpace(name); isNote(name) {
		return nil, nil
	}
	slot, cell := &s.id, &Cell{Name: name, Type: idType(s.Role), At: at}
	if !isID(name) {
		m, err := s.catalog.find(name)
		if err != nil {
			return nil, s.Fail(at, err)
		}
		if role := m.schema.Role; role != s.Role && (s.Role != archive.Component || !role.OnEntities()) {
			return nil, s.Fail(at, fault.Corrupt("%s is a %s and this is a %s table; move it to a table with role = %q", m.schema.Name, role, s.Role, role))
		}
		leaves := s.catalog.layout(m.schema).leaves
		if s.bySchema[m.schema] == nil {
			s.bySchema[m.schema] = &component{m.schema, make([]*Cell, len(leaves)), at}
			s.components = append(s.components, s.bySchema[m.schema])
		}
		slot, cell.Type, cell.tag = &s.bySchema[m.schema].leaves[m.leaf], leaves[m.leaf].typ, leaves[m.leaf].tag
	}
	if *slot != nil {
		return nil, s.Fail(at, fault.Corrupt("the column %s occurs twice; remove one", token.Quote(name)))
	}
	*slot = cell
	return cell, nil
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
	if s.rows++; s.rows%256 == 0 {
		s.Env.Yield()
	}
	s.cells, s.row = s.cells[:0], s.row[:0]
	for _, c := range s.components {
		if !c.present() {
			continue
		}
		from := len(s.row)
		for _, cell := range c.leaves {
			switch {
			case cell.tag:
			case cell.State == Filled:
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
