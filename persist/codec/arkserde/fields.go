package arkserde

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// fields appends a struct. A field with no key is zero, as in Ark: ark-serde leaves out those that are
// unexported, or empty and tagged omitempty.
func (v *values) fields(dst []byte, t foreign.Target, object *token.Node) ([]byte, error) {
	given, err := v.assign(t, object)
	if err != nil {
		return nil, err
	}
	return v.Fields(dst, t, given)
}

// assign returns the value of each field of a struct. The keys that belong inside a field, as those of
// an embedded struct do, are gathered into an object for it.
func (v *values) assign(t foreign.Target, object *token.Node) ([]token.Node, error) {
	given := make([]token.Node, len(t.Fields))
	gathered := make([]bool, len(t.Fields))
	for _, member := range object.Elems {
		p, found := v.place(t, member.Key)
		switch {
		case !found:
			return nil, v.NoField(t, &member)
		case p.ignored:
		case p.inside && gathered[p.field]:
			given[p.field].Elems = append(given[p.field].Elems, member)
		case given[p.field].Kind != token.Invalid:
			return nil, foreign.TwoKeys(t, p.field, &member)
		case p.inside:
			given[p.field] = token.Node{Kind: token.Object, Pos: member.Pos, Elems: []token.Node{member}}
			gathered[p.field] = true
		case p.quoted:
			given[p.field] = unquoted(member)
		default:
			given[p.field] = member
		}
	}
	return given, nil
}

// unquoted removes the inner quotes of a string that is tagged ",string".
func unquoted(n token.Node) token.Node {
	var text string
	if strings.HasPrefix(n.Text, `"`) && json.Unmarshal([]byte(n.Text), &text) == nil {
		n.Text = text
	}
	return n
}

// A place is where in a struct the value of a key belongs.
type place struct {
	field   int
	inside  bool // it belongs to a field of that field
	quoted  bool // see [jsonField]
	ignored bool // it belongs nowhere, and that is no error
}

// place asks the options first, then the game's struct tags, and last the names of the fields.
func (v *values) place(t foreign.Target, key string) (p place, found bool) {
	if name, renamed := v.Renamed(t, key); renamed {
		if p, found := v.placeByName(t.Type, name); found {
			return p, true
		}
	}
	if p, found := v.placeByTag(t, key); found {
		return p, true
	}
	if v.Dropped(t, key) && v.Find(t.Type, key) < 0 {
		return place{ignored: true}, true
	}
	return v.placeByName(t.Type, key)
}

// placeByTag finds the field that encoding/json would write with the key, if the game's Go type is known.
func (v *values) placeByTag(t foreign.Target, key string) (p place, found bool) {
	if t.Go == nil || t.Go.Opaque {
		return place{}, false
	}
	f, found := v.jsonKeys(t.Go.Go)[key]
	if !found || f.promoted && v.Dropped(t, key) {
		return place{}, false
	}
	i := slices.IndexFunc(t.Fields, func(saved archive.Field) bool { return saved.Name == f.field })
	if i < 0 {
		return place{ignored: true}, true // The game has the field, and does not save it.
	}
	return place{field: i, inside: f.promoted, quoted: f.quoted}, true
}

// placeByName finds the one field with a name, among the struct's own or else the shallowest of those
// in its inner structs. A schema does not say which of those are embedded.
func (v *values) placeByName(t *archive.Type, name string) (p place, found bool) {
	if i := v.Find(t, name); i >= 0 {
		return place{field: i}, true
	}
	type branch struct {
		field int // of t
		t     *archive.Type
	}
	var level []branch
	for i, f := range t.Fields {
		level = append(level, branch{i, f.Type})
	}
	seen := map[branch]bool{}
	for len(level) > 0 {
		var deeper []branch
		var hits []int
		for _, b := range level {
			if b.t.Kind == archive.Pointer {
				b.t = b.t.Elem
			}
			if b.t.Kind != archive.Struct || seen[b] {
				continue
			}
			seen[b] = true
			if v.Find(b.t, name) >= 0 {
				hits = append(hits, b.field)
			}
			for _, f := range b.t.Fields {
				deeper = append(deeper, branch{b.field, f.Type})
			}
		}
		if len(hits) > 0 {
			return place{field: hits[0], inside: true}, len(hits) == 1
		}
		level = deeper
	}
	return place{}, false
}
