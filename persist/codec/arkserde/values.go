package arkserde

import (
	"encoding/base64"
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// values reads what encoding/json makes of Go values, by the game's types.
type values struct {
	r       token.Reader
	limits  archive.Limits
	rows    rowcodec.Decoder // numbers the prefabs
	arkType string
	renames map[string]string
	routes  map[route]int
	depth   int
}

func (v *values) mismatch(n *token.Node, format string, args ...any) {
	v.r.Fail(n.Pos, fault.New(fault.ErrSchema, format, args...))
}

func (v *values) entity(n *token.Node) archive.ID {
	if id := pair(v.r, n); id.Index() != 0 {
		return id
	}
	return 0
}

func (v *values) append(dst []byte, t *archive.Type, n *token.Node) []byte {
	if v.depth++; v.depth > token.MaxDepth(v.limits) {
		v.r.Fail(n.Pos, archive.Exceeded("Depth", v.limits.Depth))
	} else if len(dst) > v.limits.Bytes {
		v.r.Fail(n.Pos, archive.Exceeded("Bytes", v.limits.Bytes))
	}
	if v.r.Err() == nil {
		dst = v.convert(dst, t, n)
	}
	v.depth--
	return dst
}

func (v *values) convert(dst []byte, t *archive.Type, n *token.Node) []byte {
	switch k := t.Kind; {
	case n.Kind == token.Null && (k == archive.Slice || k == archive.Map || k == archive.Pointer || k == archive.Union):
		return append(dst, 0)
	case k == archive.Pointer:
		return v.append(append(dst, 1), t.Elem, n)
	case k == archive.Entity && n.Kind == token.Array:
		return wire.AppendUint(dst, uint64(v.entity(n)), 8)
	case k == archive.Struct && n.Kind == token.Object:
		return v.fields(dst, t, n.Elems)
	case k == archive.Map && n.Kind == token.Object:
		return v.entries(dst, t, n)
	case k == archive.Slice && n.Kind == token.Array:
		return v.elements(wire.AppendLen(dst, len(n.Elems), t.EntrySize()), t, n)
	case k == archive.Array && n.Kind == token.Array && len(n.Elems) == t.Len:
		return v.elements(dst, t, n)
	case k == archive.Bool && n.Kind == token.Bool:
		return wire.AppendBool(dst, n.Bool)
	case k == archive.String && n.Kind == token.Number: // a big.Int or a json.Number
		return wire.AppendText(dst, n.Number.Text)
	case k > archive.Bool && k <= archive.Float64 && n.Kind == token.Number:
		return v.number(dst, t, n, n.Number)
	case n.Kind == token.String:
		return v.text(dst, t, n)
	}
	return v.misfit(dst, t, n)
}

func (v *values) misfit(dst []byte, t *archive.Type, n *token.Node) []byte {
	found := n.Kind.String()
	switch n.Kind {
	case token.String:
		found = token.Quote(n.Text)
	case token.Array:
		found += " of " + strconv.Itoa(len(n.Elems))
	default:
	}
	v.mismatch(n, "the save has %s where the game has %s; give the field the type that it had in Ark", found, t)
	return dst
}

func (v *values) number(dst []byte, t *archive.Type, n *token.Node, number token.Numeral) []byte {
	var bits uint64
	var err error
	if t.Kind.Integer() {
		bits, err = number.Int(t.Size(), t.Kind.Signed())
	} else {
		bits, err = number.Float(t.Size())
	}
	if err != nil {
		v.mismatch(n, "%v", err)
	}
	return wire.AppendUint(dst, bits, t.Size())
}

// momentType is how package persist saves a time.Time.
const momentType = "{Unix int64, Nanos uint32, Location string, Zone string, Offset int32}"

// text reads a string, which is also the form of a key, of bytes, of a time and of a field tagged ",string".
func (v *values) text(dst []byte, t *archive.Type, n *token.Node) []byte {
	switch k := t.Kind; {
	case k == archive.String:
		return wire.AppendText(dst, n.Text)
	case k == archive.Prefab && n.Text == "":
		return wire.AppendUint(dst, 0, t.Size())
	case k == archive.Prefab:
		ref, err := v.rows.Prefab([]byte(n.Text))
		if err != nil {
			v.r.Fail(n.Pos, err)
		}
		return wire.AppendUint(dst, ref, t.Size())
	case k == archive.Bool && (n.Text == "true" || n.Text == "false"):
		return wire.AppendBool(dst, n.Text == "true")
	case k > archive.Bool && k <= archive.Float64:
		for _, m := range t.Members {
			if m.Name == n.Text {
				return wire.AppendUint(dst, m.Value, t.Size())
			}
		}
		if _, err := strconv.ParseFloat(n.Text, 64); err != nil && len(t.Members) > 0 {
			v.mismatch(n, "there is no member %s%s", token.Quote(n.Text), suggest.Hint(n.Text, encoded.Names(t)))
		}
		return v.number(dst, t, n, token.Numeral{Text: []byte(n.Text)})
	case k == archive.Slice && t.Elem.Kind == archive.Uint8:
		if data, err := base64.StdEncoding.DecodeString(n.Text); err == nil {
			return append(wire.AppendLen(dst, len(data), 1), data...)
		}
	case k == archive.Struct && t.String() == momentType:
		if at, err := time.Parse(time.RFC3339Nano, n.Text); err == nil {
			return appendMoment(dst, at)
		}
	}
	return v.misfit(dst, t, n)
}

// appendMoment names no location, since the text has only an offset.
func appendMoment(dst []byte, at time.Time) []byte {
	zone := ""
	_, offset := at.Zone()
	if offset == 0 {
		zone = "UTC"
	}
	dst = wire.AppendUint(wire.AppendUint(dst, uint64(at.Unix()), 8), uint64(at.Nanosecond()), 4)
	return wire.AppendUint(wire.AppendText(wire.AppendText(dst, ""), zone), uint64(offset), 4)
}

func (v *values) elements(dst []byte, t *archive.Type, n *token.Node) []byte {
	for i := range n.Elems {
		if dst = v.append(dst, t.Elem, &n.Elems[i]); v.r.Err() != nil {
			token.Within(v.r.Err(), "["+strconv.Itoa(i)+"]")
			break
		}
	}
	return dst
}

func (v *values) entries(dst []byte, t *archive.Type, n *token.Node) []byte {
	var sorter wire.Sorter
	seen := make(map[string]bool, len(n.Elems))
	dst = wire.AppendLen(dst, len(n.Elems), t.EntrySize())
	for i := range n.Elems {
		entry, from := &n.Elems[i], len(dst)
		sorter.Mark(dst)
		if dst = v.append(dst, t.Key, &token.Node{Kind: token.String, Text: entry.Key, Pos: entry.Pos}); seen[string(dst[from:])] {
			v.mismatch(entry, "this key and another are the same %s", t.Key)
		}
		seen[string(dst[from:])] = true
		if dst = v.append(dst, t.Elem, entry); v.r.Err() != nil {
			token.Within(v.r.Err(), "["+token.Quote(entry.Key)+"]")
			break
		}
	}
	sorter.Sort(dst, 0)
	return dst
}
