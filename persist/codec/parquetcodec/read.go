package parquetcodec

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
)

type column struct {
	node      *parquet.Node
	cell      *tabular.Cell // nil if the column is not read
	json      bool
	nullIsNaN bool // see [columnsWithNaN]
}

func (format) ReadTable(data []byte, s *tabular.Sink) error {
	// Rows count up from 1, and columns down from -1.
	s.Place = func(at int) string {
		if at < 0 {
			return "column " + strconv.Itoa(-at)
		}
		return "row " + strconv.Itoa(at)
	}
	file, err := parquet.Open(data, s.Env.Limits, s.Unpacked)
	if err != nil {
		return err
	}
	columns, err := bindColumns(file, s)
	if err != nil {
		return err
	}
	r := &reader{sink: s}
	for row := 1; row <= file.Rows; row++ {
		for _, c := range columns {
			r.cell(c, row)
			if file.Err() != nil {
				return file.Err()
			}
			if r.err != nil {
				return s.FailCell(c.cell, r.err)
			}
		}
		if err := s.Row(); err != nil {
			return err
		}
	}
	return file.End()
}

func bindColumns(file *parquet.File, s *tabular.Sink) ([]column, error) {
	withNaN := columnsWithNaN(file)
	columns := make([]column, len(file.Columns))
	for i, n := range file.Columns {
		c := &columns[i]
		*c = column{node: n, nullIsNaN: withNaN[n.Name]}
		if isPandasIndex(n.Name) {
			continue
		}
		var err error
		c.cell, err = s.Column(n.Name, -1-i)
		if err != nil {
			return nil, err
		}
		if c.cell == nil {
			continue
		}
		if err := c.bind(); err != nil {
			return nil, s.FailCell(c.cell, err)
		}
	}
	return columns, s.Begin()
}

func (c *column) bind() error {
	if !shapeOf("", c.cell.Type).JSON {
		return bind(c.node, c.cell.Type)
	}
	c.json = c.node.Kind == parquet.Bytes
	if !c.json && !acceptNulls(c.node) {
		return fault.Corrupt("its type is %s in the file, and must be a string of JSON", c.node)
	}
	return nil
}

// A reader gathers cells from the leaves of their columns.
type reader struct {
	sink      *tabular.Sink
	row       []byte
	scratch   []byte
	sorter    wire.Sorter
	mostMarks int  // that the sorter has held at once
	nullIsNaN bool // in the current column
	err       error
}

func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *reader) cell(c column, row int) {
	if c.cell == nil {
		c.node.Skip()
		return
	}
	cell := c.cell
	cell.At = row
	if c.node.Null() {
		if c.nullIsNaN && c.node.Kind == parquet.Float && encoded.IsFloat(cell.Type) {
			cell.SetNullAs(appendNaN(cell.Value[:0], cell.Type))
		} else {
			cell.SetNull()
		}
		return
	}
	r.row = cell.Value[:0]
	r.nullIsNaN = c.nullIsNaN
	if c.json {
		r.row, r.err = r.sink.AppendJSON(r.row, cell.Type, c.node.Bytes())
	} else {
		r.filled(c.node, cell.Type)
	}
	r.fail(r.sink.Fill(cell, r.row))
}

func (r *reader) value(n *parquet.Node, t *archive.Type) {
	switch {
	case !n.Null():
		r.filled(n, t)
	case encoded.Nullable(t):
		r.row = wire.AppendUint(r.row, 0, t.MinSize())
	case r.nullIsNaN && encoded.IsFloat(t):
		r.row = appendNaN(r.row, t)
	default:
		r.fail(fault.Corrupt("%s is null, which %s cannot be", n.Name, t))
	}
}

