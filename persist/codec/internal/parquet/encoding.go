package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// runs decodes the hybrid of run lengths and bit packing.
type runs struct {
	wire.Reader
	width    int
	left     int // of the current run
	repeated uint64
	packed   []byte // nil in a run of one value
	bit      int
}

func newRuns(data []byte, width int) runs {
	r := runs{Reader: wire.Reader{Data: data}, width: width}
	if width > 32 {
		r.Corrupt("its numbers are %d bits wide", width)
	}
	return r
}

func (r *runs) next() uint64 {
	for r.left == 0 {
		head := count(&r.Reader)
		r.left = head >> 1
		r.packed = nil
		r.repeated = 0
		r.bit = 0
		switch {
		case r.Err != nil:
			return 0
		case head&1 == 0:
			r.repeated = r.Uint((r.width + 7) / 8)
		case r.width == 0:
			r.left *= 8
		default: // some writers do not pad the last group
			r.packed = r.Take(min(r.left*r.width, len(r.Data)))
			r.left = 8 * len(r.packed) / r.width
		}
	}
	r.left--
	if r.packed == nil {
		return r.repeated
	}
	r.bit += r.width
	return bitsAt(r.packed, r.bit-r.width, r.width)
}

// bitsAt returns width bits, of at most 64, that are all inside data.
func bitsAt(data []byte, at, width int) uint64 {
	data, shift := data[at/8:], at%8
	v := wire.Uint(data[:min(8, len(data))]) >> shift
	if shift+width > 64 {
		v |= uint64(data[8]) << (64 - shift)
	}
	return v & (1<<width - 1)
}

// toPlain decodes the values of a page in one of the rarer encodings.
func (c *cursor) toPlain(encoding format.Encoding, page []byte) []byte {
	r := &wire.Reader{Data: page}
	var plain []byte
	switch {
	case encoding == format.ByteStreamSplit && c.size > 0:
		plain, _ = c.grow(&c.plain, len(page)-len(page)%c.size)
		for i, n := 0, len(plain)/c.size; i < len(plain); i++ {
			plain[i] = page[i%c.size*n+i/c.size]
		}
	case encoding == format.DeltaBinaryPacked && (c.physical == format.Int32 || c.physical == format.Int64):
		plain = c.deltas(r, &c.plain, c.size)
	case encoding == format.DeltaLengthByteArray && c.physical == format.ByteArray:
		plain = c.deltaStrings(r, nil)
	case encoding == format.DeltaByteArray && (c.physical == format.ByteArray || c.physical == format.FixedLenByteArray):
		plain = c.deltaStrings(r, c.deltas(r, new([]byte), 4))
	default:
		c.unsupported(encoding)
	}
	c.check(r.Err)
	return plain
}

func zigzag(v uint64) uint64 { return v>>1 ^ -(v & 1) }

// deltas decodes DELTA_BINARY_PACKED into integers of the given size.
func (c *cursor) deltas(r *wire.Reader, buf *[]byte, size int) []byte {
	block := count(r)
	parts := count(r)
	total := count(r)
	v := zigzag(uvarint(r))
	if parts == 0 || block == 0 || block%(8*parts) != 0 || total > c.inPage {
		r.Corrupt("damaged: the header of its deltas is wrong")
		return nil
	}
	out, ok := c.grow(buf, total*size)
	if !ok || total == 0 {
		return nil
	}
	out = wire.AppendUint(out[:0], v, size)
	for left := total - 1; left > 0 && r.Err == nil; {
		least := zigzag(uvarint(r))
		for _, width := range r.Take(parts) {
			if left == 0 {
				break
			}
			packed := r.Take(block / parts / 8 * int(width))
			if width > 64 || r.Err != nil {
				r.Corrupt("damaged: its deltas are %d bits wide", width)
				return nil
			}
			for i := 0; i < block/parts && left > 0; i, left = i+1, left-1 {
				v += least + bitsAt(packed, i*int(width), int(width))
				out = wire.AppendUint(out, v, size)
			}
		}
	}
	return out
}

// deltaStrings decodes strings that each may start with some of the one before.
func (c *cursor) deltaStrings(r *wire.Reader, shared []byte) []byte {
	lengths := c.deltas(r, new([]byte), 4)
	if shared == nil {
		shared = make([]byte, len(lengths))
	}
	if len(shared) != len(lengths) {
		r.Corrupt("damaged: its prefixes and suffixes differ in number")
		return nil
	}
	at := func(list []byte, i int) int { return int(binary.LittleEndian.Uint32(list[i:])) }
	total := len(lengths)
	for i := 0; i < len(lengths); i += 4 {
		total += at(shared, i) + at(lengths, i)
	}
	if !c.check(c.file.pages.Take(int64(total))) {
		return nil
	}
	out, ok := c.grow(&c.plain, total)
	out = out[:0]
	var last []byte
	for i := 0; ok && i < len(lengths) && r.Err == nil; i += 4 {
		prefix := at(shared, i)
		suffix := r.Take(at(lengths, i))
		if prefix > len(last) {
			r.Corrupt("damaged: a prefix is longer than the string before it")
			break
		}
		if c.size == 0 {
			out = wire.AppendUint(out, uint64(prefix+len(suffix)), 4)
		}
		out = append(append(out, last[:prefix]...), suffix...)
		last = out[len(out)-prefix-len(suffix):]
	}
	return out
}
