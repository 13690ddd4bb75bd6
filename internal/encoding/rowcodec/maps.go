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
		return !slices.ContainsFunc(t.Members, func(m archive.Member) bool { return m.Name[0] == '-' || m.Name[0]-'0' < 10 })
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
		if e.r.Data = next.key; t.Key.Kind != archive.String {
			next.text = e.name(t.Key, encoded.Bits(&e.r, t.Key))
		}
		e.w.Key(next.text)
		e.r.Data = next.elem
		e.value(t.Elem, depth+1)
	}
	e.w.End()
	e.r, e.entries = rest, e.entries[:first]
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
		next.rank = bits<<32 | bits>>32
	case t.Kind.Signed():
		next.rank = bits ^ 1<<63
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

// A span is where a field, or an entry of a map, is in a row that is being read.
type span struct {
	from, to int
	keyEnd   int
	pos      int // in the input
	repeated bool
}

func (d *Decoder) mapping(t *archive.Type) {
	kind := d.r.Peek()
	if kind != token.Array && (kind != token.Object || !named(t.Key)) {
		if named(t.Key) {
			token.Unexpected(d.r, "an object")
		}
		token.Unexpected(d.r, "an array of [key, value] pairs")
		return
	}
	first, start := len(d.spans), d.reserveLen()
	for d.r.Enter(); d.r.More(); d.checkSize() {
		s := span{from: len(d.row), pos: d.r.Pos()}
		if kind == token.Array {
			d.pair(t, &s)
		} else {
			key := d.r.Key()
			d.text(t.Key, key)
			s.keyEnd = len(d.row)
			if d.value(t.Elem); d.r.Err() != nil {
				token.Within(d.r.Err(), "["+token.Quote(key)+"]")
			}
		}
		s.to = len(d.row)
		d.spans = append(d.spans, s)
	}
	spans := d.spans[first:]
	if d.spans = d.spans[:first]; d.r.Err() == nil {
		slices.SortFunc(spans, func(a, b span) int { return bytes.Compare(d.row[a.from:a.to], d.row[b.from:b.to]) })
		d.checkKeys(spans)
		d.arrange(start+1, spans)
		d.putLen(start, len(spans), t)
	}
}

func (d *Decoder) pair(t *archive.Type, s *span) {
	const shape = "an entry of this map is [key, value]"
	if !token.Open(d.r, token.Array) || !d.r.More() {
		token.FailAt(d.r, s.pos, shape)
	}
	d.value(t.Key)
	if s.keyEnd = len(d.row); !d.r.More() {
		token.FailAt(d.r, s.pos, shape)
	}
	if d.value(t.Elem); d.r.More() {
		s.repeated = d.r.Peek() == token.String && string(d.r.Text()) == repeated
		if !s.repeated || d.r.More() {
			token.FailAt(d.r, s.pos, shape)
		}
	}
}

// checkKeys looks for a key that occurs twice among sorted entries.
func (d *Decoder) checkKeys(spans []span) {
	var last *span
	for i := range spans {
		s := &spans[i]
		if s.repeated {
			continue
		}
		if last != nil && bytes.Equal(d.row[s.from:s.keyEnd], d.row[last.from:last.keyEnd]) {
			token.FailAt(d.r, max(s.pos, last.pos), "this key is also at %s; remove one", d.r.Place(min(s.pos, last.pos)))
			return
		}
		last = s
	}
}
