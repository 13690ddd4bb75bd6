package parquet

import (
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// A cursor walks the entries of one leaf, through its pages and row groups.
type cursor struct {
	file           *File
	name           string
	index          int
	physical       format.Type
	size           int // of a value; 0 for bools and byte arrays
	maxDef, maxRep uint8

	group      int // the next row group
	codec      format.CompressionCodec
	pages      []byte
	inChunk    int64 // entries in the pages that are left
	dictionary [][]byte

	inPage     int
	defs, reps runs
	encoding   format.Encoding // Plain, RLE or RLEDictionary: the others are turned into Plain
	values     wire.Reader
	indices    runs
	unpacked   []byte
	plain      []byte
	flag       [1]byte

	ready    bool // def and rep are those of the next entry
	def, rep uint8
}

func (c *cursor) corrupt(format string, args ...any) {
	c.check(fault.Corrupt("damaged: "+format, args...))
}

func (c *cursor) check(err error) bool {
	if err != nil && c.file.err == nil {
		c.file.err = fmt.Errorf("column %s: %w", c.name, err)
	}
	return c.file.err == nil
}

// peek reports whether there is another entry, and reads its levels.
func (c *cursor) peek() bool {
	if c.ready || c.file.err != nil {
		return c.file.err == nil
	}
	for c.inPage == 0 {
		if !c.nextPage() {
			return false
		}
	}
	c.inPage--
	c.ready = true
	if c.maxDef > 0 {
		def, rep := c.defs.next(), uint64(0)
		if c.maxRep > 0 {
			rep = c.reps.next()
		}
		c.def = uint8(def)
		c.rep = uint8(rep)
		if def > uint64(c.maxDef) || rep > uint64(c.maxRep) || c.defs.Err != nil || c.reps.Err != nil {
			c.corrupt("the levels of a page are cut short or out of range")
		}
	}
	return c.file.err == nil
}

func (c *cursor) need() bool {
	if !c.peek() && c.file.err == nil {
		c.corrupt("it has fewer values than the file has rows")
	}
	return c.file.err == nil
}

// value consumes an entry that is not null.
func (c *cursor) value() (v []byte) {
	if !c.need() {
		return nil
	}
	c.ready = false
	switch {
	case c.def != c.maxDef:
		c.corrupt("it disagrees with the other columns of its group")
	case c.encoding == format.RLEDictionary:
		if i := c.indices.next(); i < uint64(len(c.dictionary)) {
			v = c.dictionary[i]
		} else {
			c.corrupt("a value is not in its dictionary")
		}
	case c.physical == format.Boolean:
		c.flag[0] = byte(c.indices.next())
		v = c.flag[:]
	default:
		v = c.plainValue(&c.values)
	}
	if c.values.Err != nil || c.indices.Err != nil {
		c.corrupt("the values of a page are cut short")
	}
	return v
}

func (c *cursor) plainValue(r *wire.Reader) []byte {
	if c.size > 0 {
		return r.Take(c.size)
	}
	return r.Take(int(r.Uint(4)))
}

func (c *cursor) nextChunk() bool {
	if c.group == len(c.file.groups) {
		return false
	}
	chunk := &c.file.groups[c.group].Columns[c.index]
	c.group++
	meta := &chunk.MetaData
	start := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 && (start == 0 || meta.DictionaryPageOffset < start) {
		start = meta.DictionaryPageOffset
	}
	if chunk.FilePath != "" || meta.Type != c.physical || meta.NumValues <= 0 || start < int64(len(magic)) || start > int64(len(c.file.data)) {
		c.corrupt("row group %d does not hold it", c.group)
		return false
	}
	c.codec = meta.Codec
	c.pages = c.file.data[start:]
	c.inChunk = meta.NumValues
	c.dictionary = c.dictionary[:0]
	// Every entry takes time, even one that takes no space.
	return c.check(c.file.pages.Take(c.inChunk))
}

// nextPage reads a page, which may be one without entries.
func (c *cursor) nextPage() bool {
	if c.inChunk == 0 && !c.nextChunk() {
		return false
	}
	var h format.PageHeader
	rest, err := unmarshal(c.pages, &h, c.file.memory)
	if !c.check(err) {
		return false
	}
	if h.CompressedPageSize < 0 || int(h.CompressedPageSize) > len(rest) || h.UncompressedPageSize < 0 {
		c.corrupt("a page runs past the end of the file")
		return false
	}
	body := rest[:h.CompressedPageSize]
	read := len(c.pages) - len(rest) + max(len(body), int(h.UncompressedPageSize))
	c.pages = rest[len(body):]
	switch {
	case !c.check(c.file.pages.Take(int64(read))):
	case h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(body):
		c.corrupt("a page does not match its checksum")
	case h.Type == format.DictionaryPage:
		var kept []byte
		c.readDictionary(c.unpack(&kept, body, int(h.UncompressedPageSize)), int(h.DictionaryPageHeader.V.NumValues))
	case h.Type == format.DataPage:
		c.startV1(&h.DataPageHeader.V, c.unpack(&c.unpacked, body, int(h.UncompressedPageSize)))
	case h.Type == format.DataPageV2:
		c.startV2(&h.DataPageHeaderV2.V, body, int(h.UncompressedPageSize))
	}
	return c.file.err == nil
}

func (c *cursor) readDictionary(page []byte, n int) {
	if n < 0 || n > len(page) || c.physical == format.Boolean {
		c.corrupt("its dictionary is cut short")
	}
	const entrySize = 24
	if !c.check(c.file.pages.Take(entrySize * int64(n))) {
		return
	}
	if n > cap(c.dictionary) {
		if !c.check(c.file.memory.Take(entrySize * int64(n-cap(c.dictionary)))) {
			return
		}
		c.dictionary = make([][]byte, n)
	}
	r := wire.Reader{Data: page}
	c.dictionary = c.dictionary[:n]
	for i := range c.dictionary {
		c.dictionary[i] = c.plainValue(&r)
	}
	c.check(r.Err)
}

func (c *cursor) startV1(h *format.DataPageHeader, page []byte) {
	r := wire.Reader{Data: page}
	levels := func(top uint8, encoding format.Encoding) runs {
		if top == 0 {
			return runs{}
		}
		if encoding != format.RLE {
			c.unsupported(encoding)
		}
		return newRuns(r.Take(int(r.Uint(4))), bits.Len8(top))
	}
	c.reps = levels(c.maxRep, h.RepetitionLevelEncoding)
	c.defs = levels(c.maxDef, h.DefinitionLevelEncoding)
	if c.check(r.Err) {
		c.start(int(h.NumValues), h.Encoding, r.Data)
	}
}

func (c *cursor) startV2(h *format.DataPageHeaderV2, body []byte, size int) {
	r := wire.Reader{Data: body}
	c.reps = newRuns(r.Take(int(h.RepetitionLevelsByteLength)), bits.Len8(c.maxRep))
	c.defs = newRuns(r.Take(int(h.DefinitionLevelsByteLength)), bits.Len8(c.maxDef))
	values := r.Data
	if packed, said := h.IsCompressed.Get(); c.check(r.Err) && (packed || !said) {
		values = c.unpack(&c.unpacked, values, size-(len(body)-len(values)))
	}
	if c.file.err == nil {
		c.start(int(h.NumValues), h.Encoding, values)
	}
}

func (c *cursor) start(entries int, encoding format.Encoding, values []byte) {
	if entries < 0 || int64(entries) > c.inChunk {
		c.corrupt("a page has more values than its row group")
		return
	}
	c.inPage = entries
	c.inChunk -= int64(entries)
	c.encoding = encoding
	c.values = wire.Reader{Data: values}
	c.indices = runs{}
	switch {
	case len(values) == 0: // all are null
	case encoding == format.PlainDictionary || encoding == format.RLEDictionary: //nolint:staticcheck // old writers use it
		c.encoding = format.RLEDictionary
		c.indices = newRuns(values[1:], int(values[0]))
	case c.physical == format.Boolean && encoding == format.Plain:
		c.indices = runs{width: 1, left: 8 * len(values), packed: values}
	case c.physical == format.Boolean && encoding == format.RLE:
		c.indices = newRuns(c.values.Take(int(c.values.Uint(4))), 1)
	case encoding != format.Plain:
		c.encoding = format.Plain
		c.values.Data = c.toPlain(encoding, values)
	}
}

func (c *cursor) unsupported(what fmt.Stringer) {
	c.check(fault.Unsupported("it uses %s, which is not supported; write the file again with the default encodings, and Snappy or zstd", what))
}

// grow returns *buf with the given length, if the memory for that is allowed.
func (c *cursor) grow(buf *[]byte, n int) ([]byte, bool) {
	if n < 0 {
		c.corrupt("a page is shorter than its levels")
		return nil, false
	}
	if n > cap(*buf) {
		if !c.check(c.file.memory.Take(int64(n - cap(*buf)))) {
			return nil, false
		}
		*buf = make([]byte, n)
	}
	return (*buf)[:n:n], true
}
