package govalue

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A FieldError is a failure at one place within a value.
type FieldError struct {
	Path string // as in .Items[3].Next; empty for the value itself
	Err  error
}

func (e *FieldError) Error() string { return e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// Locate puts before err the name of the type, the path within it if err has one, and the entity, if
// values of that role have one.
func Locate(err error, name string, role archive.Role, id archive.ID) error {
	if field, ok := errors.AsType[*FieldError](err); ok {
		name += field.Path
	}
	if role.OnEntities() && id != 0 {
		name += " of entity " + id.String()
	}
	return fmt.Errorf("%s: %w", name, err)
}

// A failure is the first error of a walk, and the way to it. The way is noted while the walk unwinds,
// so one that succeeds pays nothing for it.
type failure struct {
	err   error
	trail []turn // innermost first
}

type turn struct {
	path   string
	target target // if a pointer, slice or map was followed here
}

type target struct {
	of  *Plan
	at  raw.Pointer
	len int
}

func (f *failure) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *failure) in(path string)  { f.trail = append(f.trail, turn{path: path}) }
func (f *failure) inElement(i int) { f.in("[" + strconv.Itoa(i) + "]") }

func (f *failure) inEntry(key reflect.Value) {
	switch {
	case key.Kind() == reflect.String:
		f.in(fmt.Sprintf("[%.40q]", key.String()))
	case key.CanInt(), key.CanUint():
		f.in(fmt.Sprintf("[%v]", key))
	default:
		f.in("[]")
	}
}

// leave notes the step, at the given address, within which the walk failed.
func (f *failure) leave(s *step, at raw.Pointer) {
	t := turn{path: s.path}
	switch s.op {
	case opSlice:
		t.target = target{s.of, raw.As[sliceHeader](at).data, raw.As[sliceHeader](at).len}
	case opPointer, opMap:
		t.target = target{s.of, *raw.As[raw.Pointer](at), 0}
	default:
	}
	f.trail = append(f.trail, t)
}

// explain returns the failure with its path. A way that meets one target twice is a cycle, whichever
// limit stopped it.
func (f *failure) explain() error {
	const longest = 120
	var path []byte
	err := f.err
	seen := map[target]bool{}
	for _, t := range slices.Backward(f.trail) {
		path = append(path, t.path...)
		if seen[t.target] {
			err = fault.New(fault.ErrSchema, `it is a cycle: the %v leads back to itself; tag the field that points back cairn:"-", or refer by ecs.Entity or by index`, t.target.of.Go)
			break
		}
		seen[t.target] = t.target.at != nil
	}
	*f = failure{}
	if len(path) > longest {
		return &FieldError{fmt.Sprintf("%.*s…", longest, path), err}
	}
	return &FieldError{string(path), err}
}
