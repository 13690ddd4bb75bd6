package arkserde

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

const (
	keyWorld      = "World"      // the entity pool
	keyTypes      = "Types"      // the names of all components
	keyComponents = "Components" // an object for each living entity, in the order of the pool's Alive
	keyResources  = "Resources"

	// targetSuffix ends the key that holds the target of a relation.
	targetSuffix = ".ark.relation.Target"
	// untargetedSuffix ends the name under which the payload of a relation is kept when it has no target.
	untargetedSuffix = " (no target)"

	// maxKeys is Ark's 256 components, each with a target. It bounds the search for those.
	maxKeys = 512
)

var topKeys = []string{keyWorld, keyTypes, keyComponents, keyResources}

// A save is a file that is being read.
type save struct {
	*foreign.Import
	values   values
	r        token.Reader
	trees    token.Trees
	sections map[string]int // the position of each of topKeys

	pool       pool
	components map[string]*component
	row        []byte
}

// A component is one of the file's Types.
type component struct {
	*foreign.Type
	untargeted *foreign.Type // stands for the payloads of a relation that have no target
	met        bool          // some entity has it, so it is known whether it is a relation
}

// A pass is what is done with each value, and after the components of each entity.
type pass struct {
	value func(t *foreign.Type, n *token.Node, target archive.ID) error
	done  func(archive.ID) error
}

func newSave(data []byte, options *foreign.Options, env archive.Env) *save {
	s := &save{
		Import:     foreign.NewImport(options, env),
		r:          jsontext.NewReader(data, env),
		sections:   map[string]int{},
		components: map[string]*component{},
	}
	s.trees.Memory = s.Memory
	s.values = values{Converter: &s.Converter, keys: map[reflect.Type]map[string]jsonField{}}
	s.Dialect = s.values.convert
	return s
}

func (s *save) read() (*archive.Archive, error) {
	if err := s.outline(); err != nil {
		return nil, err
	}
	if err := s.Match(); err != nil {
		return nil, err
	}
	// A type that the game lacks needs all its values before the first can be encoded.
	observe := pass{
		value: func(t *foreign.Type, n *token.Node, _ archive.ID) error { return s.Observe(t, n) },
		done:  func(archive.ID) error { return nil },
	}
	if err := s.visit(observe); err != nil {
		return nil, err
	}
	if err := s.Define(); err != nil {
		return nil, err
	}
	if err := s.visit(pass{value: s.add, done: s.Spawn}); err != nil {
		return nil, err
	}
	for _, id := range s.pool.free {
		s.Free(id)
	}
	return s.Finish()
}

func (s *save) add(t *foreign.Type, n *token.Node, target archive.ID) error {
	row, err := s.encode(s.row[:0], t, n, target)
	if err != nil {
		return err
	}
	s.row = row
	return s.Add(t, row)
}

// check fails the reader with err, unless that is nil. An error that has no position of its own gets pos.
func (s *save) check(pos int, err error) {
	if e, ok := errors.AsType[*foreign.Error](err); ok {
		s.r.Fail(e.Pos, e.Cause)
		token.Within(s.r.Err(), e.Path)
	} else if err != nil {
		s.r.Fail(pos, err)
	}
}

// outline reads all but the values.
func (s *save) outline() error {
	for key := range token.Keys(s.r, topKeys...) {
		s.sections[key] = token.Start(s.r)
		switch key {
		case keyWorld:
			s.pool = s.readPool()
		case keyTypes:
			for range token.Elements(s.r) {
				name := token.ReadText(s.r)
				s.components[name] = &component{Type: s.declare(name, false), untargeted: s.declare(name+untargetedSuffix, false)}
			}
		case keyResources:
			for name := range token.Keys(s.r) {
				s.declare(name, true)
				token.Skip(s.r)
			}
		default:
			token.Skip(s.r)
		}
	}
	for _, key := range []string{keyTypes, keyComponents} {
		if _, ok := s.sections[key]; !ok {
			token.FailAt(s.r, 0, "the key %q is missing", key)
		}
	}
	return s.r.End()
}

func (s *save) declare(name string, resource bool) *foreign.Type {
	t, err := s.Declare(name, resource)
	s.check(s.r.Pos(), err)
	return t
}

// visit makes a pass over the entities, and then the resources.
func (s *save) visit(p pass) error {
	s.r.Seek(s.sections[keyComponents])
	count := 0
	for i := range token.Elements(s.r) {
		count++
		if i < len(s.pool.alive) {
			s.visitEntity(p, s.pool.alive[i])
		} else {
			token.Skip(s.r)
		}
	}
	if count != len(s.pool.alive) {
		token.FailAt(s.r, s.sections[keyComponents], "there are components for %d entities, and %d are alive", count, len(s.pool.alive))
	}
	if pos, ok := s.sections[keyResources]; ok {
		s.r.Seek(pos)
		for name := range token.Keys(s.r) {
			s.visitResource(p, name)
		}
	}
	return s.r.Err()
}

func (s *save) visitResource(p pass, name string) {
	defer s.trees.Release()
	n := s.trees.Read(s.r)
	if s.r.Err() == nil {
		s.check(n.Pos, p.value(s.declare(name, true), &n, 0))
	}
	token.Within(s.r.Err(), name)
}

func (s *save) visitEntity(p pass, id archive.ID) {
	defer s.trees.Release()
	entity := s.trees.Read(s.r)
	switch {
	case entity.Kind != token.Object:
		token.FailAt(s.r, entity.Pos, "expected an object, and found %s", entity.Kind)
	case len(entity.Elems) > maxKeys:
		token.FailAt(s.r, entity.Pos, "this entity has more components than Ark allows")
	}
	if s.r.Err() != nil {
		return
	}
	for i := range entity.Elems {
		member := &entity.Elems[i]
		if err := s.visitComponent(p, &entity, member); err != nil {
			s.check(member.Pos, err)
			token.Within(s.r.Err(), "entity "+id.String()+": "+member.Key)
			return
		}
	}
	s.check(entity.Pos, p.done(id))
}

// visitComponent takes one member of an entity, which is a component or the target of one.
func (s *save) visitComponent(p pass, entity, n *token.Node) error {
	name, isTarget := strings.CutSuffix(n.Key, targetSuffix)
	c := s.components[name]
	switch {
	case c == nil:
		return fault.Corrupt("it is not among the %q%s", keyTypes, suggest.Hint(name, slices.Sorted(maps.Keys(s.components))))
	case isTarget && entity.Get(name) == nil:
		return fault.Corrupt("the entity has this target, and no %s", name)
	case isTarget:
		return nil
	}
	targetNode := entity.Get(name + targetSuffix)
	isRelation := targetNode != nil
	if c.met && c.Relation != isRelation {
		return fault.Corrupt("it is a relation on some entities and not on others")
	}
	c.met = true
	c.Relation = isRelation
	if !isRelation {
		return p.value(c.Type, n, 0)
	}
	target, err := reference(targetNode)
	if err != nil {
		return err
	}
	if target != 0 || c.Schema != nil && c.Schema.Role != archive.Relation {
		return p.value(c.Type, n, target)
	}
	// An edge needs a target, and Ark clears the target of a relation when that entity dies.
	if n.Kind == token.Object && len(n.Elems) == 0 {
		return nil
	}
	return p.value(c.untargeted, n, 0)
}
