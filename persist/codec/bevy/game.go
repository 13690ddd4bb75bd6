package bevy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
)

// alike reports whether a name in Rust's style and one in Go's are the same.
func alike(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

func lastPart(name string) string {
	head, _, _ := strings.Cut(strings.ReplaceAll(name, "<", "["), "[")
	return name[strings.LastIndexAny(head, "./:")+1:]
}

// chooseSchema gives a kind the game's schema, or else one that is inferred.
func (w *world) chooseSchema(k *kind) error {
	renamed, isRenamed := w.types[k.name]
	var found []*archive.Schema
	for _, s := range w.env.Schemas {
		fits := s.Role.OnEntities() && !k.resource || s.Role == archive.Resource && k.resource
		switch {
		case !fits:
		case isRenamed && (s.Name == renamed || entitydoc.ShortName(s.Name) == renamed), !isRenamed && s.Name == k.name:
			k.schema, k.known = s, true
			return nil
		case !isRenamed && !strings.HasPrefix(s.Name, "cairn.") && alike(lastPart(s.Name), lastPart(k.name)):
			found = append(found, s)
		}
	}
	switch {
	case isRenamed:
		return fault.New(fault.ErrSchema, "bevy.RenameType names %q, which the game has not registered in that role", renamed)
	case len(found) > 1:
		return fault.New(fault.ErrSchema, "it could be %s or %s; choose with bevy.RenameType", found[0].Name, found[1].Name)
	case len(found) == 1:
		k.schema, k.known = found[0], true
		return nil
	}
	t, err := k.shape.Type()
	if err != nil {
		return err
	}
	role := archive.Component
	if k.resource {
		role = archive.Resource
	}
	k.schema, err = archive.NewSchema(k.name, role, 0, t.String())
	return err
}

// appendAs appends a value as the game's type.
func (w *world) appendAs(dst []byte, k *kind, v token.Node) ([]byte, error) {
	a := adapter{world: w, owner: k.name}
	v = a.adapt(v, k.schema.Type)
	if a.err == nil {
		r := token.NewTreeReader(&v, func(int) string { return k.name })
		if dst = w.values.Read(dst, r, k.schema.Type); r.Err() == nil {
			return dst, nil
		}
		a.err = r.Err()
	} else {
		a.err = fmt.Errorf("%s: %w", k.name, a.err)
	}
	if errors.Is(a.err, archive.ErrLimit) {
		return dst, a.err
	}
	// The file is sound, so this must not read as damage.
	return dst, fault.New(fault.ErrSchema, "%s", a.err.Error())
}

// An adapter turns a value as serde writes it into the same value as package rowcodec reads it. It
// leaves alone what does not fit, for rowcodec to refuse.
type adapter struct {
	*world
	owner string
	depth int
	err   error
}

func (a *adapter) fail(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, args...)
	}
}

func (a *adapter) adapt(v token.Node, t *archive.Type) token.Node {
	a.depth++
	defer func() { a.depth-- }()
	if t.Kind != archive.Map && t.Kind != archive.Pointer && isTuple(v) {
		v.Kind = token.Array
	}
	switch {
	case a.depth > a.env.Limits.Depth: // a recursive type can wrap a value for ever
		a.fail("%s does not fit %s", v.Kind, t)
	case a.err != nil, v.Kind == token.Null && encoded.Nullable(t):
	case t.Kind == archive.Entity && v.Kind == token.Number:
		id, err := v.Number.Int(4, false)
		if err != nil {
			a.fail("an entity must be saved as its index: %w", err)
		}
		return token.Node{Kind: token.String, Text: a.entity(uint32(id)).String()}
	case len(t.Members) > 0 && v.Kind == token.String:
		if i := a.find(v.Text, t); i >= 0 {
			v.Text = t.Members[i].Name
		}
	case t.Kind == archive.Pointer:
		if v = a.adapt(v, t.Elem); encoded.Nullable(t.Elem) {
			return token.Node{Kind: token.Array, Elems: []token.Node{v}}
		}
	case t.Kind == archive.Struct:
		return a.fields(v, t)
	case t.Kind == archive.Union:
		return a.variant(v, t)
	case t.Elem != nil:
		v.Elems = slices.Clone(v.Elems)
		for i, elem := range v.Elems {
			v.Elems[i] = keyed(a.key(elem.Key, t), a.adapt(elem, t.Elem))
		}
	}
	return v
}

