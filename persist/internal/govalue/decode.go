package govalue

import (
	"reflect"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Decoder turns valid rows of a plan's type into values, which share no memory with them. Its errors
// are of type [*FieldError].
type Decoder struct {
	// Remap, if not nil, is given to the Remap of each value that has one.
	Remap func(storage.Entity) storage.Entity

	r    wire.Reader
	text []byte // spare room for strings; what they take of it is never written again
	failure
}

// Column fills the n zero values at base. With an error it returns the row at fault.
func (d *Decoder) Column(p *Plan, base unsafe.Pointer, c *archive.Column, n int) (row int, err error) {
	defer d.finish(&err)
	for d.r = (wire.Reader{Data: c.Data}); row < n; row++ {
		if d.value(p, unsafe.Add(base, uintptr(row)*p.size)); d.err != nil {
			break
		}
	}
	return row, nil
}

// Row fills the zero value at v.
func (d *Decoder) Row(p *Plan, v unsafe.Pointer, row []byte) (err error) {
	defer d.finish(&err)
	d.r = wire.Reader{Data: row}
	d.value(p, v)
	return nil
}

// finish is deferred. Saved data can make a game's unmarshaler panic, or name a variant that cannot be
// the key of a map.
func (d *Decoder) finish(err *error) {
	if cause := recover(); cause != nil {
		d.fail(fault.New(fault.ErrSchema, "decoding the saved value panicked: %v", cause))
	}
	if d.fail(d.r.Err); d.err != nil {
		*err = d.explain()
	}
}

// noElements is where empty slices that are not nil point.
var noElements struct{}

func (d *Decoder) value(p *Plan, v unsafe.Pointer) {
	for i := range p.steps {
		s := &p.steps[i]
		at := unsafe.Add(v, s.offset)
		switch s.op {
		case opCopy:
			copy(bytesAt(at, s.size), d.r.Take(s.size))
		case opString:
			*(*string)(at) = d.string()
		default:
			if d.nested(s, at); d.err != nil {
				d.in(s.path)
				return
			}
		}
	}
}

func (d *Decoder) nested(s *step, at unsafe.Pointer) {
	switch p := s.of; s.op {
	case opNumber:
		d.number(at, s)
	case opArray:
		d.elements(p.Elem, at, s.size)
	case opSlice:
		slice := (*sliceHeader)(at)
		if n := d.r.Len(p.Elem.Min); n == 0 {
			slice.data = unsafe.Pointer(&noElements)
		} else if n > 0 {
			p.At(at).Grow(n)
			slice.len = n
			d.elements(p.Elem, slice.data, n)
		}
	case opPointer:
		if d.r.Bool() {
			*(*unsafe.Pointer)(at) = reflect.New(p.Elem.Go).UnsafePointer()
			d.value(p.Elem, *(*unsafe.Pointer)(at))
		}
	case opMap:
		d.entries(p, at)
	case opUnion:
		d.variant(p, at)
	case opStandIn:
		d.standIn(p, at)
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
	s := unsafe.String(&d.text[0], copy(d.text, b))
	d.text = d.text[len(b):]
	return s
}

func (d *Decoder) elements(p *Plan, base unsafe.Pointer, n int) {
	if p.flat {
		p.Scatter(base, d.r.Take(n*p.Min), n)
		return
	}
	for i := range n {
		if d.value(p, unsafe.Add(base, uintptr(i)*p.size)); d.err != nil {
			d.inElement(i)
			return
		}
	}
}

func (d *Decoder) entries(p *Plan, at unsafe.Pointer) {
	n := d.r.Len(p.Key.Min + p.Elem.Min)
	if n < 0 {
		return
	}
	m, key, elem := reflect.MakeMapWithSize(p.Go, n), p.Key.borrow(), p.Elem.borrow()
	for i := 0; i < n && d.err == nil; i++ {
		key.SetZero()
		elem.SetZero()
		if d.value(p.Key, key.at); d.err != nil {
			d.in("[key]")
		} else if d.value(p.Elem, elem.at); d.err != nil {
			d.inEntry(key.Value)
		} else if m.SetMapIndex(key.Value, elem.Value); m.Len() <= i {
			d.fail(fault.New(fault.ErrSchema, "two keys of the map load as the same %v, so an entry would be lost; keep in the key's saved form all that tells keys apart", p.Key.Go))
		}
	}
	p.At(at).Set(m)
	p.Key.giveBack(key)
	p.Elem.giveBack(elem)
}

func (d *Decoder) variant(p *Plan, at unsafe.Pointer) {
	n := d.r.Int(len(p.Fields))
	if n == 0 {
		return
	}
	f := &p.Fields[n-1]
	held := f.Plan.borrow()
	if d.value(f.Plan, held.at); d.err != nil {
		d.in(".(" + f.Name + ")")
	}
	p.At(at).Set(held.Value)
	f.Plan.giveBack(held)
}

func (d *Decoder) standIn(p *Plan, at unsafe.Pointer) {
	u := p.StandIn.borrow()
	if d.value(p.StandIn, u.at); d.err == nil {
		if err := p.encoding.From(u.at, at); err != nil {
			d.fail(fault.New(fault.ErrSchema, "the encoding of %v refuses the saved value: %w", p.Go, err))
		}
	}
	p.StandIn.giveBack(u)
}

func (d *Decoder) number(at unsafe.Pointer, s *step) {
	bits := d.r.Uint(s.width)
	switch s.size {
	case 1:
		*(*uint8)(at) = uint8(bits)
	case 2:
		*(*uint16)(at) = uint16(bits)
	case 4:
		*(*uint32)(at) = uint32(bits)
	default:
		*(*uint64)(at) = bits
	}
	if s.size < s.width && loadNumber(at, s) != bits {
		d.fail(fault.New(fault.ErrSchema, "a saved number does not fit an int on this 32-bit machine; declare the field as int64"))
	}
}
