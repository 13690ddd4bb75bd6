package bevy

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// A header groups the columns of a flat table by component.
type header struct {
	id     int
	groups []*group
	row    []cell
}

type group struct {
	name    string
	whole   int // the column of values that are not objects, or -1
	keys    []string
	columns []int // by key
}

// newHeader takes the components that a manifest lists, if any: one without fields has no column.
// Arrow gives a value that is not a struct the one field "item".
func newHeader(names, components []string, arrow bool) (*header, error) {
	h := &header{id: slices.Index(names, "id")}
	if h.id < 0 {
		return nil, fault.Corrupt(`it has no column "id"`)
	}
	byName := map[string]*group{}
	seen := map[string]bool{}
	groupOf := func(name string) *group {
		if byName[name] == nil {
			byName[name] = &group{name: name, whole: -1}
			h.groups = append(h.groups, byName[name])
		}
		return byName[name]
	}
	for _, name := range components {
		groupOf(name)
	}
	for i, name := range names {
		if seen[name] {
			return nil, fault.Corrupt("the column %s occurs twice; remove one", token.Quote(name))
		}
		seen[name] = true
		switch component, key, dotted := strings.Cut(name, "."); {
		case i == h.id:
		case dotted:
			g := groupOf(component)
			g.keys = append(g.keys, key)
			g.columns = append(g.columns, i)
		default:
			groupOf(component).whole = i
		}
	}
	for _, g := range h.groups {
		if arrow && g.whole < 0 && len(g.keys) == 1 && g.keys[0] == "item" {
			*g = group{name: g.name, whole: g.columns[0]}
		}
	}
	return h, nil
}

// wholeColumns returns the header of a table that has one column for each component.
func wholeColumns(names []string) *header {
	h := &header{}
	for i, name := range names {
		h.groups = append(h.groups, &group{name: name, whole: i})
	}
	return h
}

// cells returns the components of a row, which are valid until the next call.
func (h *header) cells(values []token.Node) []cell {
	h.row = h.row[:0]
	for _, g := range h.groups {
		h.row = append(h.row, cell{g.name, g.value(values)})
	}
	return h.row
}

func (g *group) value(values []token.Node) token.Node {
	if g.whole >= 0 && values[g.whole].Kind != token.Null {
		return values[g.whole]
	}
	v := token.Node{Kind: token.Null}
	for i, column := range g.columns {
		// Both sorts of column mean an enum, and a row has only one of its variants.
		if member := values[column]; g.whole < 0 || member.Kind != token.Null {
			member.Key = g.keys[i]
			v.Kind = token.Object
			v.Elems = append(v.Elems, member)
		}
	}
	return v
}