// isTuple reports whether v is a tuple as Arrow has it: a struct whose fields are named 0, 1 and so on.
func isTuple(v token.Node) bool {
	for i := range v.Elems {
		if v.Elems[i].Key != strconv.Itoa(i) {
			return false
		}
	}
	return v.Kind == token.Object && len(v.Elems) > 1
}

func keyed(key string, v token.Node) token.Node {
	v.Key = key
	return v
}

// key adapts the key of a map.
func (a *adapter) key(key string, t *archive.Type) string {
	switch {
	case t.Kind != archive.Map || key == "":
		return key
	case t.Key.Kind == archive.Entity:
		return a.adapt(token.Node{Kind: token.Number, Number: token.Numeral{Text: []byte(key)}}, t.Key).Text
	}
	return a.adapt(token.Node{Kind: token.String, Text: key}, t.Key).Text
}

// find returns the position of the field, variant or member that a key means, or -1.
func (a *adapter) find(key string, t *archive.Type) int {
	if name, ok := a.codec.fields[field{a.owner, key}]; ok {
		key = name
	}
	names := encoded.Names(t)
	if i := slices.Index(names, key); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(name string) bool { return alike(lastPart(name), key) })
}

func (a *adapter) fields(v token.Node, t *archive.Type) token.Node {
	out := token.Node{Kind: token.Object, Elems: make([]token.Node, len(t.Fields))}
	set := func(i int, member token.Node) {
		if out.Elems[i].Kind != token.Invalid {
			a.fail("two keys would be the field %s; tell them apart with bevy.RenameField", t.Fields[i].Name)
		}
		out.Elems[i] = keyed(t.Fields[i].Name, a.adapt(member, t.Fields[i].Type))
	}
	switch newtype := len(t.Fields) == 1; {
	case v.Kind == token.Object && (!newtype || a.namesField(v, t)):
		for _, member := range v.Elems {
			if a.codec.fields[field{a.owner, member.Key}] == dropped {
				continue
			} else if i := a.find(member.Key, t); i >= 0 {
				set(i, member)
			} else {
				a.fail("the game's type has no field for %s%s; say so with bevy.RenameField or bevy.DropField", token.Quote(member.Key), suggest.Hint(member.Key, encoded.Names(t)))
			}
		}
	case newtype: // serde writes struct Speed(f32) as its one field
		set(0, v)
	case v.Kind == token.Array && len(v.Elems) == len(t.Fields): // a tuple, or a vector of glam
		for i, member := range v.Elems {
			set(i, member)
		}
	case v.Kind != token.Null || len(t.Fields) > 0:
		return v
	}
	for i, f := range t.Fields {
		if out.Elems[i].Kind == token.Invalid {
			out.Elems[i] = keyed(f.Name, zero(f.Type))
		}
	}
	return out
}

// namesField reports whether an object is a struct of one field, and not the value of that field.
func (a *adapter) namesField(v token.Node, t *archive.Type) bool {
	inner := t.Fields[0].Type.Kind
	return inner != archive.Struct && inner != archive.Map && inner != archive.Union ||
		slices.ContainsFunc(v.Elems, func(member token.Node) bool { return a.find(member.Key, t) == 0 })
}

// zero is the value of a field that the file lacks.
func zero(t *archive.Type) token.Node {
	return token.ReadNode(jsontext.NewReader(new(jsonvalue.Encoder).Append(nil, t, make([]byte, t.MinSize())), archive.Env{}))
}

// variant adapts an enum: "Unit" or {"Variant": value}. A table pads the latter with nulls.
func (a *adapter) variant(v token.Node, t *archive.Type) token.Node {
	members := []token.Node{{Kind: token.Null, Key: v.Text}}
	if v.Kind != token.String {
		members = slices.DeleteFunc(slices.Clone(v.Elems), func(m token.Node) bool { return m.Kind == token.Null && len(v.Elems) > 1 })
	}
	if len(members) != 1 || v.Kind == token.Array {
		return v
	}
	member := members[0]
	if i := a.find(member.Key, t); i >= 0 {
		member = keyed(t.Fields[i].Name, a.adapt(member, t.Fields[i].Type))
	}
	return token.Node{Kind: token.Object, Elems: []token.Node{member}}
}
