package rowcodec

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// repeated marks a pair whose key has the bytes of another's. Go allows that for NaNs and pointers;
// without the mark it is a slip of the hand.
const repeated = "repeated"

// named reports whether keys of type t can be the keys of an object.
func named(t *archive.Type) bool {
	if t.Kind.Integer() {
		return !slices.ContainsFunc(t.Members, func(m archive.Member) bool { return token.LooksNumeric(m.Name) })
	}
	return t.Kind == archive.String || t.Kind == archive.Entity || t.Kind == archive.Prefab
}

// An entry is one of a map that is being written.
type entry struct {
	key, elem []byte
	text      string // a key that is a string or a prefab
	rank      uint64 // a key that is a number or an entity, in the order that a person expects
}

func (e *Encoder) mapping(t *archive.Type, n int, layout token.Layout, depth int) {
	first, object := len(e.entries), named(t.Key)
	for i := range n {
		next := entry{key: encoded.Skip(&e.r, t.Key), elem: encoded.Skip(&e.r, t.Elem)}
		object = object && e.rank(t.Key, &next) && (i == 0 || !bytes.Equal(next.key, e.entries[first+i-1].key))
		e.entries = append(e.entries, next)
	}
	rest, entries := e.r, e.entries[first:]
	if object {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.text, b.text)) })
		e.w.Object(n, layout)
	} else {
		e.w.Array(n, layout)
	}
	for i, next := range entries {
		if !object {
			e.pair(t, next, i > 0 && bytes.Equal(next.key, entries[i-1].key), depth)
			continue
		}
		if t.Key.Kind != archive.String {
			e.r.Data = next.key
			next.text = e.name(t.Key, encoded.Bits(&e.r, t.Key))
		}
		e.w.Key(next.text)
		e.r.Data = next.elem
		e.value(t.Elem, depth+1)
	}
	e.w.End()
	e.r = rest
	e.entries = e.entries[:first]
}

// rank prepares an entry for sorting, and reports whether its key has a name.
func (e *Encoder) rank(t *archive.Type, next *entry) bool {
	r := wire.Reader{Data: next.key}
	if t.Kind == archive.String {
		next.text = token.View(r.Bytes())
		return utf8.ValidString(next.text)
	}
	switch bits := encoded.Bits(&r, t); {
	case t.Kind == archive.Prefab && bits == 0:
		return false
	case t.Kind == archive.Prefab:
		next.text = e.Prefabs[bits-1]
	case t.Kind == archive.Entity:
		next.rank = bits<<32 | bits>>32 // The index comes before the generation.
	case t.Kind.Signed():
		next.rank = bits ^ 1<<63 // Negative numbers come first.
	default:
		next.rank = bits
	}
	return true
}

func (e *Encoder) pair(t *archive.Type, next entry, again bool, depth int) {
	if again {
		e.w.Array(3, token.Inline)
	} else {
		e.w.Array(2, token.Inline)
	}
	e.r.Data = next.key
	e.value(t.Key, depth+1)
	e.r.Data = next.elem
	e.value(t.Elem, depth+1)
	if again {
		e.w.Text(repeated)
	}
	e.w.End()
}

// A span is where a field, or an entry of a map, is in a row that is being read. It is small because a
// map needs one for each entry.
type span struct {
	from, to uint32
	pos      uint32 // of an entry in the input, for a message
	repeated bool   // the entry is marked as having the key of another
	absent   bool   // the field has not been read
}

// spanCost allows for the old and the new array while the list of spans grows.
const spanCost = 2 * 16

func (d *Decoder) push(s span) {
	before := cap(d.spans)
	d.spans = append(d.spans, s)
	if err := d.Memory.TakeEach(cap(d.spans)-before, spanCost); err != nil {
		d.r.Fail(d.r.Pos(), err)
	}
}

func (d *Decoder) mapping(t *archive.Type) {
	kind := d.r.Peek()
	switch {
	case kind == token.Array, kind == token.Object && named(t.Key):
	case named(t.Key):
		token.Unexpected(d.r, "an object")
		return
	default:
		token.Unexpected(d.r, "an array of [key, value] pairs")
		return
	}
	first, start := len(d.spans), d.reserveLen()
	d.r.Enter()
	for d.r.More() {
		s := span{from: uint32(len(d.row)), pos: uint32(d.r.Pos())}
		if kind == token.Array {
			s.repeated = d.pair(t)
		} else {
			d.member(t)
		}
		s.to = uint32(len(d.row))
		d.push(s)
		d.checkSize()
	}
	spans := d.spans[first:]
	d.spans = d.spans[:first]
	if d.r.Err() != nil {
		return
	}
	slices.SortFunc(spans, func(a, b span) int { return bytes.Compare(d.row[a.from:a.to], d.row[b.from:b.to]) })
	d.checkKeys(t.Key, spans)
	d.arrange(start+1, spans)
	d.putLen(start, len(spans), t)
}

// member reads an entry of a map that is written as an object.
func (d *Decoder) member(t *archive.Type) {
	key := d.r.Key()
	d.text(t.Key, key)
	d.value(t.Elem)
	if d.r.Err() != nil {
		token.Within(d.r.Err(), "["+token.Quote(key)+"]")
	}
}

// pair reads an entry of a map that is written as an array, and reports whether it is marked as repeated.
func (d *Decoder) pair(t *archive.Type) (marked bool) {
	const shape = "an entry of this map is [key, value]"
	pos := d.r.Pos()
	token.Open(d.r, token.Array)
	for _, part := range [...]*archive.Type{t.Key, t.Elem} {
		if !d.r.More() {
			token.FailAt(d.r, pos, shape)
		}
		d.value(part)
	}
	if !d.r.More() {
		return false
	}
	marked = d.r.Peek() == token.String && string(d.r.Text()) == repeated
	if !marked || d.r.More() {
		token.FailAt(d.r, pos, shape)
	}
	return marked
}

// checkKeys looks for a key that occurs twice among sorted entries.
func (d *Decoder) checkKeys(t *archive.Type, spans []span) {
	var last *span
	var lastKey []byte
	for i := range spans {
		s := &spans[i]
		if s.repeated {
			continue
		}
		key := encoded.Skip(&wire.Reader{Data: d.row[s.from:s.to]}, t)
		if last != nil && bytes.Equal(key, lastKey) {
			earlier := int(min(s.pos, last.pos))
			later := int(max(s.pos, last.pos))
			token.FailAt(d.r, later, "this key is also at %s; remove one", d.r.Place(earlier))
			return
		}
		last, lastKey = s, key
	}
}
