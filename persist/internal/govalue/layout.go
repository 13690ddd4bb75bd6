package govalue

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A layout is how to walk the memory of one value.
type layout struct {
	// steps hold offsets within a value of the plan's type, and say what is there. All raw access in
	// this package rests on that.
	steps   []step
	flat    bool // every step is opCopy
	shallow bool // every step is opCopy or opString
	// checked means that [archive.Archive.Validate] looks inside the value, and reach is how many
	// levels it then descends without following a pointer, slice, map or interface.
	checked bool
	reach   int
	// lossy means that two values which differ may have one encoding.
	lossy         bool
	started, done bool
}

type step struct {
	op     op
	signed bool // for opNumber
	offset uintptr
	size   int // bytes in memory for opCopy and opNumber
	width  int // bytes in the row for opNumber
	depth  int // of the structs around it
	of     *Plan
	path   string // of the fields that lead to it
}

type op uint8

const (
	opCopy   op = iota // memory that is already its encoding
	opNumber           // an int on a 32-bit machine, or any number on a big-endian one
	opString
	opSlice
	opArray
	opMap
	opPointer
	opUnion
	opStandIn
	opReset // a field that is saved and loaded as zero
	opFixup // no bytes: the value before it has a Fixup
	opRemap // no bytes: the value before it has a Remap
)

var (
	widths = [...]int{
		archive.Bool: 1, archive.Int8: 1, archive.Int16: 2, archive.Int32: 4, archive.Int64: 8,
		archive.Uint8: 1, archive.Uint16: 2, archive.Uint32: 4, archive.Uint64: 8, archive.Float32: 4, archive.Float64: 8,
		archive.Complex64: 8, archive.Complex128: 16, archive.Entity: 8, archive.Prefab: 4,
	}
	indirect = map[archive.Kind]op{
		archive.String: opString, archive.Slice: opSlice, archive.Map: opMap, archive.Pointer: opPointer, archive.Union: opUnion,
	}
)

// layOut sets the layout and Min. It fails if the type holds itself directly, as only stand-ins can.
func (p *Plan) layOut() bool {
	if p.started {
		return p.done
	}
	p.started = true
	op, isIndirect := indirect[p.Kind]
	switch {
	case p.StandIn != nil:
		if !p.StandIn.layOut() {
			return false
		}
		p.Min = p.StandIn.Min
		p.checked = p.StandIn.checked
		p.lossy = true
		p.steps = []step{{op: opStandIn, of: p}}
	case isIndirect:
		p.Min = 1
		p.checked = true
		p.lossy = op == opUnion || op == opPointer && p.Elem.size == 0
		p.steps = []step{{op: op, of: p}}
	case p.Kind == archive.Array:
		if !p.Elem.layOut() {
			return false
		}
		p.layOutArray()
	case p.Kind == archive.Struct:
		for _, f := range p.Fields {
			if !f.Plan.layOut() {
				return false
			}
		}
		p.layOutStruct()
	default:
		p.layOutNumber()
	}
	if p.fixup != nil {
		p.lossy = true
		p.steps = append(p.steps, step{op: opFixup, of: p})
	}
	if p.remap != nil {
		p.steps = append(p.steps, step{op: opRemap, of: p})
	}
	p.flat = true
	p.shallow = true
	for _, s := range p.steps {
		p.flat = p.flat && s.op == opCopy
		p.shallow = p.shallow && (s.op == opCopy || s.op == opString)
	}
	p.done = true
	return true
}

func (p *Plan) layOutNumber() {
	p.Min = widths[p.Kind]
	p.checked = p.Kind == archive.Bool || p.Kind == archive.Prefab
	switch size := int(p.size); {
	case wire.LittleEndian && size == p.Min:
		p.steps = []step{{op: opCopy, size: size}}
	case p.Kind == archive.Complex64 || p.Kind == archive.Complex128:
		p.steps = []step{{op: opNumber, size: size / 2, width: size / 2}, {op: opNumber, offset: p.size / 2, size: size / 2, width: size / 2}}
	default:
		p.steps = []step{{op: opNumber, size: size, width: p.Min, signed: p.Kind.Signed()}}
	}
}

func (p *Plan) layOutArray() {
	n := p.Go.Len()
	p.Min = n * p.Elem.Min
	p.checked = p.Elem.checked
	p.lossy = p.Elem.lossy
	if n > 0 && p.checked {
		p.reach = 1 + p.Elem.reach
	}
	switch {
	case n == 0, p.Elem.Plain() && p.size == 0:
	case p.Elem.Plain():
		p.steps = []step{{op: opCopy, size: int(p.size)}}
	default:
		p.steps = []step{{op: opArray, size: n, of: p}}
	}
}

func (p *Plan) layOutStruct() {
	p.lossy = len(p.Fields) < p.Go.NumField()
	reach := 0
	for _, f := range p.Fields {
		p.Min += f.Plan.Min
		p.checked = p.checked || f.Plan.checked
		p.lossy = p.lossy || f.Plan.lossy || f.reset
		reach = max(reach, 1+f.Plan.reach)
		steps := f.Plan.steps
		if f.reset {
			steps = []step{{op: opReset, of: f.Plan}}
		}
		for _, s := range steps {
			s.offset += f.Offset
			s.depth++
			s.path = "." + f.Name + s.path
			p.addStep(s)
		}
	}
	if p.checked {
		p.reach = reach
	}
}

// addStep joins a copy to the one before it, if their memory adjoins.
func (p *Plan) addStep(s step) {
	if len(p.steps) > 0 {
		last := &p.steps[len(p.steps)-1]
		if s.op == opCopy && last.op == opCopy && last.offset+uintptr(last.size) == s.offset {
			last.size += s.size
			return
		}
	}
	p.steps = append(p.steps, s)
}
