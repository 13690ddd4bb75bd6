package govalue

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Encoder turns values into rows. It refuses what could not be loaded within its limits. It reuses
// its memory, and its errors are of type [*FieldError].
type Encoder struct {
	Limits archive.Limits // with their defaults
	sorter wire.Sorter
	failure
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// Column replaces the rows of c, reusing its memory, with the n values at base. With an error it
// returns the row at fault.
func (e *Encoder) Column(c *archive.Column, p *Plan, base unsafe.Pointer, n int) (int, error) {
	c.Data, c.Ends, e.failure = c.Data[:0], c.Ends[:0], failure{}
	if p.flat && p.reach <= e.Limits.Depth {
		c.Data = p.gather(c.Data, base, n)
		return 0, nil
	}
	data, ends, varies := c.Data, c.Ends, c.Schema.Type.Size() < 0
	text := len(p.steps) == 1 && p.steps[0].op == opString && p.reach <= e.Limits.Depth
	for row := range n {
		if v := unsafe.Add(base, uintptr(row)*p.size); text {
			data = wire.AppendText(data, *(*string)(unsafe.Add(v, p.steps[0].offset)))
		} else {
			data = e.value(data, p, v, 0)
		}
		if int64(len(data)) > math.MaxUint32 {
			e.fail(fault.New(fault.ErrLimit, "one column holds more than 4 GiB"))
		}
		if e.err != nil {
			return row, e.explain()
		}
		if varies {
			ends = append(ends, uint32(len(data)))
		}
	}
	c.Data, c.Ends = data, ends
	return 0, nil
}

// Append encodes the one value at v.
func (e *Encoder) Append(dst []byte, p *Plan, v unsafe.Pointer) ([]byte, error) {
	e.failure = failure{}
	if dst = e.value(dst, p, v, 0); e.err != nil {
		return nil, e.explain()
	}
	return dst, nil
}

// value counts depth as [archive.Archive.Validate] does.
func (e *Encoder) value(dst []byte, p *Plan, v unsafe.Pointer, depth int) []byte {
	if depth+p.reach > e.Limits.Depth {
		e.fail(archive.Exceeded("Depth", e.Limits.Depth))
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
		case opRemap:
		default:
			if dst = e.nested(dst, s, at, depth+s.depth); e.err != nil {
				e.leave(s, at)
				return dst
			}
		}
	}
	return dst
}

// unchecked is a depth at which nothing is too deep, for values that validation steps over whole.
const unchecked = math.MinInt / 2

func (e *Encoder) nested(dst []byte, s *step, at unsafe.Pointer, depth int) []byte {
	if len(dst) > e.Limits.Bytes { // shared pointers can make a small value's encoding vast
		e.fail(archive.Exceeded("Bytes", e.Limits.Bytes))
		return dst
	}
	switch p := s.of; {
	case s.op == opArray:
		return e.elements(dst, p.Elem, at, s.size, depth+1)
	case s.op == opStandIn:
		return e.standIn(dst, p, at, depth)
	case *(*unsafe.Pointer)(at) == nil: // the first word of a slice, map, pointer or interface
		return append(dst, 0)
	case s.op == opSlice:
		slice := (*sliceHeader)(at)
		return e.elements(wire.AppendLen(dst, slice.len, p.Elem.Min), p.Elem, slice.data, slice.len, depth+1)
	case s.op == opPointer:
		return e.value(append(dst, 1), p.Elem, *(*unsafe.Pointer)(at), depth+1)
	case s.op == opMap:
		return e.entries(dst, p, p.At(at), depth+1)
	default:
		return e.variant(dst, p, p.At(at).Elem(), depth+1)
	}
}

func (e *Encoder) elements(dst []byte, p *Plan, base unsafe.Pointer, n, depth int) []byte {
	if !p.checked {
		depth = unchecked
	}
	if p.flat && depth+p.reach <= e.Limits.Depth {
		return p.gather(dst, base, n)
	}
	for i := range n {
		if dst = e.value(dst, p, unsafe.Add(base, uintptr(i)*p.size), depth); e.err != nil {
			e.inElement(i)
			break
		}
	}
	return dst
}

func (e *Encoder) entries(dst []byte, p *Plan, m reflect.Value, depth int) []byte {
	start := len(dst)
	dst = wire.AppendLen(dst, m.Len(), p.Key.Min+p.Elem.Min)
	key, elem, handle := p.Key.borrow(), p.Elem.borrow(), e.sorter.Open()
	for key.iter.Reset(m); e.err == nil && key.iter.Next(); {
		key.SetIterKey(&key.iter)
		elem.SetIterValue(&key.iter)
		e.sorter.Mark(dst)
		if dst = e.value(dst, p.Key, key.at, depth); e.err != nil {
			e.in("[key]")
		} else if dst = e.value(dst, p.Elem, elem.at, depth); e.err != nil {
			e.inEntry(key.Value)
		}
	}
	key.iter.Reset(reflect.Value{})
	p.Key.giveBack(key)
	p.Elem.giveBack(elem)
	e.sorter.Sort(dst, handle)
	if p.Key.lossy && m.Len() > 1 && e.err == nil {
		trial, d := p.borrow(), Decoder{}
		e.fail(d.Row(p, trial.at, dst[start:]))
		p.giveBack(trial)
	}
	return dst
}

func (e *Encoder) variant(dst []byte, p *Plan, v reflect.Value, depth int) []byte {
	t := v.Type()
	for i := range p.Fields {
		if f := &p.Fields[i]; f.Plan.Go == t {
			held := f.Plan.borrow()
			held.Set(v)
			if dst = e.value(wire.AppendInt(dst, i+1), f.Plan, held.at, depth); e.err != nil {
				e.in(".(" + f.Name + ")")
			}
			f.Plan.giveBack(held)
			return dst
		}
	}
	e.fail(fault.New(fault.ErrSchema, "it holds a %v, which is not a variant of %v; declare it with persist.Variant[%[2]v, %[1]v]", t, p.Go))
	return dst
}

func (e *Encoder) standIn(dst []byte, p *Plan, at unsafe.Pointer, depth int) []byte {
	u := p.StandIn.borrow()
	if err := p.encoding.To(at, u.at); err != nil {
		e.fail(fault.New(fault.ErrSchema, "the encoding of %v failed: %w", p.Go, err))
	} else {
		dst = e.value(dst, p.StandIn, u.at, depth)
	}
	p.StandIn.giveBack(u)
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
