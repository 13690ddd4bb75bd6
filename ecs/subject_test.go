package ecs_test

import (
	"fmt"
	"iter"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
)

type (
	Plain  struct{ N int }
	Boxed  struct{ N []int }
	Loose  struct{ N int }
	Owner  struct{ N int }
	Likes  struct{ N []int }
	Needs  struct{}
	Assign struct {
		Entity ecs.Entity
		N      int
	}
)

// A subject is a real world, with the operations of a [model].
type subject struct {
	*ecs.World
	plain    *ecs.Component[Plain]
	boxed    *ecs.Component[Boxed]
	loose    *ecs.Component[Loose]
	tag      *ecs.Component[Frozen]
	owner    *ecs.Relation[Owner]
	likes    *ecs.Relation[Likes]
	needs    *ecs.Relation[Needs]
	assign   *ecs.Command[Assign]
	all      *ecs.Query1[Plain]
	queries  []*ecs.Query1[Plain] // one for each of the shapes
	modified []*ecs.Query1[Plain] // one for each list of watchedKinds
}

var watchedKinds = [][]int{{plainKind}, {boxedKind, likesKind}}

// newSubject gives the options to the types that have values.
func newSubject(opts ...ecs.Option) *subject {
	w := ecs.NewWorld()
	s := &subject{
		World: w, plain: ecs.Register[Plain](w, opts...), boxed: ecs.Register[Boxed](w, opts...), tag: ecs.Register[Frozen](w),
		loose:  ecs.Register[Loose](w, append(opts, ecs.Sparse())...),
		owner:  ecs.RegisterRelation[Owner](w, append(opts, ecs.OnTargetDeath(ecs.DespawnSource))...),
		likes:  ecs.RegisterRelation[Likes](w, append(opts, ecs.Many())...),
		needs:  ecs.RegisterRelation[Needs](w, ecs.Many(), ecs.OnTargetDeath(ecs.DespawnOrphan)),
		assign: ecs.RegisterCommand[Assign](w),
	}
	s.assign.Handle(func(c Assign) { s.plain.Set(c.Entity, Plain{c.N}) })
	s.modified = []*ecs.Query1[Plain]{ecs.NewQuery1(s.plain, ecs.Modified(s.plain)), ecs.NewQuery1(s.plain, ecs.Optional(s.plain), ecs.Modified(s.boxed, s.likes))}
	s.all = ecs.NewQuery1(s.plain, ecs.Optional(s.plain))
	s.queries = []*ecs.Query1[Plain]{
		ecs.NewQuery1(s.plain),
		ecs.NewQuery1(s.plain, ecs.Without(s.tag)),
		ecs.NewQuery1(s.plain, ecs.With(s.loose)),
		ecs.NewQuery1(s.plain, ecs.Optional(s.plain), ecs.AnyOf(s.boxed, s.likes)),
		ecs.NewQuery1(s.plain, ecs.Optional(s.plain), ecs.Without(w.Hierarchy())),
	}
	return s
}

func (s *subject) part(f fact, v int) ecs.Part {
	return [kinds]ecs.Part{
		s.plain.With(Plain{v}), s.boxed.With(Boxed{[]int{v}}), s.loose.With(Loose{v}), s.tag.With(Frozen{}),
		s.owner.To(f.target, Owner{v}), s.likes.To(f.target, Likes{[]int{v}}), s.needs.To(f.target, Needs{}), s.ChildOf(f.target),
	}[f.kind]
}

func (s *subject) set(f fact, v int) (err error) {
	[kinds]func(){
		func() { s.plain.Set(f.entity, Plain{v}) },
		func() { s.boxed.Set(f.entity, Boxed{[]int{v}}) },
		func() { s.loose.Set(f.entity, Loose{v}) },
		func() { s.tag.Set(f.entity, Frozen{}) },
		func() { s.owner.Set(f.entity, f.target, Owner{v}) },
		func() { s.likes.Set(f.entity, f.target, Likes{[]int{v}}) },
		func() { s.needs.Set(f.entity, f.target, Needs{}) },
		func() { err = s.SetParent(f.entity, f.target) },
	}[f.kind]()
	return err
}

func (s *subject) clear(kind int, e ecs.Entity) {
	[kinds]func(ecs.Entity){
		s.plain.Remove, s.boxed.Remove, s.loose.Remove, s.tag.Remove, s.owner.Clear, s.likes.Clear, s.needs.Clear,
		func(e ecs.Entity) { _ = s.SetParent(e, ecs.Entity{}) },
	}[kind](e)
}

func (s *subject) unlink(f fact) {
	[]func(_, _ ecs.Entity){s.owner.Remove, s.likes.Remove, s.needs.Remove}[f.kind-ownerKind](f.entity, f.target)
}

