package plan

import (
	"math"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Encoder turns values into rows.
type Encoder struct {
	MaxDepth int
	err      error
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// View returns the memory of n values of a plain type.
func (p *Plan) View(base unsafe.Pointer, n int) []byte { return bytesAt(base, n*int(p.size)) }

// Column replaces the rows of c, reusing its memory, with the n values at base. With an error it
// returns the row at fault.
func (e *Encoder) Column(c *archive.Column, p *Plan, base unsafe.Pointer, n int) (int, error) {
	c.Data, c.Ends, e.err = c.Data[:0], c.Ends[:0], nil
	for row := range n {
		c.Data = e.value(c.Data, p, unsafe.Add(base, uintptr(row)*p.size), 0)
		if int64(len(c.Data)) > math.MaxUint32 {
			e.err = fault.New(fault.ErrLimit, "one column holds more than 4 GiB")
		}
		if e.err != nil {
			return row, e.err
		}
		c.EndRow()
	}
	return 0, nil
}

func (e *Encoder) value(dst []byte, p *Plan, v unsafe.Pointer, depth int) []byte {
	if depth > e.MaxDepth {
		e.err = fault.New(fault.ErrSchema, "%v contains itself, or nests more than %d deep", p.Go, e.MaxDepth)
		return dst
	}
	for i := range p.steps {
		s := &p.steps[i]
		at := unsafe.Add(v, s.offset)
		switch s.op {
		case opCopy:
			dst = append(dst, bytesAt(at, s.size)...)
		case opNumber:
			dst = wire.AppendUint(dst, loadNumber(at, s), s.width)
		case opString:
			dst = wire.AppendText(dst, *(*string)(at))
		case opArray:
			dst = e.elements(dst, s.elem, at, s.size, depth)
		case opSlice:
			if slice := (*sliceHeader)(at); slice.data == nil {
				dst = append(dst, 0)
			} else {
				dst = e.elements(wire.AppendLen(dst, slice.len, s.elem.min), s.elem, slice.data, slice.len, depth)
			}
		}
	}
	return dst
}

func (e *Encoder) elements(dst []byte, p *Plan, base unsafe.Pointer, n, depth int) []byte {
	if p.Plain() {
		return append(dst, p.View(base, n)...)
	}
	for i := 0; i < n && e.err == nil; i++ {
		dst = e.value(dst, p, unsafe.Add(base, uintptr(i)*p.size), depth+2)
	}
	return dst
}

func loadNumber(at unsafe.Pointer, s *step) uint64 {
	switch {
	case s.size == 1:
		return uint64(*(*uint8)(at))
	case s.size == 2:
		return uint64(*(*uint16)(at))
	case s.size == 4 && s.signed:
		return uint64(*(*int32)(at))
	case s.size == 4:
		return uint64(*(*uint32)(at))
	}
	return *(*uint64)(at)
}
