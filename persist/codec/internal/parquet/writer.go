package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// A row group ends at whichever comes first. Each of its columns is one page.
const (
	groupRows  = 1 << 16
	groupBytes = 8 << 20
)

// A Writer makes a file of plain pages, with Snappy and checksums. For each row, put one value in
// every column and call EndRow. Each put takes the repetition level of the value: 0 for a column, a
// parent's own for its fields and its first element, and [Node.Again] for later elements.
type Writer struct {
	Pause func() // if not nil, is called after each page

	columns      []*Node
	chunks       []*chunk
	meta         format.FileMetaData
	rows         int
	buf          []byte
	page, packed []byte
	err          error
}

// A chunk collects one leaf's entries for a row group.
type chunk struct {
	leaf       *Node
	path       []string
	physical   format.Type
	maxRep     uint8
	defs, reps []byte
	values     []byte
	entries    int
	present    int
}

// NewWriter starts a file with the given columns, which nest at most 40 deep and have no empty group.
func NewWriter(columns []*Node) *Writer {
	w := &Writer{columns: columns, buf: []byte(magic)}
	for _, n := range columns {
		w.bind(n, nil, 0, 0)
	}
	return w
}

func (w *Writer) bind(n *Node, path []string, def, rep uint8) {
	if n.Optional {
		def++
	}
	n.def = def
	path = append(slices.Clip(path), n.Name)
	first := len(w.chunks)
	switch {
	case n.Map:
		n.rep = rep + 1
		n.Children[0].Name = "key_value"
		w.bind(n.Children[0], path, def+1, n.rep)
	case n.Kind == List:
		n.rep = rep + 1
		n.Children[0].Name = "element"
		w.bind(n.Children[0], append(path, "list"), def+1, n.rep)
	case n.Kind == Group:
		for _, child := range n.Children {
			w.bind(child, path, def, rep)
		}
	default:
		w.chunks = append(w.chunks, &chunk{leaf: n, path: path, physical: n.physical(), maxRep: rep})
	}
	n.out = w.chunks[first:]
}

func (n *Node) physical() format.Type {
	switch {
	case n.Kind == Bool:
		return format.Boolean
	case n.Kind == Bytes:
		return format.ByteArray
	case n.Kind == Float && n.Width == 32:
		return format.Float
	case n.Kind == Float:
		return format.Double
	case n.Width == 64:
		return format.Int64
	}
	return format.Int32
}

func (c *chunk) entry(rep, def uint8) {
	c.entries++
	if c.leaf.def > 0 {
		c.defs = append(c.defs, def)
	}
	if c.maxRep > 0 {
		c.reps = append(c.reps, rep)
	}
}

// Again returns the repetition level for the elements of a list after the first.
func (n *Node) Again() uint8 { return n.rep }

// PutNull writes a null to an optional node.
func (n *Node) PutNull(rep uint8) {
	for _, c := range n.out {
		c.entry(rep, n.def-1)
	}
}

// PutEmpty writes a list with no elements.
func (n *Node) PutEmpty(rep uint8) {
	for _, c := range n.out {
		c.entry(rep, n.def)
	}
}

// PutBits writes what [Node.Bits] reads.
func (n *Node) PutBits(rep uint8, bits uint64) {
	c := n.out[0]
	c.entry(rep, n.def)
	switch {
	case n.Kind == Bool && c.present%8 == 0:
		c.values = append(c.values, byte(bits))
	case n.Kind == Bool:
		c.values[len(c.values)-1] |= byte(bits) << (c.present % 8)
	case n.Width == 64:
		c.values = binary.LittleEndian.AppendUint64(c.values, bits)
	default:
		c.values = binary.LittleEndian.AppendUint32(c.values, uint32(bits))
	}
	c.present++
}

// PutBytes writes a string.
func (n *Node) PutBytes(rep uint8, b []byte) {
	c := n.out[0]
	c.entry(rep, n.def)
	c.present++
	c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(b))), b...)
	n.Text = n.Text && utf8.Valid(b)
}

// EndRow follows the values of each row.
func (w *Writer) EndRow() {
	w.rows++
	size := 0
	for _, c := range w.chunks {
		size += len(c.values) + len(c.defs)
	}
	if w.rows == groupRows || size >= groupBytes {
		w.flush()
	}
}