func (s *subject) setBatch(kind int, of ecs.Selection, v int) {
	[]func(){
		func() { s.plain.SetBatch(of, Plain{v}) },
		func() { s.boxed.SetBatch(of, Boxed{[]int{v}}) },
		func() { s.loose.SetBatch(of, Loose{v}) },
		func() { s.tag.SetBatch(of, Frozen{}) },
	}[kind]()
}

func (s *subject) removeBatch(kind int, of ecs.Selection) {
	[]func(ecs.Selection){s.plain.RemoveBatch, s.boxed.RemoveBatch, s.loose.RemoveBatch, s.tag.RemoveBatch}[kind](of)
}

func number(v any) int {
	switch v := v.(type) {
	case *Plain:
		return v.N
	case *Boxed:
		return v.N[0]
	case *Loose:
		return v.N
	case *Owner:
		return v.N
	case *Likes:
		return v.N[0]
	}
	return 0
}

func keys[V any](seq iter.Seq2[ecs.Entity, V]) (list []ecs.Entity) {
	for e := range seq {
		list = append(list, e)
	}
	return list
}

// saved leaves out the transient entities, which the model does not know.
func saved(list []ecs.Entity) []ecs.Entity {
	return append([]ecs.Entity(nil), slices.DeleteFunc(list, ecs.Entity.IsTransient)...)
}

func readComponent[T any](m *model, kind int, e ecs.Entity, c *ecs.Component[T]) {
	if v := c.Get(e); v != nil {
		m.values[fact{kind: kind, entity: e}] = number(v)
	}
}

func readEdges[T any](m *model, kind int, e ecs.Entity, r *ecs.Relation[T]) {
	for target, v := range r.Targets(e) {
		m.values[fact{kind, e, target}] = number(v)
	}
}

// read returns what the world holds.
func (s *subject) read() *model {
	m := newModel()
	for _, e := range saved(keys(s.all.All())) {
		m.alive[e] = true
		readComponent(m, plainKind, e, s.plain)
		readComponent(m, boxedKind, e, s.boxed)
		readComponent(m, sparseKind, e, s.loose)
		readComponent(m, tagKind, e, s.tag)
		readEdges(m, ownerKind, e, s.owner)
		readEdges(m, likesKind, e, s.likes)
		readEdges(m, needsKind, e, s.needs)
		if parent := s.Parent(e); !parent.IsZero() {
			m.values[fact{parentKind, e, parent}] = 0
		}
	}
	return m
}

// A mirror knows a world only through its observers.
type mirror struct {
	values  map[fact]int
	members []map[ecs.Entity]bool // of each query
	faults  []string              // events that contradict earlier ones
}

func (r *mirror) expect(ev ecs.Event, known bool) {
	if known == (ev.Change == ecs.Added) {
		r.faults = append(r.faults, fmt.Sprint(ev))
	}
}

func follow[T any](r *mirror, kind int) func(ecs.Event, *T) {
	return func(ev ecs.Event, v *T) {
		if ev.Change == ecs.Reset || ev.Entity.IsTransient() {
			return
		}
		f := fact{kind, ev.Entity, ev.Target}
		_, known := r.values[f]
		r.expect(ev, known)
		if r.values[f] = number(v); ev.Change == ecs.Removed {
			delete(r.values, f)
		}
	}
}

func (s *subject) mirror() *mirror {
	r := &mirror{members: make([]map[ecs.Entity]bool, len(s.queries))}
	s.plain.Observe(follow[Plain](r, plainKind))
	s.boxed.Observe(follow[Boxed](r, boxedKind))
	s.loose.Observe(follow[Loose](r, sparseKind))
	s.tag.Observe(follow[Frozen](r, tagKind))
	s.owner.Observe(follow[Owner](r, ownerKind))
	s.likes.Observe(follow[Likes](r, likesKind))
	s.needs.Observe(follow[Needs](r, needsKind))
	r.values = map[fact]int{}
	s.Hierarchy().Observe(func(ev ecs.Event) {
		if follow[Needs](r, parentKind)(ev, nil); ev.Change == ecs.Reset {
			r.values = s.read().values
		}
	})
	for i, q := range s.queries {
		r.members[i] = map[ecs.Entity]bool{}
		q.Observe(func(ev ecs.Event) {
			if ev.Change == ecs.Reset {
				clear(r.members[i])
				for _, e := range saved(keys(q.All())) {
					r.members[i][e] = true
				}
				return
			}
			if ev.Entity.IsTransient() {
				return
			}
			r.expect(ev, r.members[i][ev.Entity])
			if r.members[i][ev.Entity] = true; ev.Change == ecs.Removed {
				delete(r.members[i], ev.Entity)
			}
		})
	}
	s.DebugMarks(func(err error) { r.faults = append(r.faults, err.Error()) })
	return r
}
