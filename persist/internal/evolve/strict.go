package evolve

import (
	"reflect"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Strictness makes a load refuse what is usually a mistake. It is a function so that only a game that
// asks for it links the checks.
type Strictness func(e *evolver, loaded *archive.Archive)

// Strict is the only Strictness.
func Strict(e *evolver, loaded *archive.Archive) {
	for _, note := range e.Notes {
		if note.Action == convert.Unnamed {
			e.problems.Add(fault.New(fault.ErrSchema, "%s: it is saved as an enum, and would be read as a bare number; declare its members with persist.Enum", note.Path))
		}
	}
	if e.b.World.Sealed {
		return // what the resources hold came from play or from a save, and a load is meant to replace it
	}
	for _, t := range loaded.Tables {
		if t.Role == archive.Resource && len(t.Columns) > 0 { // one that was refused has no column
			e.checkPreset(&t.Columns[0])
		}
	}
}

// checkPreset refuses to zero a resource, or a field of one, that the game has set and the save lacks.
func (e *evolver) checkPreset(c *archive.Column) {
	bound := e.b.Known(c.Schema.Name)
	if bound == nil {
		return
	}
	var loaded reflect.Value
	for _, note := range e.Notes {
		path, within := strings.CutPrefix(note.Path, c.Schema.Name)
		if note.Action != convert.Defaulted || !within || !isSet(bound.Plan, bound.Plan.At(bound.Type.Value), path) {
			continue
		}
		if !loaded.IsValid() {
			loaded = reflect.New(bound.Plan.Go)
			decoder := govalue.Decoder{Loading: e.Loading}
			if decoder.Row(bound.Plan, raw.Target(loaded), c.Row(0)) != nil {
				return // staging reports it
			}
		}
		if !isSet(bound.Plan, loaded.Elem(), path) {
			e.problems.Add(fault.New(fault.ErrSchema, "%s: it was set before loading, and would become zero since the save lacks it; give the value to persist.Default too, or set it only when Slot.Fresh", note.Path))
		}
	}
}

// isSet reports whether there is a saved part of v at a path such as ".Audio.Volume", and it is not zero.
func isSet(p *govalue.Plan, v reflect.Value, path string) bool {
	switch p.Kind {
	case archive.Pointer:
		if path != "" {
			return !v.IsNil() && isSet(p.Elem, v.Elem(), path)
		}
	case archive.Struct:
		for i := range v.NumField() {
			name := p.Go.Field(i).Name
			rest, within := strings.CutPrefix(path, "."+name)
			if f := p.Field(name); f != nil && (within || path == "") && isSet(f.Plan, v.Field(i), rest) {
				return true
			}
		}
		return false
	default:
	}
	return path == "" && !v.IsZero()
}