// filled reads a value that is not null.
func (r *reader) filled(n *parquet.Node, t *archive.Type) {
	switch {
	case n.OnlyNulls:
		r.fail(wrongType(n, t))
	case t.Kind == archive.Union && hasNoParts(t):
		r.fail(fault.Corrupt("%s can only be null", n.Name))
	case t.Size() == 0:
		n.Bits()
	case t.Kind == archive.Bool:
		r.row = wire.AppendBool(r.row, n.Bits() != 0)
	case encoded.IsNumber(t) || t.Kind == archive.Entity:
		r.number(n, t)
	case t.Kind == archive.String:
		r.row = wire.AppendText(r.row, n.Bytes())
	case t.Kind == archive.Prefab:
		row, err := r.sink.AppendPrefab(r.row, n.Bytes())
		r.row = row
		r.fail(err)
	case encoded.IsBytes(t):
		blob := n.Bytes()
		r.row = append(wire.AppendLen(r.row, len(blob), 1), blob...)
	case encoded.IsComplex(t):
		r.value(n.Children[0], encoded.Part(t))
		r.value(n.Children[1], encoded.Part(t))
	case t.Kind == archive.Struct:
		for i := 0; i < len(t.Fields) && r.err == nil; i++ {
			r.value(n.Children[i], t.Fields[i].Type)
		}
	case t.Kind == archive.Pointer:
		r.row = append(r.row, 1)
		r.present(n, t.Elem)
	case t.Kind == archive.Union:
		r.union(n, t)
	default:
		r.list(n, t)
	}
	if n.Kind == parquet.Bytes { // one entry of a dictionary can be repeated without end
		r.fail(r.sink.Size.Check(int64(len(r.row))))
	}
}

func (r *reader) number(n *parquet.Node, t *archive.Type) {
	var bits uint64
	var err error
	number := n.Number()
	if encoded.IsFloat(t) {
		bits, err = number.Float(t.Size())
	} else {
		bits, err = number.Int(t.Size(), t.Kind.Signed())
		if err == nil && mayBeRounded(number) {
			err = fault.Corrupt("%s is a float too large to be exact; keep the column as integers", number)
		}
	}
	r.row = wire.AppendUint(r.row, bits, t.Size())
	r.fail(err)
}

// mayBeRounded reports whether a float could stand for several integers. pandas makes floats of a
// column of integers that has a null.
func mayBeRounded(n token.Numeral) bool {
	switch n.Form {
	case token.Float32:
		return math.Abs(encoded.Float(archive.Float32, n.Bits)) >= 1<<24
	case token.Float64:
		return math.Abs(encoded.Float(archive.Float64, n.Bits)) >= 1<<53
	default:
		return false
	}
}

func (r *reader) present(n *parquet.Node, t *archive.Type) {
	if encoded.Nullable(t) && !n.OnlyNulls {
		r.value(n.Children[0], t)
	} else {
		r.filled(n, t)
	}
}

func (r *reader) union(n *parquet.Node, t *archive.Type) {
	variants := 0
	for i, child := range n.Children {
		if !child.Null() {
			r.row = wire.AppendInt(r.row, i+1)
			variants++
			r.present(child, t.Fields[i].Type)
		}
	}
	if variants != 1 {
		r.fail(fault.Corrupt("an interface value is null or has one variant, and this has %d", variants))
	}
}

func (r *reader) list(n *parquet.Node, t *archive.Type) {
	start, count := len(r.row), 0
	handle := r.sorter.Open()
	for elem := n.Children[0]; r.err == nil && n.More(count); count++ {
		switch {
		case t.Kind != archive.Map:
			r.value(elem, t.Elem)
		case elem.Null() || elem.OnlyNulls:
			r.fail(fault.Corrupt("an entry of a map is null"))
		default:
			r.mark()
			r.value(elem.Children[0], t.Key)
			r.value(elem.Children[1], t.Elem)
		}
		r.fail(r.sink.Size.Check(int64(max(len(r.row), count))))
	}
	if t.Kind == archive.Array {
		if count != t.Len {
			r.fail(fault.Corrupt("a list has %d elements, and must have %d", count, t.Len))
		}
		return
	}
	r.sorter.Sort(r.row, handle)
	if r.err == nil && t.Kind == archive.Map && hasPlainKeys(t) {
		r.checkKeys(t, r.row[start:], count)
	}
	r.scratch = wire.AppendLen(r.scratch[:0], count, t.EntrySize())
	r.row = slices.Insert(r.row, start, r.scratch...)
}

// mark notes the start of an entry of a map, for sorting.
func (r *reader) mark() {
	const markCost = 64 // allows for the growth of the sorter's list
	r.sorter.Mark(r.row)
	if marks := r.sorter.Open(); marks > r.mostMarks {
		r.mostMarks = marks
		r.fail(r.sink.Memory.Take(markCost))
	}
}

func (r *reader) checkKeys(t *archive.Type, entries []byte, count int) {
	var last []byte
	in := wire.Reader{Data: entries}
	for range count {
		key := encoded.Skip(&in, t.Key)
		encoded.Skip(&in, t.Elem)
		if bytes.Equal(key, last) {
			r.fail(fault.Corrupt("a key occurs twice in a map"))
		}
		last = key
	}
}
