package entitydoc

import (
	"maps"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// ShortName returns a name without the folders of its import path, as Go prints a type.
func ShortName(name string) string {
	head, _, _ := strings.Cut(name, "[")
	return name[strings.LastIndexByte(head, '/')+1:]
}

// Keys gives each schema the key that its values go by: its short name where that is clear.
func Keys(schemas []*archive.Schema) map[*archive.Schema]string {
	// The keys that no schema may have start out as though two had them.
	uses := map[string]int{"": 2, keyID: 2, keyPrefab: 2}
	for _, s := range schemas {
		uses[s.Name]++
		if ShortName(s.Name) != s.Name {
			uses[ShortName(s.Name)]++
		}
	}
	keys := map[*archive.Schema]string{}
	for _, s := range schemas {
		key := ShortName(s.Name)
		if uses[key] > 1 {
			key = s.Name
		}
		if key == keyID || key == keyPrefab {
			for uses[key] > 0 {
				key += "_"
			}
		}
		keys[s] = key
	}
	return keys
}

func (e *encoder) schemas() {
	w := e.w
	w.Object(len(e.a.Schemas), token.Lines)
	for _, s := range e.a.Schemas {
		w.Key(e.keys[s])
		writeObject(w, token.Inline,
			text(w, "role", s.Role.String()),
			member{"version", s.Version != 0, func() { w.Int(int64(s.Version)) }},
			text(w, "type", s.Type.String()),
			member{"name", s.Name != e.keys[s], func() { w.Text(s.Name) }},
		)
	}
	w.End()
}

// A known is a schema of the document that is being read.
type known struct {
	*archive.Schema
	seen int // the last object that had a value of it
	// quick is from [token.RowReader], and may be nil. It is sought at the first value.
	quick  func(dst []byte) ([]byte, bool)
	sought bool
}

func (d *decoder) schemas() {
	byName := map[string]*known{}
	for key := range token.Keys(d.r) {
		pos := d.r.Pos()
		if key == keyID || key == keyPrefab {
			token.Failf(d.r, `%q cannot be the key of a schema; choose another, and give this as its "name"`, key)
		}
		s := d.schema(key, pos)
		if s == nil {
			return
		}
		if byName[s.Name] != nil {
			token.FailAt(d.r, pos, "a second schema is named %s; remove one", token.Quote(s.Name))
		}
		d.a.Schemas = append(d.a.Schemas, s)
		d.known[key] = &known{Schema: s}
		byName[s.Name] = d.known[key]
	}
	for name, k := range byName {
		if d.known[name] == nil {
			d.known[name] = k
		}
	}
}

func (d *decoder) schema(name string, pos int) *archive.Schema {
	role := archive.Component
	version := 0
	expr := ""
	for key := range token.Keys(d.r, "name", "role", "version", "type") {
		switch key {
		case "name":
			name = token.ReadText(d.r)
		case "role":
			role = readRole(d.r)
		case "version":
			version = readVersion(d.r)
		default:
			expr = token.ReadText(d.r)
			pos = d.r.Pos()
		}
	}
	if expr == "" {
		token.FailAt(d.r, pos, `the schema %s has no "type"`, token.Quote(name))
	}
	if !d.check(d.memory.Take(overhead.Schema(name, expr))) {
		return nil
	}
	s, err := archive.NewSchema(name, role, version, expr)
	if err != nil {
		d.r.Fail(pos, err)
	}
	return s
}

func readRole(r token.Reader) archive.Role {
	name := token.ReadText(r)
	role, ok := archive.ParseRole(name)
	if !ok {
		var names []string
		for role := range archive.Free {
			names = append(names, role.String())
		}
		token.Failf(r, "there is no role %s%s", token.Quote(name), suggest.Hint(name, names))
	}
	return role
}

func readVersion(r token.Reader) int {
	version := int(int32(token.ReadInt(r, 4, true)))
	if version < 0 {
		token.Failf(r, "a version cannot be negative")
	}
	return version
}

// homes says where the values of each role belong.
var homes = [...]string{
	archive.Component: keyEntities, archive.Sparse: keyEntities, archive.Relation: keyEntities,
	archive.Resource: keyResources, archive.Command: keyCommands, archive.PrefabState: keyPrefabStates,
}

// lookup returns the schema of a key that was just read in the given section, or fails.
func (d *decoder) lookup(key []byte, section string) *known {
	k := d.known[string(key)]
	if k == nil {
		k = d.adopt(string(key))
	}
	switch {
	case d.r.Err() != nil:
	case k == nil:
		names := slices.Sorted(maps.Keys(d.known))
		slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
		names = slices.DeleteFunc(names, func(name string) bool { return homes[d.known[name].Role] != section })
		switch section {
		case keyEntities:
			names = append(names, keyID)
		case keyPrefabStates:
			names = append(names, keyPrefab)
		}
		token.Failf(d.r, `%s is not among the "schemas"%s`, token.Quote(key), suggest.Hint(string(key), names))
	case homes[k.Role] != section:
		token.Failf(d.r, "%s is a %s, and belongs under %q", key, k.Role, homes[k.Role])
	case k.seen == d.object:
		token.Failf(d.r, "%s occurs twice; remove one", key)
	default:
		k.seen = d.object
		return k
	}
	return nil
}

// adopt adds a schema that the document lacks, if the game that is loading has one by that key.
func (d *decoder) adopt(key string) *known {
	for s, short := range Keys(d.env.Schemas) {
		if key != short && key != s.Name {
			continue
		}
		if d.known[s.Name] == nil {
			d.a.Schemas = append(d.a.Schemas, s)
			d.known[s.Name] = &known{Schema: s}
		}
		d.known[key] = d.known[s.Name]
		return d.known[key]
	}
	return nil
}
