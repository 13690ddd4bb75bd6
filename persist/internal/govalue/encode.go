package govalue

import (
	"math"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Encoder turns values into rows. It refuses what could not be loaded within its limits. It reuses
// its memory, and its errors are of type [*FieldError].
type Encoder struct {
	Limits archive.Limits // with their defaults
	// Memory grows by what a [Decoder] would count for the values.
	Memory int64

	// Round is raised by an owner that reads the same values again and again, each time that it starts over.
	Round uint64
	// Maps, if not nil, spares the sorting of large maps that have not changed.
	Maps *MapCache

	unchecked bool // marshaled values are not tried for whether they load
	sorter    wire.Sorter
	failure
}

var defaultLimits = archive.Limits{}.WithDefaults()

type sliceHeader struct {
	data   raw.Pointer
	len, _ int
}

// Column replaces the rows of c, reusing its memory, with the n values at base. With an error it
// returns the row at fault.
func (e *Encoder) Column(c *archive.Column, p *Plan, base raw.Pointer, n int) (int, error) {
	c.Data = c.Data[:0]
	c.Ends = c.Ends[:0]
	return e.AppendRows(c, p, base, n)
}

// AppendRows is [Encoder.Column], but keeps the rows that c has.
func (e *Encoder) AppendRows(c *archive.Column, p *Plan, base raw.Pointer, n int) (int, error) {
	e.failure = failure{}
	if p.flat && p.reach <= e.Limits.Depth {
		c.Data = p.gather(c.Data, base, n)
		return 0, nil
	}
	data, ends := c.Data, c.Ends
	varies := c.Schema.Type.Size() < 0
	// A name is the commonest value that is not flat, so it goes without the call.
	text := len(p.steps) == 1 && p.steps[0].op == opString && p.reach <= e.Limits.Depth
	for row := range n {
		v := p.element(base, row)
		if text {
			data = appendText(data, *raw.As[string](raw.Add(v, p.steps[0].offset)))
		} else {
			data = e.value(data, p, v, 0)
		}
		if int64(len(data)) > math.MaxUint32 {
			e.fail(ColumnTooLarge())
		}
		if e.err != nil {
			return row, e.explain()
		}
		if varies {
			ends = append(ends, uint32(len(data)))
		}
	}
	c.Data = data
	c.Ends = ends
	return 0, nil
}

// ColumnTooLarge returns the error for a column whose offsets would not fit.
func ColumnTooLarge() error { return fault.New(fault.ErrLimit, "one column holds more than 4 GiB") }

// Append encodes the one value at v.
func (e *Encoder) Append(dst []byte, p *Plan, v raw.Pointer) ([]byte, error) {
	e.failure = failure{}
	dst = e.value(dst, p, v, 0)
	if e.err != nil {
		return nil, e.explain()
	}
	return dst, nil
}

// value counts depth as [archive.Archive.Validate] does.
func (e *Encoder) value(dst []byte, p *Plan, v raw.Pointer, depth int) []byte {
	if depth+p.reach > e.Limits.Depth {
		e.fail(archive.Exceeded("Depth", e.Limits.Depth))
		return dst
	}
	for i := range p.steps {
		s := &p.steps[i]
		at := raw.Add(v, s.offset)
		switch s.op {
		case opCopy:
			dst = raw.Append(dst, at, s.size)
		case opNumber:
			dst = wire.AppendUint(dst, loadNumber(at, s), s.width)
		case opString:
			dst = appendText(dst, *raw.As[string](at))
		case opReset:
			for range s.of.Min { // any type's zero value is saved as zero bytes
				dst = append(dst, 0)
			}
		case opRemap, opFixup:
		default:
			dst = e.nested(dst, s, at, depth+s.depth)
			if e.err != nil {
				e.leave(s, at)
				return dst
			}
		}
	}
	return dst
}

// appendText is wire.AppendText, but quicker in wasm for the short strings that games have.
func appendText(dst []byte, text string) []byte {
	return raw.Append(wire.AppendInt(dst, len(text)), raw.TextData(text), len(text))
}

// anyDepth is a depth at which nothing is too deep, for values that validation steps over whole.
const anyDepth = math.MinInt / 2

// isNil reports whether the slice, map, pointer or interface at the address is nil, as its first word tells.
func isNil(at raw.Pointer) bool { return *raw.As[raw.Pointer](at) == nil }

func (e *Encoder) nested(dst []byte, s *step, at raw.Pointer, depth int) []byte {
	if len(dst) > e.Limits.Bytes { // shared pointers can make a small value's encoding vast
		e.fail(archive.Exceeded("Bytes", e.Limits.Bytes))
		return dst
	}
	switch p := s.of; {
	case s.op == opArray:
		return e.elements(dst, p.Elem, at, s.size, depth+1)
	case s.op == opStandIn:
		return e.standIn(dst, p, at, depth)
	case isNil(at):
		return append(dst, 0)
	case s.op == opSlice:
		slice := raw.As[sliceHeader](at)
		e.Memory += p.Elem.Memory(slice.len)
		dst = wire.AppendLen(dst, slice.len, p.Elem.Min)
		return e.elements(dst, p.Elem, slice.data, slice.len, depth+1)
	case s.op == opPointer:
		e.Memory += p.Elem.Memory(1)
		return e.value(append(dst, 1), p.Elem, *raw.As[raw.Pointer](at), depth+1)
	case s.op == opMap:
		return e.entries(dst, p, at, depth+1)
	default:
		return e.variant(dst, p, p.At(at).Elem(), depth+1)
	}
}

func (e *Encoder) elements(dst []byte, p *Plan, base raw.Pointer, n, depth int) []byte {
	if !p.checked {
		depth = anyDepth
	}
	if p.flat && depth+p.reach <= e.Limits.Depth {
		return p.gather(dst, base, n)
	}
	for i := range n {
		dst = e.value(dst, p, p.element(base, i), depth)
		if e.err != nil {
			e.inElement(i)
			break
		}
	}
	return dst
}

// variantOf returns the position in p.Fields of the variant with the given type, or -1.
func (p *Plan) variantOf(t reflect.Type) int {
	for i := range p.Fields {
		if p.Fields[i].Plan.Go == t {
			return i
		}
	}
	return -1
}

func (e *Encoder) variant(dst []byte, p *Plan, v reflect.Value, depth int) []byte {
	i := p.variantOf(v.Type())
	if i < 0 {
		e.fail(fault.New(fault.ErrSchema, "it holds a %v, which is not a variant of %v; declare it with persist.Variant[%[2]v, %[1]v]", v.Type(), p.Go))
		return dst
	}
	f := &p.Fields[i]
	e.Memory += f.Plan.Memory(1)
	held := f.Plan.borrow()
	held.Set(v)
	dst = e.value(wire.AppendInt(dst, i+1), f.Plan, held.at, depth)
	if e.err != nil {
		e.in(".(" + f.Name + ")")
	}
	f.Plan.giveBack(held)
	return dst
}

func loadNumber(at raw.Pointer, s *step) uint64 {
	switch {
	case s.size == 1:
		return uint64(*raw.As[uint8](at))
	case s.size == 2:
		return uint64(*raw.As[uint16](at))
	case s.size == 4 && s.signed:
		return uint64(*raw.As[int32](at))
	case s.size == 4:
		return uint64(*raw.As[uint32](at))
	}
	return *raw.As[uint64](at)
}
