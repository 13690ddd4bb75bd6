package foreign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/gotype"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
	"github.com/cairn-ecs/cairn/persist/codec/internal/infer"
)

// A Type is a component or a resource of the file.
type Type struct {
	Name     string
	Resource bool
	// Relation is set by the importer before [Import.Define], if each value has a target beside it.
	Relation bool

	Schema   *archive.Schema // the game's after [Import.Match], or else an inferred one after [Import.Define]
	Inferred bool

	goType   *gotype.Type
	observed bool
	shape    infer.Shape
}

// typeCost is the memory of a Type and of its entries in maps, without its name.
const typeCost = 512

// Target returns what the type's values are converted to. The type must have the game's schema.
func (t *Type) Target() Target { return Target{Type: t.Schema.Type, Go: t.goType, owner: t.Name} }

// Declare returns the component or resource with a name, which is new the first time.
func (im *Import) Declare(name string, resource bool) (*Type, error) {
	types := im.components
	if resource {
		types = im.resources
	}
	if types[name] == nil {
		if err := im.Memory.Take(typeCost + len(name)); err != nil {
			return nil, err
		}
		types[name] = &Type{Name: name, Resource: resource}
	}
	return types[name], nil
}

// Observe takes a value into account for the schema that may have to be inferred.
func (im *Import) Observe(t *Type, n *token.Node) error {
	t.observed = true
	if t.Schema == nil {
		t.shape.Add(n, im.Memory)
	}
	return im.Memory.Err()
}

// sortedTypes returns the components, and then the resources, each by name.
func (im *Import) sortedTypes() []*Type {
	var all []*Type
	for _, types := range []map[string]*Type{im.components, im.resources} {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			all = append(all, types[name])
		}
	}
	return all
}

func (t *Type) canBe(s *archive.Schema) bool {
	if t.Resource {
		return s.Role == archive.Resource
	}
	return s.Role.OnEntities()
}

// A spelling is a way to compare the name of one of the file's types with that of a schema.
type spelling struct {
	ofType, ofSchema func(string) string
	unqualified      bool // it ignores the package
}

func (im *Import) spellings() []spelling {
	asItIs := func(name string) string { return name }
	all := []spelling{
		{ofType: asItIs, ofSchema: asItIs},
		{ofType: asItIs, ofSchema: entitydoc.ShortName},
		{ofType: bareName, ofSchema: bareName, unqualified: true},
	}
	if im.options.LooseTypes {
		loose := func(name string) string { return looseName(bareName(name)) }
		all = append(all, spelling{ofType: loose, ofSchema: loose, unqualified: true})
	}
	return all
}

// builtIn starts the names of the types that every world has.
const builtIn = "cairn."

// Match finds the game's schema for each type that has one. It goes from the surest spelling to the
// loosest, and gives no schema to two types.
func (im *Import) Match() error {
	types := im.sortedTypes()
	unclaimed := slices.Clone(im.Env.Schemas)
	for _, s := range im.spellings() {
		claimed, err := im.matchBy(s, types, unclaimed)
		if err != nil {
			return err
		}
		unclaimed = slices.DeleteFunc(unclaimed, func(schema *archive.Schema) bool { return claimed[schema] != nil })
	}
	for _, t := range types {
		name, renamed := im.options.types[t.Name]
		if t.Schema == nil && renamed && len(im.Env.Schemas) > 0 {
			return im.renamedToNothing(t, name)
		}
		if t.Schema != nil && im.options.GoTypes != nil {
			t.goType = im.options.GoTypes(t.Schema.Name)
		}
	}
	return nil
}

// matchBy gives schemas to the types that have none yet, and returns which type took each.
func (im *Import) matchBy(s spelling, types []*Type, schemas []*archive.Schema) (map[*archive.Schema]*Type, error) {
	byName := map[string][]*archive.Schema{}
	for _, schema := range schemas {
		name := s.ofSchema(schema.Name)
		byName[name] = append(byName[name], schema)
	}
	claimed := map[*archive.Schema]*Type{}
	for _, t := range types {
		if t.Schema != nil {
			continue
		}
		wanted, renamed := im.options.types[t.Name]
		if !renamed {
			wanted = t.Name
		}
		for _, schema := range byName[s.ofType(wanted)] {
			switch {
			case !t.canBe(schema):
			case s.unqualified && !renamed && strings.HasPrefix(schema.Name, builtIn):
				// A game's own Parent or Schedule is not Cairn's.
			case t.Schema != nil:
				return nil, fault.New(fault.ErrSchema, "%s could be the game's %s or its %s; choose with %s.RenameType",
					t.Name, t.Schema.Name, schema.Name, im.options.Package)
			case claimed[schema] != nil:
				return nil, fault.New(fault.ErrSchema, "the game's %s could be %s or %s; choose with %s.RenameType",
					schema.Name, claimed[schema].Name, t.Name, im.options.Package)
			default:
				t.Schema = schema
				claimed[schema] = t
			}
		}
	}
	return claimed, nil
}

func (im *Import) renamedToNothing(t *Type, name string) error {
	var candidates []string
	for _, schema := range im.Env.Schemas {
		if t.canBe(schema) {
			candidates = append(candidates, schema.Name)
		}
	}
	return fault.New(fault.ErrSchema, "%s.RenameType reads %s as %s, which the game has not registered for it%s",
		im.options.Package, t.Name, name, suggest.Hint(name, candidates))
}

// Define infers a schema for each type that has values and none of the game's.
func (im *Import) Define() error {
	taken := map[string]bool{}
	for _, schema := range im.Env.Schemas {
		taken[schema.Name] = true
	}
	for _, t := range im.sortedTypes() {
		if t.Schema == nil && t.observed {
			if err := im.infer(t, taken); err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
		}
		if t.Schema != nil {
			im.archive.Schemas = append(im.archive.Schemas, t.Schema)
		}
	}
	return nil
}

// infer gives t a schema whose name is not yet taken.
func (im *Import) infer(t *Type, taken map[string]bool) error {
	expr, err := t.shape.Expr(im.Memory)
	if err != nil {
		return err
	}
	role := archive.Component
	switch {
	case t.Resource:
		role = archive.Resource
	case t.Relation && expr == "{}":
		role = archive.Relation
		expr = "{Target entity}"
	case t.Relation:
		role = archive.Relation
		expr = "{Target entity, Value " + expr + "}"
	}
	name := t.Name
	for taken[name] { // In other engines, one type can be both a component and a resource.
		name += " (" + role.String() + ")"
	}
	taken[name] = true
	if err := im.Memory.Take(overhead.Schema(name, expr)); err != nil {
		return err
	}
	t.Inferred = true
	t.Schema, err = archive.NewSchema(name, role, 0, expr)
	return err
}
