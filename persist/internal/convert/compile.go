package convert

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// byMigration ends the message of a refusal that no declaration mends.
const byMigration = "raise the type's ecs.Version and add a persist.Migrate step"

// New returns the converter from a saved type to the type of a plan.
func New(from *archive.Type, to *govalue.Plan, defaults *Defaults) *Converter {
	c := compiler{Defaults: defaults, seen: map[pair]*node{}}
	root := c.compile(from, to, nil, "")
	return &Converter{root: root, nodes: c.nodes, limit: defaults.Encoder.Limits.Bytes}
}

type compiler struct {
	*Defaults
	seen  map[pair]*node
	nodes []*node
}

type pair struct {
	from  *archive.Type
	to    *govalue.Plan
	value raw.Pointer
}

func (n *node) refuse(format string, args ...any) {
	err := fault.New(fault.ErrSchema, format, args...)
	n.risks = append(n.risks, err)
	n.refusals = append(n.refusals, err)
}

func (n *node) note(action Action, part, old string) {
	n.notes = append(n.notes, Note{action, n.path + part, old})
}

// compile is given the value, if any, that the default of an enclosing struct has at this place.
func (c *compiler) compile(from *archive.Type, to *govalue.Plan, inherited raw.Pointer, path string) *node {
	if to.StandIn != nil {
		to = to.Shape()
		inherited = nil
	}
	key := pair{from, to, c.choose(to, inherited)}
	if n := c.seen[key]; n != nil {
		return n
	}
	n := &node{from: from, to: to, path: path, same: from.Kind == to.Kind && from.String() == to.Expr()}
	c.seen[key] = n
	c.nodes = append(c.nodes, n)
	switch {
	case n.same:
	case from.Kind == archive.Struct && to.Stateless():
		n.zero = true // the fields of a lock differ between releases of Go
	case isReal(from.Kind) && isReal(to.Kind), isComplex(from.Kind) && isComplex(to.Kind):
		n.compileNumber()
	case from.Kind == archive.Array && to.Kind == archive.Slice:
		n.note(Converted, "", "")
		n.elem = c.compile(from.Elem, to.Elem, nil, path+"[]")
	case from.Kind != to.Kind, from.Kind == archive.Array && from.Len > to.Go.Len():
		n.refuse("it is saved as %.80s, and is now %.80s; %s", from, to.Expr(), byMigration)
	case from.Kind == archive.Struct:
		c.fields(n, key.value)
	case from.Kind == archive.Union:
		c.variants(n)
	case from.Kind == archive.Pointer:
		n.elem = c.compile(from.Elem, to.Elem, nil, path)
	default:
		c.container(n)
	}
	return n
}

func (c *compiler) container(n *node) {
	if n.from.Kind == archive.Map {
		n.key = c.compile(n.from.Key, n.to.Key, nil, n.path+"[key]")
	}
	n.elem = c.compile(n.from.Elem, n.to.Elem, nil, n.path+"[]")
	if n.from.Kind == archive.Array && n.from.Len < n.to.Go.Len() {
		n.filler = c.fill(n, n.to.Elem, nil, "[]")
	}
}

func (c *compiler) fill(n *node, p *govalue.Plan, inherited raw.Pointer, part string) []byte {
	row, err := c.append(nil, p, inherited)
	if err != nil {
		n.refuse("the default of %s cannot be saved: %w; declare another with persist.Default", part, err)
	}
	n.note(Defaulted, part, "")
	return row
}

func (c *compiler) fields(n *node, defaults raw.Pointer) {
	saved, wanted := make([]string, len(n.from.Fields)), make([]Names, len(n.to.Fields))
	for i, f := range n.from.Fields {
		saved[i] = f.Name
	}
	for i, f := range n.to.Fields {
		wanted[i] = Names{f.Name, f.Was}
	}
	origins, err := Match(saved, wanted)
	if err != nil {
		n.refuse("%w", err)
		return
	}
	n.parts = make([]*node, len(saved))
	for i, f := range n.to.Fields {
		s, part := source{saved: origins[i]}, "."+f.Name
		if s.saved < 0 {
			s.fill = c.fill(n, f.Plan, fieldOf(defaults, f), part)
		} else {
			n.parts[s.saved] = c.compile(n.from.Fields[s.saved].Type, f.Plan, fieldOf(defaults, f), n.path+part)
			if saved[s.saved] != f.Name {
				n.note(Renamed, part, saved[s.saved])
			}
		}
		n.sources = append(n.sources, s)
	}
	for i, name := range saved {
		switch {
		case n.parts[i] != nil:
		case slices.Contains(c.Rules[n.to.Go].Dropped, name):
			n.note(Dropped, "."+name, "")
		default:
			n.refuse(`saved field %s has no place; tag its successor cairn:"was=%[1]s", or declare it dropped with persist.DropField[%v](w, %[1]q)`, name, n.to.Go)
		}
	}
}

func (c *compiler) variants(n *node) {
	n.parts = make([]*node, len(n.from.Fields))
	n.variants = make([]int, len(n.from.Fields))
	for i, saved := range n.from.Fields {
		at := slices.IndexFunc(n.to.Fields, func(f govalue.Field) bool { return f.Name == saved.Name || slices.Contains(f.Was, saved.Name) })
		if at < 0 {
			n.risks = append(n.risks, noVariant(n, i))
			continue
		}
		f := n.to.Fields[at]
		n.variants[i] = at
		n.parts[i] = c.compile(saved.Type, f.Plan, nil, n.path+".("+f.Name+")")
		if f.Name != saved.Name {
			n.note(Renamed, ".("+f.Name+")", "("+saved.Name+")")
		}
	}
}

func noVariant(n *node, i int) error {
	return fault.New(fault.ErrSchema, "saved variant %s of %v has no place; give it to persist.Variant as an earlier name of its successor, or %s", n.from.Fields[i].Name, n.to.Go, byMigration)
}
