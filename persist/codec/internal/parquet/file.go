package parquet

import (
	"bytes"
	"math/big"

	"github.com/parquet-go/parquet-go/format"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const magic = "PAR1"

// A File is being read. For each of its rows, read one value from every column. The first failure
// sticks, and every later value is null or zero, so [File.Err] is checked once for a row.
type File struct {
	Columns []*Node
	Rows    int
	// Metadata has what the writer has added by key, such as the types of a frame of pandas.
	Metadata map[string]string

	data    []byte
	groups  []format.RowGroup
	cursors []*cursor
	pages   *quota.Quota // all that is unpacked
	memory  *quota.Quota // all that is held at once
	err     error
}

// Is reports whether data starts as a Parquet file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Open reads the metadata of a file. Its pages, once unpacked, count towards the given quota.
func Open(data []byte, limits archive.Limits, pages *quota.Quota) (*File, error) {
	if bytes.HasPrefix(data, []byte("PARE")) {
		return nil, fault.Unsupported("it is encrypted, which is not supported; write the file again without encryption")
	}
	if !Is(data) {
		return nil, fault.Corrupt("it is not a Parquet file: it begins with %q", data[:min(len(data), 8)])
	}
	end := len(data) - 8
	if end < 4 || string(data[end+4:]) != magic || wire.Uint(data[end:end+4]) > uint64(end-4) {
		return nil, fault.Corrupt("the Parquet file is cut short")
	}
	start := end - int(wire.Uint(data[end:end+4]))
	f := &File{data: data[:start], pages: pages, memory: quota.New(limits, 2)}
	var meta format.FileMetaData
	if _, err := unmarshal(data[start:end], &meta, f.memory); err != nil {
		return nil, err
	}
	f.Metadata = map[string]string{}
	for _, entry := range meta.KeyValueMetadata {
		f.Metadata[entry.Key] = entry.Value
	}
	s := schemaReader{f, meta.Schema}
	for n := s.next(level{}).NumChildren.V; n > 0 && f.err == nil; n-- {
		f.Columns = append(f.Columns, s.field(level{}))
	}
	if f.err != nil {
		return nil, f.err
	}
	for i, c := range f.cursors {
		c.index = i
	}
	limit := limits.WithDefaults().Entities
	for _, g := range meta.RowGroups {
		if g.NumRows < 0 || len(g.Columns) != len(f.cursors) {
			return nil, fault.Corrupt("damaged: a row group does not match the schema")
		}
		if g.NumRows > int64(limit-f.Rows) {
			return nil, archive.Exceeded("Entities", limit)
		}
		f.Rows += int(g.NumRows)
		if g.NumRows > 0 {
			f.groups = append(f.groups, g)
		}
	}
	if int64(f.Rows) != meta.NumRows {
		return nil, fault.Corrupt("damaged: it announces %d rows and holds %d", meta.NumRows, f.Rows)
	}
	return f, nil
}

// Err returns the first failure.
func (f *File) Err() error { return f.err }

// End is Err after the last row, when values that are left over are a failure too.
func (f *File) End() error {
	for _, c := range f.cursors {
		if c.peek() {
			c.corrupt("it has more values than the file has rows")
		}
	}
	return f.err
}

func (f *File) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// Null reports whether the next value is null, and if so consumes it. Call it before reading any value.
func (n *Node) Null() bool { return n.absent(n.def) }

// absent consumes the next entry of every leaf, if it is defined below the given level.
func (n *Node) absent(def uint8) bool {
	if first := n.in[0]; first.need() && first.def >= def {
		return false
	}
	for _, c := range n.in {
		if c.need() && c.def >= def {
			c.corrupt("it disagrees with the other columns of its group")
		}
		c.ready = false
	}
	return true
}

// More reports whether a list has an element after the i that were read.
func (n *Node) More(i int) bool {
	if i == 0 {
		return !n.absent(n.def + 1)
	}
	first := n.in[0]
	return first.peek() && first.rep == n.rep
}

// Bits reads a bool, an integer (a signed one extended) or the bits of a float.
func (n *Node) Bits() uint64 {
	bits := wire.Uint(n.in[0].value())
	if n.Kind == Int && n.Width <= 32 {
		return uint64(int64(int32(bits)))
	}
	return bits
}

// IsNumber reports whether [Node.Number] reads the node.
func (n *Node) IsNumber() bool {
	return n.Kind == Int || n.Kind == Uint || n.Kind == Float || n.Kind == Decimal
}

// These are the bytes and the digits of the widest decimal that Arrow has.
const maxDecimalSize, maxDecimalDigits = 32, 76

// decimal reads a decimal as its digits, so that it is rounded only once, to the type that it is read as.
func (n *Node) decimal() token.Numeral {
	c := n.in[0]
	data := c.value()
	unscaled := new(big.Int)
	switch {
	case c.physical == format.Int32:
		unscaled.SetInt64(int64(int32(wire.Uint(data))))
	case c.physical == format.Int64:
		unscaled.SetInt64(int64(wire.Uint(data)))
	case len(data) > maxDecimalSize:
		c.corrupt("a decimal has %d bytes", len(data))
	case len(data) > 0 && data[0] >= 0x80:
		// It is big-endian, in two's complement.
		unscaled.SetBytes(data)
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	default:
		unscaled.SetBytes(data)
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.scale)), nil)
	return token.DecimalOf(new(big.Rat).SetFrac(unscaled, unit).FloatString(n.scale))
}

// Number reads an integer, a float or a decimal.
func (n *Node) Number() token.Numeral {
	if n.Kind == Decimal {
		return n.decimal()
	}
	form := token.Float64
	switch {
	case n.Kind == Int:
		form = token.Signed
	case n.Kind == Uint:
		form = token.Unsigned
	case n.Width == 32:
		form = token.Float32
	}
	return token.Numeral{Form: form, Bits: n.Bits()}
}

// Bytes reads a string, which is valid until the node is next used.
func (n *Node) Bytes() []byte { return n.in[0].value() }

// Skip consumes a value of any kind, null or not.
func (n *Node) Skip() {
	switch {
	case n.Null():
	case n.Kind == List:
		for i := 0; n.More(i); i++ {
			n.Children[0].Skip()
		}
	case n.Kind == Group:
		for _, child := range n.Children {
			child.Skip()
		}
	default:
		n.in[0].value()
	}
}
