package inspect

import (
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Path leads to a value inside the rows of one schema, such as Inventory.Items[2].Count. One that
// passes through [*] leads to many.
type Path struct {
	Schema *archive.Schema
	Type   *archive.Type // of the value

	w     *World
	text  string
	steps []step
	many  bool
	// counted is the type whose length is the value, if the path is inside len().
	counted *archive.Type
}

var lengthType = encoded.MustParse("int64")

// String returns the path as a query writes it.
func (p *Path) String() string { return p.text }

// Path reads a path. Its errors are of type [*SyntaxError].
func (w *World) Path(text string) (*Path, error) {
	o, err := syntax.ParsePath(text)
	if err != nil {
		return nil, err
	}
	return w.resolve(o)
}

func (w *World) whole(s *archive.Schema) *Path {
	return &Path{Schema: s, Type: s.Type, w: w, text: w.Name(s)}
}

func (w *World) resolve(o syntax.Operand) (*Path, error) {
	if o.Is(syntax.Number) || o.Is(syntax.Text) {
		return nil, o.Errorf("expected the name of a component here, not a value")
	}
	s, tokens, err := w.lead(o.Tokens)
	if err != nil {
		return nil, err
	}
	p := w.whole(s)
	for _, token := range tokens {
		if p, err = p.enter(token); err != nil {
			return nil, err
		}
	}
	if o.Length {
		inner := p.settled(false)
		if inner.Type.Kind != archive.String && !IsList(inner.Type) {
			return nil, o.Errorf("%s has no length: it is %s", p, describe(p.Type))
		}
		length := *inner
		length.text = "len(" + p.text + ")"
		length.counted = inner.Type
		length.Type = lengthType
		return &length, nil
	}
	return p, nil
}

// then returns the path with one more step, written as text.
func (p *Path) then(s step, to *archive.Type, text string) *Path {
	next := *p
	s.in = p.Type
	next.Type = to
	next.text = p.text + text
	next.many = p.many || s.kind == stepAny
	if last := len(p.steps) - 1; last >= 0 && s.kind == stepSkip && p.steps[last].kind == stepSkip {
		s.n += p.steps[last].n
		next.steps = p.steps[:last]
	}
	next.steps = append(slices.Clip(next.steps), s)
	return &next
}

func (p *Path) field(i int) *Path {
	t, s := p.Type, step{kind: stepVariant, n: i}
	if t.Kind == archive.Struct {
		s = step{kind: stepSkip}
		for _, f := range t.Fields[:i] {
			s.n += f.Type.Size()
			if f.Type.Size() < 0 {
				s = step{kind: stepField, n: i}
				break
			}
		}
	}
	return p.then(s, t.Fields[i].Type, "."+fieldName(t, i))
}

// maxHops bounds the steps that a path takes unasked, since a type may contain itself.
const maxHops = 16

// through follows pointers and, if lists is true, goes into every element of arrays and slices.
func (p *Path) through(lists bool) *Path {
	for range maxHops {
		switch k := p.Type.Kind; {
		case k == archive.Pointer:
			p = p.then(step{kind: stepTarget}, p.Type.Elem, "")
		case lists && (k == archive.Array || k == archive.Slice):
			p = p.then(step{kind: stepAny}, p.Type.Elem, "[*]")
		default:
			return p
		}
	}
	return p
}

// settled goes on to the value that a wrapper stands for: the only field of a struct, or the target
// of a relation's edge.
func (p *Path) settled(lists bool) *Path {
	for range maxHops {
		p = p.through(lists)
		if p.Type.Kind != archive.Struct || len(p.Type.Fields) != 1 && p.Type != p.Schema.Edge() {
			break
		}
		p = p.field(0)
	}
	return p
}

func (p *Path) enter(token syntax.Token) (*Path, error) {
	if token.Kind != syntax.Word && token.Kind != syntax.Quoted {
		return p.index(token)
	}
	p = p.through(true)
	switch t := p.Type; {
	case t.Kind == archive.Map:
		return p.key(token)
	case encoded.IsComplex(t) && (token.Text == "Real" || token.Text == "Imag"):
		s := step{kind: stepSkip}
		if token.Text == "Imag" {
			s.n = t.Size() / 2
		}
		return p.then(s, encoded.Part(t), "."+token.Text), nil
	case t.Kind != archive.Struct && t.Kind != archive.Union || len(t.Fields) == 0:
		return nil, token.Errorf("%s has no field %s: it is %s", p, token.Text, describe(t))
	}
	if i := fieldIndex(p.Type, token.Text); i >= 0 {
		return p.field(i), nil
	}
	switch found := p.promoted(token.Text); len(found) {
	case 0:
		return nil, token.Errorf("%s has no field %s%s", p, token.Text, hint(token.Text, fieldNames(p.Type)))
	case 1:
		return found[0], nil
	default:
		return nil, token.Errorf("%s.%s is ambiguous; write %s or %s", p, token.Text, found[0], found[1])
	}
}

// promoted returns the shallowest fields with a name in the structs inside a struct. That is Go's rule
// for embedded structs. A save does not say which structs were embedded, so it is applied to all.
func (p *Path) promoted(name string) []*Path {
	seen := map[*archive.Type]bool{}
	for level := []*Path{p}; len(level) > 0 && len(level) <= maxFields; {
		var found, next []*Path
		for _, outer := range level {
			if outer.Type.Kind != archive.Struct || seen[outer.Type] {
				continue
			}
			for i, f := range outer.Type.Fields {
				if f.Name == name {
					found = append(found, outer.field(i))
				} else if f.Type.Kind == archive.Struct || f.Type.Kind == archive.Pointer {
					next = append(next, outer.field(i).through(false))
				}
			}
		}
		if len(found) > 0 {
			return found
		}
		for _, outer := range level {
			seen[outer.Type] = true
		}
		level = next
	}
	return nil
}

func (p *Path) index(token syntax.Token) (*Path, error) {
	inner := p.settled(false)
	t := inner.Type
	switch {
	case !IsList(t):
		return nil, token.Errorf("%s has no elements: it is %s", p, describe(p.Type))
	case token.Kind == syntax.Any:
		return inner.then(step{kind: stepAny}, t.Elem, "[*]"), nil
	case token.Kind == syntax.Key && t.Kind == archive.Map:
		return inner.key(token)
	}
	i, err := strconv.ParseUint(token.Text, 10, 31)
	if err != nil {
		return nil, token.Errorf("an index is a whole number from 0 up, or * for any")
	}
	if t.Kind == archive.Array && int(i) >= t.Len {
		return nil, token.Errorf("%s has %d elements, counted from 0", p, t.Len)
	}
	s := step{kind: stepElement, n: int(i)}
	text := decimal(i)
	if t.Kind == archive.Map {
		text = "#" + text
	} else if t.Kind == archive.Array && t.Elem.Size() >= 0 {
		s = step{kind: stepSkip, n: int(i) * t.Elem.Size()}
	}
	return inner.then(s, t.Elem, "["+text+"]"), nil
}

func (p *Path) key(token syntax.Token) (*Path, error) {
	t := p.Type
	if !encoded.IsScalar(t.Key) {
		return nil, token.Errorf("a key of %s is %s; pick an entry by its position, as in [#0], or any with [*]", p, describe(t.Key))
	}
	key, err := p.w.parseScalar(t.Key, token.Text)
	if err != nil {
		return nil, token.Errorf("as a key of %s, %v", p, err)
	}
	text := token.Text
	if t.Key.Kind == archive.String || !syntax.IsWord(text) {
		text = strconv.Quote(text)
	}
	return p.then(step{kind: stepKey, key: key}, t.Elem, "["+text+"]"), nil
}

// describe names a type in a message.
func describe(t *archive.Type) string {
	if t.Kind == archive.Struct && len(t.Fields) == 0 {
		return "a tag"
	}
	return "of type " + clip([]byte(t.String()), 60)
}

// maxFields is how many columns a schema is spread over before its structs are left whole.
const maxFields = 256

// Fields returns a path for each column in a table of a schema: the fields of its structs, at any
// depth. A schema that is no struct, or is a tag or a time, has one.
func (w *World) Fields(s *archive.Schema) []*Path { return w.whole(s).Fields() }

// Fields is [World.Fields] for the value at the path.
func (p *Path) Fields() []*Path { return p.appendFields(nil) }

func (p *Path) appendFields(paths []*Path) []*Path {
	if p.Type.Kind != archive.Struct || len(p.Type.Fields) == 0 || isTime(p.Type) || len(paths) >= maxFields {
		return append(paths, p)
	}
	for i := range p.Type.Fields {
		paths = p.field(i).appendFields(paths)
	}
	return paths
}
