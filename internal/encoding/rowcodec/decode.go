package rowcodec

import (
	"math"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Decoder reads what an [Encoder] writes, with the fields of a struct in any order. Every field
// must be there: a line that was lost must not become a zero. It reuses its memory.
type Decoder struct {
	// Prefabs are the archive's keys. A key that is not among them is appended.
	Prefabs []string
	Limits  archive.Limits
	Memory  *overhead.Budget // if not nil, charged for new prefabs and for the entries of maps

	r       token.Reader
	row     []byte
	most    int // the length that row may reach
	spans   []span
	scratch []byte
	prefabs map[string]int
	names   map[*archive.Type]map[string]int
}

// Read consumes one value, and appends its row to dst. The row means nothing if r has failed.
func (d *Decoder) Read(dst []byte, r token.Reader, t *archive.Type) []byte {
	if d.most == 0 {
		d.most = int(min(int64(d.Limits.WithDefaults().Bytes), math.MaxUint32))
	}
	d.r = r
	d.row = dst
	d.value(t)
	return d.row
}

func (d *Decoder) value(t *archive.Type) {
	kind := d.r.Peek()
	switch {
	case kind == token.Invalid:
	case kind == token.Null && encoded.Nullable(t):
		d.r.Null()
		d.row = encoded.AppendZero(d.row, t)
	case encoded.IsComplex(t):
		d.exactly(encoded.Part(t), 2)
	case t.Kind == archive.Struct:
		d.fields(t)
	case t.Kind == archive.Union:
		d.union(t)
	case t.Kind == archive.Map:
		d.mapping(t)
	case t.Kind == archive.Pointer:
		d.row = append(d.row, 1)
		if encoded.Nullable(t.Elem) {
			d.exactly(t.Elem, 1)
		} else {
			d.value(t.Elem)
		}
	case t.Kind == archive.Array:
		d.exactly(t.Elem, t.Len)
	case t.Kind == archive.Slice:
		start := d.reserveLen()
		d.putLen(start, d.elements(t.Elem), t)
	default:
		d.scalar(t, kind)
	}
}

func (d *Decoder) exactly(elem *archive.Type, want int) {
	pos := d.r.Pos()
	if n := d.elements(elem); n != want {
		token.FailAt(d.r, pos, "this array must have a length of %d, and has %d", want, n)
	}
}

func (d *Decoder) elements(t *archive.Type) (n int) {
	if t.Kind == archive.Uint8 && d.r.Peek() == token.Binary {
		data := d.r.Text()
		d.row = append(d.row, data...)
		return len(data)
	}
	token.Open(d.r, token.Array)
	for ; d.r.More(); n++ {
		d.value(t)
		if d.r.Err() != nil {
			token.Within(d.r.Err(), "["+strconv.Itoa(n)+"]")
		}
		d.checkSize()
	}
	return n
}

func (d *Decoder) checkSize() {
	if len(d.row) > d.most {
		d.r.Fail(d.r.Pos(), archive.Exceeded("Bytes", d.most))
	}
}

// reserveLen leaves the one byte that most counts take, and returns its offset for putLen.
func (d *Decoder) reserveLen() int {
	d.row = append(d.row, 0)
	return len(d.row) - 1
}

func (d *Decoder) putLen(at, n int, t *archive.Type) {
	d.scratch = wire.AppendLen(d.scratch[:0], n, t.EntrySize())
	d.row = slices.Replace(d.row, at, at+1, d.scratch...)
}

// arrange rewrites the row from start on as the given parts of it.
func (d *Decoder) arrange(start int, spans []span) {
	d.scratch = d.scratch[:0]
	for _, s := range spans {
		d.scratch = append(d.scratch, d.row[s.from:s.to]...)
	}
	copy(d.row[start:], d.scratch)
}

func (d *Decoder) fields(t *archive.Type) {
	pos, done := d.r.Pos(), 0
	if !token.Open(d.r, token.Object) {
		return
	}
	for ; d.r.More(); done++ {
		key := d.r.Key()
		if done == len(t.Fields) || string(key) != t.Fields[done].Name {
			d.shuffled(t, done, key, pos)
			return
		}
		d.field(&t.Fields[done])
	}
	if done < len(t.Fields) {
		d.missing(t.Fields[done], pos)
	}
}

func (d *Decoder) field(f *archive.Field) {
	d.value(f.Type)
	if d.r.Err() != nil {
		token.Within(d.r.Err(), "."+f.Name)
	}
}

// shuffled reads the rest of a struct, from the first key that is out of order.
func (d *Decoder) shuffled(t *archive.Type, done int, key []byte, pos int) {
	first, start := len(d.spans), len(d.row)
	for range t.Fields[done:] {
		d.push(span{absent: true})
	}
	for {
		i, ok := d.find(t, key, "field")
		switch {
		case !ok:
		case i < done || !d.spans[first+i-done].absent:
			token.Failf(d.r, "the field %s occurs twice; remove one", token.Quote(key))
		default:
			from := len(d.row)
			d.field(&t.Fields[i])
			d.checkSize()
			d.spans[first+i-done] = span{from: uint32(from), to: uint32(len(d.row))}
		}
		if !d.r.More() {
			break
		}
		key = d.r.Key()
	}
	spans := d.spans[first:]
	d.spans = d.spans[:first]
	if i := slices.IndexFunc(spans, func(s span) bool { return s.absent }); i >= 0 {
		d.missing(t.Fields[done+i], pos)
	}
	if d.r.Err() == nil {
		d.arrange(start, spans)
	}
}

func (d *Decoder) missing(f archive.Field, pos int) {
	if d.r.Err() == nil {
		token.FailAt(d.r, pos, "the field %q is missing; add it, with a value of type %s", f.Name, f.Type)
	}
}

func (d *Decoder) union(t *archive.Type) {
	const shape = "an interface value is null, or an object with one key, which names its type"
	pos := d.r.Pos()
	if !token.Open(d.r, token.Object) || !d.r.More() {
		token.FailAt(d.r, pos, shape)
		return
	}
	if i, ok := d.find(t, d.r.Key(), "variant"); ok {
		d.row = wire.AppendInt(d.row, i+1)
		d.field(&t.Fields[i])
	}
	if d.r.More() {
		token.Failf(d.r, shape)
	}
}

// find returns the position of a field, variant or member, and fails if there is none.
func (d *Decoder) find(t *archive.Type, name []byte, what string) (int, bool) {
	i, ok := d.index(t)[string(name)]
	if !ok && d.r.Err() == nil {
		token.Failf(d.r, "there is no %s %s%s", what, token.Quote(name), suggest.Hint(string(name), encoded.Names(t)))
	}
	return i, ok
}

func (d *Decoder) index(t *archive.Type) map[string]int {
	index := d.names[t]
	if index == nil {
		index = map[string]int{}
		for i, name := range encoded.Names(t) {
			index[name] = i
		}
		if d.names == nil {
			d.names = map[*archive.Type]map[string]int{}
		}
		d.names[t] = index
	}
	return index
}
