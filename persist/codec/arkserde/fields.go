package arkserde

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// fields reads a struct. A field with no key is zero, as in Ark: ark-serde leaves out those that are
// unexported, or empty and tagged omitempty.
func (v *values) fields(dst []byte, t *archive.Type, members []token.Node) []byte {
	given := make([]token.Node, len(t.Fields))
	for _, m := range members {
		i, promoted := v.place(t, m.Key)
		switch {
		case i < 0 && v.renames[m.Key] == dropped:
		case i < 0:
			v.mismatch(&m, "the game has no one field for %s%s; declare arkserde.RenameField(%q, %[1]s, ...) or arkserde.DropField",
				token.Quote(m.Key), suggest.Hint(m.Key, encoded.Names(t)), v.arkType)
			return dst
		case given[i].Kind != token.Invalid && (!promoted || given[i].Key != ""):
			v.mismatch(&m, "%s and another key both belong in the field %s", token.Quote(m.Key), t.Fields[i].Name)
			return dst
		case promoted:
			given[i] = token.Node{Kind: token.Object, Pos: m.Pos, Elems: append(given[i].Elems, m)}
		default:
			given[i] = m
		}
	}
	for i, f := range t.Fields {
		if given[i].Kind == token.Invalid {
			dst = append(dst, make([]byte, f.Type.MinSize())...)
		} else if dst = v.append(dst, f.Type, &given[i]); v.r.Err() != nil {
			token.Within(v.r.Err(), "."+f.Name)
			break
		}
	}
	return dst
}

// A route is a name that is sought in a struct. Its answer is the position of a field plus 1, which
// is negative if the name is within that field; or 0 if there is no one such field.
type route struct {
	t    *archive.Type
	name string
}

// place returns the field that a key belongs to, or -1. promoted means that it belongs within that
// field, as the keys of an embedded struct do.
func (v *values) place(t *archive.Type, key string) (i int, promoted bool) {
	found := 0
	if name := v.renames[key]; name != "" && name != dropped {
		found = v.route(t, name)
	}
	if found == 0 {
		found = v.route(t, key)
	}
	if found < 0 && v.renames[key] == dropped {
		return -1, false
	}
	return max(found, -found) - 1, found < 0
}

func (v *values) route(t *archive.Type, name string) int {
	found, ok := v.routes[route{t, name}]
	if !ok {
		if found = search(t, name); v.routes == nil {
			v.routes = map[route]int{}
		}
		v.routes[route{t, name}] = found
	}
	return found
}

// search looks at the shallowest fields first, as Go does.
func search(t *archive.Type, name string) int {
	if i := direct(t, name); i >= 0 {
		return i + 1
	}
	type branch struct {
		field int
		t     *archive.Type
	}
	var level []branch
	for i, f := range t.Fields {
		level = append(level, branch{i, f.Type})
	}
	for seen := map[branch]bool{}; len(level) > 0; {
		var next []branch
		var hits []int
		for _, b := range level {
			if b.t.Kind == archive.Pointer {
				b.t = b.t.Elem
			}
			if b.t.Kind != archive.Struct || seen[b] {
				continue
			}
			if seen[b] = true; direct(b.t, name) >= 0 {
				hits = append(hits, b.field)
			}
			for _, f := range b.t.Fields {
				next = append(next, branch{b.field, f.Type})
			}
		}
		if len(hits) == 1 {
			return -hits[0] - 1
		} else if len(hits) > 1 {
			return 0
		}
		level = next
	}
	return 0
}

var separators = strings.NewReplacer("_", "", "-", "")

// direct finds a field by its name, or else the one field that a tag such as "max_hp" would fit.
func direct(t *archive.Type, name string) int {
	if i := slices.IndexFunc(t.Fields, func(f archive.Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	alike := func(f archive.Field) bool {
		return strings.EqualFold(separators.Replace(f.Name), separators.Replace(name))
	}
	if i := slices.IndexFunc(t.Fields, alike); i >= 0 && !slices.ContainsFunc(t.Fields[i+1:], alike) {
		return i
	}
	return -1
}
