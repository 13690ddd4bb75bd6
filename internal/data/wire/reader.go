// Package wire holds the primitives of Cairn's binary formats: numbers, strings, counts and
// checksummed frames. Fixed-width numbers are little-endian; all others are unsigned varints in
// their shortest form, so that one value has one encoding.
package wire

import (
	"encoding/binary"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Reader consumes untrusted bytes. The first failure sticks, and every later read gives zero, so
// a parser may check Err once at its end. It must still stop loops that do not shrink Data.
type Reader struct {
	Data []byte
	Err  error
}

// Fail records err, unless there is an earlier failure.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
	r.Data = nil
}

// Corrupt is Fail with a description of damage.
func (r *Reader) Corrupt(format string, args ...any) {
	if r.Err == nil {
		r.Fail(fault.Corrupt(format, args...))
	}
}

// Take returns the next n bytes without copying them. Appending to the result copies it.
func (r *Reader) Take(n int) []byte {
	if uint(n) > uint(len(r.Data)) {
		r.Corrupt("%d bytes are needed where %d remain", n, len(r.Data))
		return nil
	}
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}

// Uint reads a number that is width bytes wide.
func (r *Reader) Uint(width int) uint64 { return Uint(r.Take(width)) }

// Bool reads a byte that is 0 or 1.
func (r *Reader) Bool() bool {
	b := r.Uint(1)
	if b > 1 {
		r.Corrupt("a flag holds %d, which is neither 0 nor 1", b)
	}
	return b == 1
}

// Uvarint reads a varint.
func (r *Reader) Uvarint() uint64 {
	if len(r.Data) > 0 && r.Data[0] < 0x80 {
		v := r.Data[0]
		r.Data = r.Data[1:]
		return uint64(v)
	}
	v, n := binary.Uvarint(r.Data)
	if n <= 0 || r.Data[n-1] == 0 {
		r.Corrupt("a number is cut short or malformed")
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// Int reads a varint that is at most limit.
func (r *Reader) Int(limit int) int {
	v := r.Uvarint()
	if limit < 0 || v > uint64(limit) {
		r.Corrupt("the number %d is out of range", v)
		return 0
	}
	return int(v)
}

// Int31 reads a varint that fits an int on every platform.
func (r *Reader) Int31() int { return r.Int(math.MaxInt32) }

// Count reads the number of items that follow, each of at least size bytes. The count is one that
// the remaining data justifies, so it is safe to allocate for.
func (r *Reader) Count(size int) int { return r.justify(r.Uvarint(), size) }

func (r *Reader) justify(n uint64, size int) int {
	if n > uint64(len(r.Data)) || n*uint64(size) > uint64(len(r.Data)) {
		r.Corrupt("%d items are announced where %d bytes remain", n, len(r.Data))
		return 0
	}
	return int(n)
}

// Len reads what AppendLen wrote.
func (r *Reader) Len(size int) int {
	v := r.Uvarint()
	if v == 0 {
		return -1
	}
	n := r.justify(v-1, size)
	if size == 0 {
		for _, b := range r.Take(n) {
			if b != 0 {
				r.Corrupt("the filler of an empty element is not zero")
			}
		}
	}
	return n
}

// Bytes reads a length and that many bytes, without copying them.
func (r *Reader) Bytes() []byte { return r.Take(r.Count(1)) }

// Text reads what AppendText wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

// End returns the first failure, and counts unread bytes as one.
func (r *Reader) End() error {
	if len(r.Data) > 0 {
		r.Corrupt("%d bytes are left over", len(r.Data))
	}
	return r.Err
}

// Uint decodes all of b, which has at most 8 bytes.
func Uint(b []byte) uint64 {
	switch len(b) {
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	var v uint64
	for i, c := range b {
		v |= uint64(c) << (8 * i)
	}
	return v
}
