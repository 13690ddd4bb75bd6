package msgpackvalue

import (
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Reader is the [token.Reader] of MessagePack. A key that is an integer is read as its digits.
type Reader struct {
	data, rest []byte
	pos        int
	left       []uint32 // elements, in each array or map that is open
	deepest    int
	steps      uint
	env        archive.Env
	err        error
}

var _ token.Reader = (*Reader)(nil)

// NewReader returns a reader of data, which must not change while it or its results are in use.
func NewReader(data []byte, env archive.Env) *Reader {
	r := &Reader{data: data, rest: data, deepest: token.MaxDepth(env.Limits), env: env}
	if limit := env.Limits.WithDefaults().Bytes; len(data) > limit {
		r.err = archive.Exceeded("Bytes", limit)
	}
	return r
}

// Peek implements [token.Reader].
func (r *Reader) Peek() token.Kind {
	if r.err != nil {
		return token.Invalid
	}
	r.pos = len(r.data) - len(r.rest)
	if len(r.rest) == 0 {
		r.advance(nil, msgp.ErrShortBytes)
		return token.Invalid
	}
	switch msgp.NextType(r.rest[:1]) {
	case msgp.NilType:
		return token.Null
	case msgp.BoolType:
		return token.Bool
	case msgp.IntType, msgp.UintType, msgp.Float32Type, msgp.Float64Type:
		return token.Number
	case msgp.StrType:
		return token.String
	case msgp.BinType:
		return token.Binary
	case msgp.ArrayType:
		return token.Array
	case msgp.MapType:
		return token.Object
	default:
		token.Failf(r, "damaged: 0x%02x starts an extension type or no value at all", r.rest[0])
		return token.Invalid
	}
}

func (r *Reader) advance(rest []byte, err error) {
	switch {
	case err == nil:
		r.rest = rest
	case errors.Is(err, msgp.ErrShortBytes):
		token.Failf(r, "cut short: this value runs past the end")
	default:
		token.Failf(r, "damaged: %v", err)
	}
}

// Null implements [token.Reader].
func (r *Reader) Null() { r.advance(msgp.ReadNilBytes(r.rest)) }

// Bool implements [token.Reader].
func (r *Reader) Bool() bool {
	b, rest, err := msgp.ReadBoolBytes(r.rest)
	r.advance(rest, err)
	return b
}

// Number implements [token.Reader].
func (r *Reader) Number() token.Numeral {
	switch b := r.rest; {
	case b[0] == markFloat64 && len(b) > 8:
		r.rest = b[9:]
		return token.Numeral{Form: token.Float64, Bits: binary.BigEndian.Uint64(b[1:])}
	case b[0] == markFloat32 && len(b) > 4:
		r.rest = b[5:]
		return token.Numeral{Form: token.Float32, Bits: uint64(binary.BigEndian.Uint32(b[1:]))}
	case b[0] == markFloat64 || b[0] == markFloat32:
		r.advance(nil, msgp.ErrShortBytes)
		return token.Numeral{Form: token.Signed}
	case msgp.NextType(b) == msgp.UintType:
		n, rest, err := msgp.ReadUint64Bytes(b)
		r.advance(rest, err)
		return token.Numeral{Form: token.Unsigned, Bits: n}
	}
	n, rest, err := msgp.ReadInt64Bytes(r.rest)
	r.advance(rest, err)
	return token.Numeral{Form: token.Signed, Bits: uint64(n)}
}

// Text implements [token.Reader].
func (r *Reader) Text() []byte {
	read := msgp.ReadStringZC
	if msgp.NextType(r.rest) == msgp.BinType {
		read = msgp.ReadBytesZC
	}
	text, rest, err := read(r.rest)
	r.advance(rest, err)
	return text
}

// Enter implements [token.Reader].
func (r *Reader) Enter() {
	read := msgp.ReadArrayHeaderBytes
	if msgp.NextType(r.rest) == msgp.MapType {
		read = msgp.ReadMapHeaderBytes
	}
	n, rest, err := read(r.rest)
	r.advance(rest, err)
	r.left = append(r.left, n)
	if len(r.left) > r.deepest {
		r.Fail(r.pos, archive.Exceeded("Depth", r.env.Limits.WithDefaults().Depth))
	}
}

// More implements [token.Reader].
func (r *Reader) More() bool {
	if r.err != nil {
		return false
	}
	r.steps++
	if r.steps%1024 == 0 {
		r.env.Yield()
	}
	last := len(r.left) - 1
	if r.left[last] == 0 {
		r.left = r.left[:last]
		return false
	}
	r.left[last]--
	r.pos = len(r.data) - len(r.rest)
	return true
}

// Key implements [token.Reader].
func (r *Reader) Key() []byte {
	switch r.Peek() {
	case token.String:
		return r.Text()
	case token.Number:
		return []byte(r.Number().String())
	default:
		token.Unexpected(r, "a key that is a string")
		return nil
	}
}

// Pos implements [token.Reader].
func (r *Reader) Pos() int { return r.pos }

// Seek implements [token.Reader].
func (r *Reader) Seek(pos int) {
	r.pos = pos
	r.rest = r.data[pos:]
	r.left = r.left[:0]
}

// Fork implements [token.Reader].
func (r *Reader) Fork(pos int) token.Reader {
	fork := *r
	fork.left = nil
	fork.Seek(pos)
	return &fork
}

// End implements [token.Reader].
func (r *Reader) End() error {
	if len(r.rest) > 0 {
		r.Fail(len(r.data)-len(r.rest), fault.Corrupt("damaged: %d stray bytes follow its end", len(r.rest)))
	}
	return r.err
}

// Place implements [token.Reader].
func (r *Reader) Place(pos int) string { return "byte " + strconv.Itoa(pos) }

// Fail implements [token.Reader].
func (r *Reader) Fail(pos int, cause error) {
	if r.err == nil {
		r.err = &token.Error{Place: r.Place(pos), Cause: cause}
	}
}

// Err implements [token.Reader].
func (r *Reader) Err() error { return r.err }
