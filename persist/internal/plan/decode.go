package plan

import (
	"reflect"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Decode fills the n zero values at base from a valid column of the plan's type. They share no memory
// with it. With an error it returns the row at fault.
func (p *Plan) Decode(base unsafe.Pointer, c *archive.Column, n int) (int, error) {
	d := decoder{Reader: wire.Reader{Data: c.Data}}
	for row := range n {
		if d.value(p, unsafe.Add(base, uintptr(row)*p.size)); d.Err != nil {
			return row, d.Err
		}
	}
	return 0, nil
}

type decoder struct {
	wire.Reader
	text []byte // spare room for strings; what they take of it is never written again
}

// noElements is where empty slices that are not nil point.
var noElements struct{}

func (d *decoder) value(p *Plan, v unsafe.Pointer) {
	for i := range p.steps {
		s := &p.steps[i]
		at := unsafe.Add(v, s.offset)
		switch s.op {
		case opCopy:
			copy(bytesAt(at, s.size), d.Take(s.size))
		case opNumber:
			d.number(at, s)
		case opString:
			*(*string)(at) = d.string()
		case opArray:
			d.elements(s.elem, at, s.size)
		case opSlice:
			slice := (*sliceHeader)(at)
			if n := d.Len(s.elem.min); n == 0 {
				slice.data = unsafe.Pointer(&noElements)
			} else if n > 0 {
				reflect.NewAt(s.of.Go, at).Elem().Grow(n)
				slice.len = n
				d.elements(s.elem, slice.data, n)
			}
		}
	}
}

// string packs short strings into shared blocks, which saves an allocation for each.
func (d *decoder) string() string {
	const block = 4096
	b := d.Bytes()
	if len(b) == 0 || len(b) > block/16 {
		return string(b)
	}
	if len(b) > len(d.text) {
		d.text = make([]byte, min(block, len(b)+len(d.Data)))
	}
	s := unsafe.String(&d.text[0], copy(d.text, b))
	d.text = d.text[len(b):]
	return s
}

func (d *decoder) elements(p *Plan, base unsafe.Pointer, n int) {
	if p.Plain() {
		copy(p.View(base, n), d.Take(n*p.min))
		return
	}
	for i := 0; i < n && d.Err == nil; i++ {
		d.value(p, unsafe.Add(base, uintptr(i)*p.size))
	}
}

func (d *decoder) number(at unsafe.Pointer, s *step) {
	bits := d.Uint(s.width)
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
		d.Fail(fault.New(fault.ErrSchema, "a saved number does not fit an int on this 32-bit machine; declare the field as int64"))
	}
}
