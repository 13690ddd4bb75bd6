package inspect

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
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

// IsTime reports whether the value is a time.Time that [World.Text] shows as a date.
func (n Node) IsTime() bool {
	if !isTime(n.Type) {
		return false
	}
	_, exact := appendTime(nil, n.Data)
	return exact
}

// A zone is the fields of a saved time that follow its instant.
type zone struct {
	location, name string
	offset         int // seconds east of UTC
}

func zoneOf(data []byte) (z zone) {
	r := wire.Reader{Data: data[12:]}
	z.location = string(r.Bytes())
	z.name = string(r.Bytes())
	z.offset = int(int32(wire.Uint(r.Data[:4])))
	return z
}

// shownLocation returns the location that follows a time in brackets, if any does.
func (z zone) shownLocation() string {
	if z.location == "Local" {
		return ""
	}
	return z.location
}

// appendTime writes a time as RFC 9557 does, or returns false if that could not show it exactly.
func appendTime(dst, data []byte) ([]byte, bool) {
	const firstSecond, lastSecond, day = -62167219200, 253402300799, 24 * 60 * 60 // the years 0 to 9999
	seconds, nanos := instantOf(data)
	z := zoneOf(data)
	local := seconds + int64(z.offset)
	if local < firstSecond || local > lastSecond || nanos >= 1e9 || z.offset%60 != 0 || z.offset <= -day || z.offset >= day {
		return dst, false
	}
	dst = time.Unix(seconds, int64(nanos)).In(time.FixedZone("", z.offset)).AppendFormat(dst, time.RFC3339Nano)
	if location := z.shownLocation(); location != "" {
		dst = append(dst, "["+location+"]"...)
	}
	return dst, true
}

// parseInstant reads RFC 3339, or a date, which is midnight in UTC.
func parseInstant(text string) (time.Time, error) {
	if at, err := time.Parse(time.DateOnly, text); err == nil {
		return at, nil
	}
	return time.Parse(time.RFC3339, text)
}

// parseTime encodes what [appendTime] writes. The text does not show the name of the zone, so that is
// taken from old, the time that it replaces, if the offset and location are the same.
func parseTime(text string, old []byte) ([]byte, error) {
	var z zone
	stamp := text
	if inner, bracketed := strings.CutSuffix(text, "]"); bracketed {
		stamp, z.location, _ = strings.Cut(inner, "[")
	}
	at, err := parseInstant(stamp)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time; write it as 2030-01-31, 2030-01-31T18:00:00Z or 2030-01-31T19:00:00+01:00[Europe/Paris]", text)
	}
	_, z.offset = at.Zone()
	if z == (zone{}) {
		z.name = "UTC"
	}
	if len(old) > 0 {
		if before := zoneOf(old); before.offset == z.offset && before.shownLocation() == z.location {
			z = before
		}
	}
	data := wire.AppendUint(nil, uint64(at.Unix()), 8)
	data = wire.AppendUint(data, uint64(at.Nanosecond()), 4)
	data = wire.AppendText(data, z.location)
	data = wire.AppendText(data, z.name)
	return wire.AppendUint(data, uint64(z.offset), 4), nil
}

// badTimes counts the times in a value whose nanoseconds a game would refuse.
func badTimes(t *archive.Type, data []byte) (n int) {
	if !t.Holds(archive.String) || !t.Holds(archive.Uint32) {
		return 0
	}
	if isTime(t) {
		if _, nanos := instantOf(data); nanos >= 1e9 {
			return 1
		}
		return 0
	}
	target := Node{Type: t, Data: data}.Target()
	if target.Type != t {
		return badTimes(target.Type, target.Data)
	}
	for p := range parts(t, data) {
		if p.key != nil {
			n += badTimes(t.Key, p.key)
		}
		n += badTimes(p.t, p.data)
	}
	return n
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
	at, err := parseInstant(o.Tokens[0].Text)
	if err != nil || !o.Is(syntax.Text) {
		return nil, o.Errorf(`%s is a time; write one in quotes, as "2030-01-31" or "2030-01-31T18:00:00Z", or compare its .Unix`, p)
	}
	constant := timeKey(at.Unix(), uint32(at.Nanosecond()))
	return c.where(p, func(data []byte) bool {
		key := timeKey(instantOf(data))
		return op.Holds(slices.Compare(key[:], constant[:]))
	}), nil
}
