package inspect

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

type timeField struct {
	name string
	kind archive.Kind
}

// timeFields is the struct that a time.Time is saved as. Nothing else in a save marks one.
var timeFields = []timeField{
	{"Unix", archive.Int64}, {"Nanos", archive.Uint32}, {"Location", archive.String}, {"Zone", archive.String}, {"Offset", archive.Int32},
}

func isTime(t *archive.Type) bool {
	return t.Kind == archive.Struct && slices.EqualFunc(t.Fields, timeFields, func(f archive.Field, want timeField) bool {
		return f.Name == want.name && f.Type.Kind == want.kind
	})
}

// appendTime writes a time as RFC 9557 does, or returns false if that could not show it exactly.
func appendTime(dst, data []byte) ([]byte, bool) {
	const firstSecond, lastSecond, day = -62167219200, 253402300799, 24 * 60 * 60 // the years 0 to 9999
	seconds, nanos := instantOf(data)
	r := wire.Reader{Data: data[12:]}
	location, _ := r.Bytes(), r.Bytes()
	offset := int64(int32(wire.Uint(r.Data[:4])))
	if local := seconds + offset; local < firstSecond || local > lastSecond || nanos >= 1e9 || offset%60 != 0 || max(offset, -offset) >= day {
		return dst, false
	}
	dst = time.Unix(seconds, int64(nanos)).In(time.FixedZone("", int(offset))).AppendFormat(dst, time.RFC3339Nano)
	if len(location) > 0 && string(location) != "Local" {
		dst = append(append(append(dst, '['), location...), ']')
	}
	return dst, true
}

func instantOf(data []byte) (seconds int64, nanos uint32) {
	return int64(wire.Uint(data[:8])), uint32(wire.Uint(data[8:12]))
}

// timeKey returns bytes that are in the order of the instants.
func timeKey(seconds int64, nanos uint32) (key [12]byte) {
	binary.BigEndian.PutUint64(key[:], uint64(seconds)^1<<63)
	binary.BigEndian.PutUint32(key[8:], nanos)
	return key
}

// againstTime compares the instant at a path with a constant.
func (c *compiler) againstTime(p *Path, op syntax.Op, o syntax.Operand) (filter, error) {
	text := o.Tokens[0].Text
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, err = time.Parse(time.DateOnly, text)
	}
	if err != nil || !o.Is(syntax.Text) {
		return nil, o.Errorf(`%s is a time; write one in quotes, as "2030-01-31" or "2030-01-31T18:00:00Z", or compare its .Unix`, p)
	}
	constant := timeKey(at.Unix(), uint32(at.Nanosecond()))
	return c.where(p, func(data []byte) bool {
		key := timeKey(instantOf(data))
		return op.Holds(slices.Compare(key[:], constant[:]))
	}), nil
}
