package rowcodec

import (
	"encoding/base64"
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func (d *Decoder) scalar(t *archive.Type, kind token.Kind) {
	float := encoded.IsFloat(t)
	switch {
	case float && kind == token.Number:
		bits, err := d.r.Number().Float(t.Size())
		d.put(t, bits, err)
	case float && kind == token.String:
		bits, err := token.ParseFloat(token.View(d.r.Text()), t.Size())
		d.put(t, bits, err)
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
		ref, err := d.Prefab(text)
		d.put(t, ref, err)
	default:
		if len(t.Members) > 0 {
			_, member := d.index(t)[string(text)]
			if member || !token.LooksNumeric(token.View(text)) {
				i, _ := d.find(t, text, "member")
				d.put(t, t.Members[i].Value, nil)
				return
			}
		}
		bits, err := token.Numeral{Text: text}.Int(t.Size(), t.Kind.Signed())
		d.put(t, bits, err)
	}
}

// Prefab returns the reference to a key.
func (d *Decoder) Prefab(key []byte) (uint64, error) {
	if d.prefabs == nil {
		d.Prefabs = slices.Clip(d.Prefabs) // The caller's list must not be appended to.
		d.prefabs = map[string]int{}
		for i, known := range d.Prefabs {
			d.prefabs[known] = i + 1
		}
	}
	if n := d.prefabs[string(key)]; n > 0 {
		return uint64(n), nil
	}
	if len(key) == 0 || !utf8.Valid(key) {
		return 0, fault.Corrupt("%s cannot be the key of a prefab; write null for none", token.Quote(key))
	}
	if err := d.Memory.Take(overhead.Key + len(key)); err != nil {
		return 0, err
	}
	name := string(key)
	d.Prefabs = append(d.Prefabs, name)
	d.prefabs[name] = len(d.Prefabs)
	return uint64(len(d.Prefabs)), nil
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

// base64 reads a string that is not UTF-8.
func (d *Decoder) base64() {
	const shape = `expected a string, or {"base64": "..."} for one that is not UTF-8`
	pos := d.r.Pos()
	d.r.Enter()
	if !d.r.More() || string(d.r.Key()) != "base64" || d.r.Peek() != token.String {
		token.FailAt(d.r, pos, shape)
		return
	}
	var err error
	d.scratch, err = base64.StdEncoding.AppendDecode(d.scratch[:0], d.r.Text())
	if err != nil || d.r.More() {
		token.FailAt(d.r, pos, shape)
		return
	}
	d.row = wire.AppendText(d.row, d.scratch)
}