func (w *Writer) flush() {
	group := format.RowGroup{NumRows: int64(w.rows), Ordinal: int16(min(len(w.meta.RowGroups), math.MaxInt16))}
	for _, c := range w.chunks {
		meta := w.writePage(c)
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		c.defs = c.defs[:0]
		c.reps = c.reps[:0]
		c.values = c.values[:0]
		c.entries = 0
		c.present = 0
		if w.Pause != nil {
			w.Pause()
		}
	}
	w.meta.RowGroups = append(w.meta.RowGroups, group)
	w.meta.NumRows += group.NumRows
	w.rows = 0
}

func (w *Writer) writePage(c *chunk) format.ColumnMetaData {
	w.page = append(appendLevels(appendLevels(w.page[:0], c.reps), c.defs), c.values...)
	if len(w.page) > math.MaxInt32/8*6 {
		w.err = errors.New("a value is too large for a Parquet page; choose another format for its table")
		return format.ColumnMetaData{}
	}
	w.packed = snappy.Encode(w.packed[:cap(w.packed)], w.page)
	stats := format.Statistics{NullCount: int64(c.entries - c.present)}
	start := len(w.buf)
	w.marshal(&format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(w.page)),
		CompressedPageSize:   int32(len(w.packed)),
		CRC:                  int32(crc32.ChecksumIEEE(w.packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(c.entries), Encoding: format.Plain, Statistics: stats,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	header := len(w.buf) - start
	w.buf = append(w.buf, w.packed...)
	return format.ColumnMetaData{
		Type: c.physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: c.path,
		Codec: format.Snappy, NumValues: int64(c.entries), DataPageOffset: int64(start), Statistics: stats,
		TotalUncompressedSize: int64(header + len(w.page)), TotalCompressedSize: int64(header + len(w.packed)),
	}
}

func appendLevels(dst, levels []byte) []byte {
	if len(levels) == 0 {
		return dst
	}
	dst = append(dst, 0, 0, 0, 0)
	start := len(dst)
	for len(levels) > 0 {
		n := 1
		for n < len(levels) && levels[n] == levels[0] {
			n++
		}
		dst = append(wire.AppendInt(dst, n<<1), levels[0])
		levels = levels[n:]
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func (w *Writer) marshal(v any) {
	b, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	w.buf = append(w.buf, b...)
	w.err = errors.Join(w.err, err)
}

// Close returns the file.
func (w *Writer) Close() ([]byte, error) {
	if w.rows > 0 {
		w.flush()
	}
	w.meta.Version = 1
	w.meta.CreatedBy = "cairn"
	w.meta.Schema = []format.SchemaElement{{Name: "table", NumChildren: thrift.New(int32(len(w.columns)))}}
	for _, n := range w.columns {
		w.describe(n, format.Required)
	}
	start := len(w.buf)
	w.marshal(&w.meta)
	return append(wire.AppendUint(w.buf, uint64(len(w.buf)-start), 4), magic...), w.err
}

func (w *Writer) describe(n *Node, repetition format.FieldRepetitionType) {
	if n.Optional {
		repetition = format.Optional
	}
	e := format.SchemaElement{Name: n.Name, RepetitionType: thrift.New(repetition)}
	if len(n.Children) > 0 {
		e.NumChildren.Set(int32(len(n.Children)))
	} else {
		e.Type.Set(n.physical())
	}
	if logical, old := n.logical(); logical != nil {
		e.LogicalType.Value = logical
		e.ConvertedType = thrift.New(old)
	}
	w.meta.Schema = append(w.meta.Schema, e)
	repetition = format.Required
	if n.Map {
		repetition = format.Repeated
	} else if n.Kind == List {
		w.meta.Schema = append(w.meta.Schema, format.SchemaElement{
			Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(int32(1)),
		})
	}
	for _, child := range n.Children {
		w.describe(child, repetition)
	}
}

// logical returns a node's annotation, and the same for readers older than logical types.
func (n *Node) logical() (format.LogicalTypeValue, deprecated.ConvertedType) {
	step := deprecated.ConvertedType(slices.Index([]int{8, 16, 32, 64}, n.Width))
	switch {
	case n.Map:
		return &format.MapType{}, deprecated.Map
	case n.Kind == List:
		return &format.ListType{}, deprecated.List
	case n.Kind == Int:
		return &format.IntType{BitWidth: int8(n.Width), IsSigned: true}, deprecated.Int8 + step
	case n.Kind == Uint:
		return &format.IntType{BitWidth: int8(n.Width)}, deprecated.Uint8 + step
	case n.JSON:
		return &format.JsonType{}, deprecated.Json
	case n.Text:
		return &format.StringType{}, deprecated.UTF8
	}
	return nil, 0
}
