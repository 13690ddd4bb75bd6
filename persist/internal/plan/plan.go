// Package plan converts between Go values and encoded rows. A plan for a type is compiled once, by
// reflection, into steps over its memory, so unexported fields are saved like any other.
package plan

import (
	"reflect"
	"strings"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Plan encodes and decodes one Go type.
type Plan struct {
	Go   reflect.Type
	Type *archive.Type // only for printing; a schema has the measured one
	size uintptr
	min  int // bytes in the encoding of the zero value
	// steps hold offsets within a value of type Go, and say what is there. All unsafe access in this
	// package rests on that.
	steps []step
}

type step struct {
	op     op
	offset uintptr
	size   int   // bytes in memory for opCopy and opNumber; elements for opArray
	width  int   // bytes in the row for opNumber
	signed bool  // for opNumber
	of     *Plan // the slice's own plan
	elem   *Plan
}

type op uint8

const (
	opCopy   op = iota // memory that is already its encoding
	opNumber           // an int on a 32-bit machine, or any number on a big-endian one
	opString
	opSlice
	opArray
)

// Plain reports whether a value's memory is its encoding, so that columns can be copied whole.
func (p *Plan) Plain() bool {
	return p.size == 0 && p.min == 0 || len(p.steps) == 1 && p.steps[0].op == opCopy && uintptr(p.steps[0].size) == p.size
}

// Compile returns the plan of t, or an error that names the field which cannot be saved. name starts its path.
func Compile(t reflect.Type, name string) (*Plan, error) {
	return compiler{}.compile(t, name)
}

type compiler map[reflect.Type]*Plan

var scalars = map[reflect.Kind]struct {
	kind  archive.Kind
	width int
}{
	reflect.Bool: {archive.Bool, 1}, reflect.Int: {archive.Int64, 8}, reflect.Uint: {archive.Uint64, 8}, reflect.Uintptr: {archive.Uint64, 8},
	reflect.Int8: {archive.Int8, 1}, reflect.Int16: {archive.Int16, 2}, reflect.Int32: {archive.Int32, 4}, reflect.Int64: {archive.Int64, 8},
	reflect.Uint8: {archive.Uint8, 1}, reflect.Uint16: {archive.Uint16, 2}, reflect.Uint32: {archive.Uint32, 4}, reflect.Uint64: {archive.Uint64, 8},
	reflect.Float32: {archive.Float32, 4}, reflect.Float64: {archive.Float64, 8},
	reflect.Complex64: {archive.Complex64, 8}, reflect.Complex128: {archive.Complex128, 16},
}

var references = map[reflect.Type]archive.Kind{
	reflect.TypeFor[storage.Entity](): archive.Entity,
	reflect.TypeFor[storage.Prefab](): archive.Prefab,
}

func (c compiler) compile(t reflect.Type, path string) (p *Plan, err error) {
	if p := c[t]; p != nil {
		return p, nil
	}
	p = &Plan{Go: t, Type: &archive.Type{}, size: t.Size(), min: 1}
	c[t] = p
	if t.Kind() == reflect.Struct && t.NumField() == 1 {
		if kind, ok := references[t.Field(0).Type]; ok {
			p.number(kind, int(p.size))
			return p, nil
		}
	}
	switch t.Kind() {
	case reflect.String:
		p.Type.Kind, p.steps = archive.String, []step{{op: opString}}
	case reflect.Slice:
		var elem *Plan
		if elem, err = c.compile(t.Elem(), path+"[]"); err == nil {
			p.Type.Kind, p.Type.Elem, p.steps = archive.Slice, elem.Type, []step{{op: opSlice, of: p, elem: elem}}
		}
	case reflect.Array:
		err = c.array(p, path)
	case reflect.Struct:
		err = c.fields(p, path)
	default:
		scalar, ok := scalars[t.Kind()]
		if !ok {
			return nil, fault.New(fault.ErrSchema, `%s: a %s cannot be saved; tag the field cairn:"-", or register the type as ecs.Transient()`, path, t.Kind())
		}
		p.number(scalar.kind, scalar.width)
	}
	return p, err
}

func (p *Plan) number(kind archive.Kind, width int) {
	p.Type.Kind, p.min = kind, width
	switch size := int(p.size); {
	case wire.LittleEndian && size == width:
		p.steps = []step{{op: opCopy, size: size}}
	case kind == archive.Complex64 || kind == archive.Complex128:
		p.steps = []step{{op: opNumber, size: size / 2, width: size / 2}, {op: opNumber, offset: p.size / 2, size: size / 2, width: size / 2}}
	default:
		p.steps = []step{{op: opNumber, size: size, width: width, signed: kind.Signed()}}
	}
}

func (c compiler) array(p *Plan, path string) error {
	elem, err := c.compile(p.Go.Elem(), path+"[]")
	if err != nil {
		return err
	}
	*p.Type = archive.Type{Kind: archive.Array, Len: p.Go.Len(), Elem: elem.Type}
	p.min, p.steps = p.Go.Len()*elem.min, []step{{op: opArray, size: p.Go.Len(), elem: elem}}
	if elem.Plain() {
		p.steps = []step{{op: opCopy, size: int(p.size)}}
	}
	return nil
}

func (c compiler) fields(p *Plan, path string) error {
	p.Type.Kind = archive.Struct
	var steps []step
	least := 0
	for i := range p.Go.NumField() {
		f := p.Go.Field(i)
		if tag, _, _ := strings.Cut(f.Tag.Get("cairn"), ","); tag == "-" || f.Name == "_" {
			continue
		}
		field, err := c.compile(f.Type, path+"."+f.Name)
		if err != nil {
			return err
		}
		p.Type.Fields, least = append(p.Type.Fields, archive.Field{Name: f.Name, Type: field.Type}), least+field.min
		inner := field.steps
		if inner == nil && field.min > 0 {
			inner = []step{{op: opArray, size: 1, elem: field}} // it contains this struct, and is still being compiled
		}
		for _, s := range inner {
			s.offset += f.Offset
			if last := len(steps) - 1; s.op == opCopy && last >= 0 && steps[last].op == opCopy && steps[last].offset+uintptr(steps[last].size) == s.offset {
				steps[last].size += s.size
			} else {
				steps = append(steps, s)
			}
		}
	}
	p.steps, p.min = steps, least
	return nil
}
