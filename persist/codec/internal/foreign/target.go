package foreign

import (
	"github.com/cairn-ecs/cairn/internal/data/gotype"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Target is the game's type for one value of the file.
type Target struct {
	*archive.Type
	Go    *gotype.Type // nil if it is not known
	IsKey bool         // the value is the key of an object, and so a string whatever its type

	owner string // the file's type that the value is within
}

// part returns the target of a value directly inside t.
func (t Target) part(inner *archive.Type, goPart func(*gotype.Type) *gotype.Type) Target {
	part := Target{Type: inner, owner: t.owner}
	if t.Go != nil && !t.Go.Opaque {
		part.Go = goPart(t.Go)
	}
	return part
}

// Field returns the target of a field or a variant.
func (t Target) Field(i int) Target {
	return t.part(t.Fields[i].Type, func(g *gotype.Type) *gotype.Type { return g.Fields[i] })
}

// Element returns the target of an element, or of what a pointer points at.
func (t Target) Element() Target {
	return t.part(t.Elem, func(g *gotype.Type) *gotype.Type { return g.Elem })
}

func (t Target) mapKey() Target {
	return t.part(t.Key, func(g *gotype.Type) *gotype.Type { return g.Key })
}

// As returns the target of another type within the same type of the file.
func (t Target) As(other *archive.Type) Target { return Target{Type: other, owner: t.owner} }
