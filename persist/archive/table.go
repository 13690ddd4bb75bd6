package archive

import (
	"cmp"
	"slices"
	"strings"
)

// A Table is a list of rows, each with an ID and a value in every column.
type Table struct {
	_ struct{} // so that fields can be added

	Role    Role
	IDs     []ID
	Columns []Column // sorted by name; any number for Component, none for Free, otherwise one
}

// Compare orders tables by their keys: the role, then the names of the columns.
func (t *Table) Compare(u *Table) int {
	if t.Role != u.Role {
		return cmp.Compare(t.Role, u.Role)
	}
	return slices.CompareFunc(t.Columns, u.Columns, compareColumns)
}

func compareColumns(a, b Column) int { return strings.Compare(a.Schema.Name, b.Schema.Name) }

// String describes the table's key, for messages.
func (t *Table) String() string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Schema.Name
	}
	return t.Role.String() + " table [" + strings.Join(names, ", ") + "]"
}

// Size returns the number of bytes in the table's IDs and rows.
func (t *Table) Size() int {
	n := 8 * len(t.IDs)
	for _, c := range t.Columns {
		n += len(c.Data)
	}
	return n
}

// Clone returns a copy that shares only the schemas.
func (t *Table) Clone() *Table {
	u := &Table{Role: t.Role, IDs: slices.Clone(t.IDs), Columns: slices.Clone(t.Columns)}
	for i, c := range t.Columns {
		u.Columns[i].Data = slices.Clone(c.Data)
		u.Columns[i].Ends = slices.Clone(c.Ends)
	}
	return u
}

// A Column holds the encoded values of one schema, end to end.
type Column struct {
	_ struct{} // so that fields can be added

	Schema *Schema
	Data   []byte
	Ends   []uint32 // where each row ends in Data; unused when the type has a fixed size
}

// Row returns the bytes of row i, without copying them.
func (c *Column) Row(i int) []byte { return c.Rows(i, i+1) }

// Rows returns the bytes of the rows from i up to, but without, j.
func (c *Column) Rows(i, j int) []byte {
	from, to := c.offset(i), c.offset(j)
	return c.Data[from:to:to]
}

func (c *Column) offset(i int) int {
	if size := c.Schema.Type.size; size >= 0 {
		return i * size
	}
	if i == 0 {
		return 0
	}
	return int(c.Ends[i-1])
}

// Append adds a row.
func (c *Column) Append(row []byte) {
	c.Data = append(c.Data, row...)
	c.EndRow()
}

// EndRow makes a row of what was appended to Data since the last one.
func (c *Column) EndRow() {
	if c.Schema.Type.size < 0 {
		c.Ends = append(c.Ends, uint32(len(c.Data)))
	}
}
