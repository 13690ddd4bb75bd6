package rowcodec

import (
	"bytes"
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func (d *Decoder) scalar(t *archive.Type, kind token.Kind) {
	float := t.Kind == archive.Float32 || t.Kind == archive.Float64
	switch {
	case float && kind == token.Number:
		bits, err := d.r.Number().Float(t.Size())
		d.put(t, bits, err)
	case float && kind == token.String:
		d.put(t, d.special(d.r.Text(), t.Size()), nil)
	case float:
		token.Unexpected(d.r, "a number")
	case t.Kind == archive.Bool:
		d.row = wire.AppendBool(d.row, token.ReadBool(d.r))
	case kind == token.String, kind == token.Binary && t.Kind == archive.String:
		d.text(t, d.r.Text())
	case t.Kind == archive.Entity:
		d.put(t, uint64(ReadID(d.r)), nil)
	case t.Kind == archive.Prefab:
		token.Unexpected(d.r, "the key of a prefab")
	case t.Kind != archive.String:
		d.put(t, token.ReadInt(d.r, t.Size(), t.Kind.Signed()), nil)
	case kind == token.Object:
		d.base64()
	default:
		token.Unexpected(d.r, "a string")
	}
}

func (d *Decoder) put(t *archive.Type, bits uint64, err error) {
	if err != nil {
		d.r.Fail(d.r.Pos(), err)
	}
	d.row = wire.AppendUint(d.row, bits, t.Size())
}

// text appends a string, entity, prefab or integer that the input has as a string or a key.
func (d *Decoder) text(t *archive.Type, text []byte) {
	switch t.Kind {
	case archive.String:
		d.row = wire.AppendText(d.row, text)
	case archive.Entity:
		d.put(t, uint64(parseID(d.r, text)), nil)
	case archive.Prefab:
		d.put(t, d.Prefab(d.r, text), nil)
	default:
		if len(t.Members) > 0 {
			_, member := d.index(t)[string(text)]
			if numeric := len(text) > 0 && (text[0] == '-' || text[0]-'0' < 10); member || !numeric {
				i, _ := d.find(t, text, "member")
				d.put(t, t.Members[i].Value, nil)
				return
			}
		}
		bits, err := token.Numeral{Text: text}.Int(t.Size(), t.Kind.Signed())
		d.put(t, bits, err)
	}
}

// Prefab returns the reference to a key that was just read from r.
func (d *Decoder) Prefab(r token.Reader, key []byte) uint64 {
	if d.prefabs == nil {
		d.prefabs, d.Prefabs = map[string]int{}, slices.Clip(d.Prefabs)
		for i, known := range d.Prefabs {
			d.prefabs[known] = i + 1
		}
	}
	n := d.prefabs[string(key)]
	if n == 0 {
		if len(key) == 0 || !utf8.Valid(key) {
			token.Failf(r, "%s cannot be the key of a prefab; write null for none", token.Quote(key))
			return 0
		}
		d.Prefabs = append(d.Prefabs, string(key))
		n = len(d.Prefabs)
		d.prefabs[d.Prefabs[n-1]] = n
	}
	return uint64(n)
}

// ReadID consumes an entity: a string such as "12v3", or an index.
func ReadID(r token.Reader) archive.ID {
	switch r.Peek() {
	case token.String:
		return parseID(r, r.Text())
	case token.Number:
		return archive.ID(token.ReadInt(r, 4, false))
	default:
		token.Unexpected(r, `an entity, such as "12" or "12v3"`)
		return 0
	}
}

func parseID(r token.Reader, text []byte) archive.ID {
	id, err := archive.ParseID(token.View(text))
	if err != nil {
		token.Failf(r, `%s is not an entity; write its index, as in "12", or its index and generation, as in "12v3"`, token.Quote(text))
	}
	return id
}

// special returns a float that is written as a string.
func (d *Decoder) special(text []byte, width int) uint64 {
	sign, infinity, nan := uint64(1)<<63, math.Float64bits(math.Inf(1)), math.Float64bits(math.NaN())
	if width == 4 {
		sign, infinity, nan = 1<<31, 0x7f800000, 0x7fc00000
	}
	switch string(text) {
	case "Infinity", "+Infinity", "Inf", "+Inf":
		return infinity
	case "-Infinity", "-Inf":
		return sign | infinity
	case "NaN":
		return nan
	}
	if digits, ok := bytes.CutPrefix(text, []byte("NaN:")); ok {
		if bits, err := strconv.ParseUint(string(digits), 16, 8*width); err == nil && bits&^sign > infinity {
			return bits
		}
	}
	bits, err := token.Numeral{Text: text}.Float(width)
	if err != nil {
		d.r.Fail(d.r.Pos(), err)
	}
	return bits
}

// base64 reads a string that is not UTF-8.
func (d *Decoder) base64() {
	pos := d.r.Pos()
	if d.r.Enter(); d.r.More() && string(d.r.Key()) == "base64" && d.r.Peek() == token.String {
		var err error
		if d.scratch, err = base64.StdEncoding.AppendDecode(d.scratch[:0], d.r.Text()); err == nil && !d.r.More() {
			d.row = wire.AppendText(d.row, d.scratch)
			return
		}
	}
	token.FailAt(d.r, pos, `expected a string, or {"base64": "..."} for one that is not UTF-8`)
}
