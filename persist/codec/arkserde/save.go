package arkserde

import (
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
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

// A save is a file that is being read.
type save struct {
	*codec
	env      archive.Env
	r        token.Reader
	sections map[string]int // positions

	pool       pool
	components map[string]*arkType
	resources  map[string]*arkType
	values     values
	builder    entities.Builder
	row        []byte
	size       int
}

func (s *save) read() (*archive.Archive, error) {
	s.values = values{r: s.r, limits: s.env.Limits}
	s.components, s.resources = map[string]*arkType{}, map[string]*arkType{}
	s.outline()
	if err := s.r.End(); err != nil {
		return nil, err
	}
	for _, types := range []map[string]*arkType{s.components, s.resources} {
		if err := s.match(types); err != nil {
			return nil, err
		}
	}
	// Types that the game lacks need all their values before the first can be encoded.
	s.visit(func(t *arkType, n *token.Node, _ archive.ID) {
		if t.used = true; t.schema == nil {
			t.shape.Add(n)
		}
	}, func(archive.ID) {})
	if err := s.r.Err(); err != nil {
		return nil, err
	}
	a := &archive.Archive{}
	if err := s.define(a); err != nil {
		return nil, err
	}
	if s.fill(); s.r.Err() != nil {
		return nil, s.r.Err()
	}
	a.Prefabs = s.values.rows.Prefabs
	if err := s.builder.Finish(a, s.env); err != nil {
		return nil, err
	}
	return a, nil
}

// outline reads all but the values.
func (s *save) outline() {
	for key := range token.Keys(s.r, keyWorld, keyTypes, keyComponents, keyResources) {
		s.r.Peek()
		s.sections[key] = s.r.Pos()
		switch key {
		case keyWorld:
			s.pool = readPool(s.r, s.env.Limits)
		case keyTypes:
			for range token.Elements(s.r) {
				name := token.ReadText(s.r)
				s.components[name] = &arkType{name: name}
				s.components[name+untargetedSuffix] = &arkType{name: name + untargetedSuffix, payloadOf: name}
			}
		case keyResources:
			for name := range token.Keys(s.r) {
				s.resources[name] = &arkType{name: name, resource: true}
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
}

// visit calls value with each value and the target of its relation, if it has one. After those of each
// entity it calls done, and after each resource too, with zero.
func (s *save) visit(value func(t *arkType, n *token.Node, target archive.ID), done func(archive.ID)) {
	s.r.Seek(s.sections[keyComponents])
	count := 0
	for i := range token.Elements(s.r) {
		if count++; count > len(s.pool.alive) {
			token.Skip(s.r)
			continue
		}
		id, entity := s.pool.alive[i], token.ReadNode(s.r)
		if entity.Kind != token.Object {
			token.FailAt(s.r, entity.Pos, "expected an object, and found %s", entity.Kind)
		} else if len(entity.Elems) > maxKeys {
			token.FailAt(s.r, entity.Pos, "this entity has more components than Ark allows")
		}
		for j := 0; j < len(entity.Elems) && s.r.Err() == nil; j++ {
			if s.component(&entity, &entity.Elems[j], value); s.r.Err() != nil {
				token.Within(s.r.Err(), "entity "+id.String()+": "+entity.Elems[j].Key)
			}
		}
		done(id)
	}
	if count != len(s.pool.alive) {
		token.FailAt(s.r, s.sections[keyComponents], "there are components for %d entities, and %d are alive", count, len(s.pool.alive))
	}
	if pos, ok := s.sections[keyResources]; ok && s.r.Err() == nil {
		s.r.Seek(pos)
		for name := range token.Keys(s.r) {
			n := token.ReadNode(s.r)
			if value(s.resources[name], &n, 0); s.r.Err() != nil {
				token.Within(s.r.Err(), name)
			}
			done(0)
		}
	}
}

func (s *save) component(entity, n *token.Node, value func(*arkType, *token.Node, archive.ID)) {
	name, isTarget := strings.CutSuffix(n.Key, targetSuffix)
	t := s.components[name]
	if t == nil || t.payloadOf != "" {
		token.FailAt(s.r, n.Pos, "it is not among the %q%s", keyTypes, suggest.Hint(name, names(s.components)))
		return
	}
	if isTarget {
		if entity.Get(name) == nil {
			token.FailAt(s.r, n.Pos, "the entity has this target, and no %s", name)
		}
		return
	}
	target := entity.Get(name + targetSuffix)
	if t.met && t.relation != (target != nil) {
		token.FailAt(s.r, n.Pos, "it is a relation on some entities and not on others")
		return
	}
	t.met, t.relation = true, target != nil
	var id archive.ID
	if t.relation {
		id = s.values.entity(target)
	}
	switch {
	case !t.relation, id != 0, t.schema != nil && t.schema.Role != archive.Relation:
		value(t, n, id)
	case n.Kind != token.Object || len(n.Elems) > 0:
		// An edge needs a target, and Ark clears the target of a relation when that entity dies.
		value(s.components[name+untargetedSuffix], n, 0)
	}
}

func (s *save) fill() {
	var cells []entities.Cell
	s.visit(func(t *arkType, n *token.Node, target archive.ID) {
		from := len(s.row)
		s.row = s.encode(s.row, t, n, target)
		cells = append(cells, entities.Cell{Schema: t.schema, Row: s.row[from:]})
		if s.size += len(s.row) - from; s.size > s.env.Limits.Bytes || s.size < 0 {
			s.r.Fail(n.Pos, archive.Exceeded("Bytes", s.env.Limits.Bytes))
		}
	}, func(id archive.ID) {
		if id == 0 {
			s.builder.Add(0, cells[0])
		} else {
			s.builder.Spawn(id, cells...)
		}
		cells, s.row = cells[:0], s.row[:0]
	})
	for _, id := range s.pool.free {
		s.builder.Free(id)
	}
}
