package govalue

import (
	"errors"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Decoder turns valid rows of a plan's type into values, which share no memory with them. Its errors
// are of type [*FieldError]. The zero value is ready for use, and bounds nothing.
type Decoder struct {
	// Remap, if not nil, is given to the Remap of each value that has one.
	Remap func(storage.Entity) storage.Entity
	// Loading, if not nil, bounds Memory.
	Loading *Loading
	// Memory is what the values so far take.
	Memory int64

	r         wire.Reader
	text      []byte // spare room for strings; what they take of it is never written again
	salvaging bool   // what its own type refuses becomes zero
	failure
}

// Reserve counts n bytes that the caller is about to allocate.
func (d *Decoder) Reserve(n int64) error {
	d.Memory += n
	if d.Loading == nil {
		return nil
	}
	return CheckMemory(d.Memory, d.Loading.Limits)
}

// reserve is Reserve within a walk. It reports whether the walk goes on.
func (d *Decoder) reserve(n int64) bool {
	d.fail(d.Reserve(n))
	return d.err == nil
}

// Column fills the zero values at base, one for each of ids. Its errors say where they are, as [Locate] does.
func (d *Decoder) Column(p *Plan, base raw.Pointer, c *archive.Column, ids []archive.ID) error {
	for first := 0; first < len(ids); {
		row, err := d.rows(p, base, c, first, len(ids))
		if err == nil {
			break
		}
		row = min(row, len(ids)-1) // that the data ran out is noticed only after the last row
		err = Locate(err, c.Schema.Name, c.Schema.Role, ids[row])
		if err := d.Salvage(err, p, p.element(base, row), c.Row(row)); err != nil {
			return err
		}
		first = row + 1
	}
	return nil
}

// rows decodes the rows from first up to end. With an error it returns the row at fault.
func (d *Decoder) rows(p *Plan, base raw.Pointer, c *archive.Column, first, end int) (row int, err error) {
	defer d.finish(&err)
	d.r = wire.Reader{Data: c.Rows(first, end)}
	for row = first; row < end; row++ {
		d.value(p, p.element(base, row))
		if d.err != nil {
			break
		}
	}
	return row, nil
}

// Row fills the zero value at v.
func (d *Decoder) Row(p *Plan, v raw.Pointer, row []byte) (err error) {
	defer d.finish(&err)
	d.r = wire.Reader{Data: row}
	d.value(p, v)
	return nil
}

// Salvage decodes a row again that failed with the given error, with zero for each value that its own type
// refuses. It returns the error instead if that was not the cause, or the load does not salvage.
func (d *Decoder) Salvage(cause error, p *Plan, v raw.Pointer, row []byte) error {
	if d.Loading == nil || !errors.Is(cause, ErrRejected) {
		return cause
	}
	if !d.Loading.Salvage {
		return fault.New(fault.ErrSchema, "%w; persist.Salvage() would load it as zero", cause)
	}
	p.At(v).SetZero()
	d.salvaging = true
	err := d.Row(p, v, row)
	d.salvaging = false
	if err != nil {
		return err
	}
	return d.Reserve(d.Loading.Reject(cause))
}

// finish is deferred. Saved data can make a game's hook panic, or name a variant that cannot be the key
// of a map.
func (d *Decoder) finish(err *error) {
	if cause := recover(); cause != nil {
		d.fail(fault.New(fault.ErrSchema, "decoding the saved value panicked: %v", cause))
	}
	d.fail(d.r.Err)
	if d.err != nil {
		*err = d.explain()
	}
}

// noElements is where empty slices that are not nil point.
var noElements struct{}

func (d *Decoder) value(p *Plan, v raw.Pointer) {
	for i := range p.steps {
		s := &p.steps[i]
		at := raw.Add(v, s.offset)
		switch s.op {
		case opCopy:
			copy(raw.Bytes(at, s.size), d.r.Take(s.size))
		case opString:
			*raw.As[string](at) = d.string()
		default:
			d.nested(s, at)
			if d.err != nil {
				d.in(s.path)
				return
			}
		}
	}
}

func (d *Decoder) nested(s *step, at raw.Pointer) {
	switch p := s.of; s.op {
	case opNumber:
		d.number(at, s)
	case opArray:
		d.elements(p.Elem, at, s.size)
	case opSlice:
		d.slice(p, at)
	case opPointer:
		if d.r.Bool() && d.reserve(p.Elem.Memory(1)) {
			target := raw.Target(reflect.New(p.Elem.Go))
			*raw.As[raw.Pointer](at) = target
			d.value(p.Elem, target)
		}
	case opMap:
		d.entries(p, at)
	case opUnion:
		d.variant(p, at)
	case opStandIn:
		d.standIn(p, at)
	case opReset:
		// Release 1 saved whatever such a field held.
		discarded := p.borrow()
		d.value(p, discarded.at)
		p.giveBack(discarded)
	case opFixup:
		p.fixup(at)
	default:
		if d.Remap != nil {
			p.remap(at, d.Remap)
		}
	}
}

// string packs short strings into shared blocks, which saves an allocation for each.
func (d *Decoder) string() string {
	const block = 4096
	b := d.r.Bytes()
	if len(b) == 0 || len(b) > block/16 {
		return string(b)
	}
	if len(b) > len(d.text) {
		d.text = make([]byte, min(block, len(b)+len(d.r.Data)))
	}
	copy(d.text, b)
	s := raw.String(d.text[:len(b)])
	d.text = d.text[len(b):]
	return s
}

func (d *Decoder) slice(p *Plan, at raw.Pointer) {
	slice := raw.As[sliceHeader](at)
	n := d.r.Len(p.Elem.Min)
	if n == 0 {
		slice.data = raw.Of(&noElements)
	}
	if n > 0 && d.reserve(p.Elem.Memory(n)) {
		p.At(at).Grow(n)
		slice.len = n
		d.elements(p.Elem, slice.data, n)
	}
}

func (d *Decoder) elements(p *Plan, base raw.Pointer, n int) {
	if p.flat {
		p.Scatter(base, d.r.Take(n*p.Min), n)
		return
	}
	for i := range n {
		d.value(p, p.element(base, i))
		if d.err != nil {
			d.inElement(i)
			return
		}
	}
}

func (d *Decoder) entries(p *Plan, at raw.Pointer) {
	n := d.r.Len(p.Key.Min + p.Elem.Min)
	if n < 0 || !d.reserve(p.mapMemory(n)) {
		return
	}
	m := reflect.MakeMapWithSize(p.Go, n)
	key, elem := p.Key.borrow(), p.Elem.borrow()
	for i := 0; i < n && d.err == nil; i++ {
		d.entry(p, m, key, elem)
	}
	p.At(at).Set(m)
	p.Key.giveBack(key)
	p.Elem.giveBack(elem)
}

func (d *Decoder) entry(p *Plan, m reflect.Value, key, elem *scratch) {
	key.SetZero()
	d.value(p.Key, key.at)
	if d.err != nil {
		d.in("[key]")
		return
	}
	elem.SetZero()
	d.value(p.Elem, elem.at)
	if d.err != nil {
		d.inEntry(key.Value)
		return
	}
	before := m.Len()
	m.SetMapIndex(key.Value, elem.Value)
	if m.Len() == before && !d.salvaging {
		d.fail(fault.New(fault.ErrSchema, "two keys of the map load as the same %v, so an entry would be lost; keep in the key's saved form all that tells keys apart", p.Key.Go))
	}
}

func (d *Decoder) variant(p *Plan, at raw.Pointer) {
	n := d.r.Int(len(p.Fields))
	if n == 0 {
		return
	}
	f := &p.Fields[n-1]
	if !d.reserve(f.Plan.Memory(1)) {
		return
	}
	held := f.Plan.borrow()
	d.value(f.Plan, held.at)
	if d.err != nil {
		d.in(".(" + f.Name + ")")
	}
	p.At(at).Set(held.Value)
	f.Plan.giveBack(held)
}

func (d *Decoder) number(at raw.Pointer, s *step) {
	bits := d.r.Uint(s.width)
	switch s.size {
	case 1:
		*raw.As[uint8](at) = uint8(bits)
	case 2:
		*raw.As[uint16](at) = uint16(bits)
	case 4:
		*raw.As[uint32](at) = uint32(bits)
	default:
		*raw.As[uint64](at) = bits
	}
	if s.size < s.width && loadNumber(at, s) != bits {
		d.fail(fault.New(fault.ErrSchema, "a saved number does not fit an int on this 32-bit machine; declare the field as int64"))
	}
}
