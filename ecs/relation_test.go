package ecs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestACycleIsRefusedEvenAmongQueuedChanges(t *testing.T) {
	s := newSubject()
	a := s.Spawn()
	b := s.Spawn(s.ChildOf(a))
	c, d := s.Spawn(s.ChildOf(b)), s.Spawn()
	equal(t, s.SetParent(a, c).Error(), "ecs: 3 cannot be the parent of 1: an entity cannot be its own ancestor")
	for range s.Children(a) {
		must(t, s.SetParent(d, c))
		born := s.Spawn(s.ChildOf(d))
		equal(t, errors.Is(s.SetParent(a, born), ecs.ErrCycle), true)
		must(t, s.SetParent(b, ecs.Entity{}))
		must(t, s.SetParent(a, born))
	}
	equal(t, slices.Collect(s.Ancestors(a))[1:], all(d, c, b))
}

func TestADeepChainIsWalkedAndDespawned(t *testing.T) {
	w := ecs.NewWorld()
	root := w.Spawn()
	leaf := root
	for range 50_000 {
		leaf = w.Spawn(w.ChildOf(leaf))
	}
	equal(t, []int{len(slices.Collect(w.Descendants(root))), len(slices.Collect(w.Ancestors(leaf)))}, []int{50_000, 50_000})
	w.Despawn(root)
	equal(t, w.Len(), 0)
}

func TestManyChildrenStayInOrder(t *testing.T) {
	w := ecs.NewWorld()
	root := w.Spawn()
	var want []ecs.Entity
	w.SpawnBatch(300, func(i int, e ecs.Entity) {
		if i%3 == 0 {
			w.Despawn(e)
		} else {
			want = append(want, e)
		}
	}, w.ChildOf(root))
	equal(t, slices.Collect(w.Children(root)), want)
	equal(t, w.CountChildren(root), 200)
}

func TestLeavingARelationLoopEarlyAppliesItsChanges(t *testing.T) {
	s := newSubject()
	a := s.Spawn()
	b := s.Spawn(s.ChildOf(a), s.likes.To(a, Likes{}))
	s.Spawn(s.ChildOf(b), s.likes.To(a, Likes{}))
	var born ecs.Entity
	body := func(ecs.Entity) bool { born = s.Spawn(); equal(t, s.Alive(born), false); return false }
	body2 := func(e ecs.Entity, _ *Likes) bool { return body(e) }
	for _, loop := range []func(){
		func() { s.Children(a)(body) }, func() { s.Descendants(a)(body) }, func() { s.Ancestors(b)(body) },
		func() { s.likes.Sources(a)(body2) }, func() { s.likes.Targets(b)(body2) },
	} {
		born = ecs.Entity{}
		loop()
		equal(t, s.Alive(born), true)
	}
	equal(t, []int{s.likes.CountSources(a), s.likes.CountTargets(b), s.likes.CountTargets(a)}, []int{2, 1, 0})
}

func TestCascadesDoNotDependOnTheOrderOfRegistration(t *testing.T) {
	var worlds []*ecs.World
	for _, names := range [][]string{{"a", "b"}, {"b", "a"}} {
		w, relations := ecs.NewWorld(), map[string]*ecs.Relation[Needs]{}
		for _, name := range names {
			relations[name] = ecs.RegisterRelation[Needs](w, ecs.Name(name), ecs.OnTargetDeath(ecs.DespawnSource))
		}
		root := w.Spawn()
		w.Spawn(relations["b"].To(root, Needs{}))
		w.Spawn(relations["a"].To(root, Needs{}))
		w.Despawn(root)
		worlds = append(worlds, w)
	}
	sameSave(t, worlds[0], worlds[1])
}

func TestEdgesOfAnEditedSaveAreMadeSound(t *testing.T) {
	data := `{"cairn": 1, "schemas": {
		"cairn.Parent": {"role": "relation", "type": "{Target entity}"},
		"Likes": {"role": "relation", "type": "[]{Target entity, Value int64}"}},
	"entities": [
		{"id": "1", "cairn.Parent": {"Target": "2"}, "Likes": [
			{"Target": "3", "Value": 1}, {"Target": "9", "Value": 2}, {"Target": "2", "Value": 3},
			{"Target": null, "Value": 5}, {"Target": "2v1", "Value": 6}]},
		{"id": "2", "cairn.Parent": {"Target": "3"}, "Likes": []},
		{"id": "3", "cairn.Parent": {"Target": "2"}, "Likes": [{"Target": "9", "Value": 7}]},
		{"id": "4", "cairn.Parent": {"Target": "4"}},
		{"id": "5", "cairn.Parent": {"Target": "77"}}]}`
	w := ecs.NewWorld()
	likes := ecs.RegisterRelation[int](w, ecs.Name("Likes"), ecs.Many())
	label := ecs.Register[Label](w)
	load(t, w, []byte(data))
	var got []string
	everyone := keys(ecs.NewQuery1(label, ecs.Optional(label)).All())
	for _, e := range everyone {
		got = append(got, w.Parent(e).String())
	}
	equal(t, strings.Join(got, " "), "2 none 2 none none")
	equal(t, keys(likes.Targets(everyone[0])), everyone[1:3])
	equal(t, []int{*likes.Get(everyone[0], everyone[1]), *likes.Get(everyone[0], everyone[2])}, []int{3, 1})
	equal(t, ecs.NewQuery1(label, ecs.Optional(label), ecs.With(likes)).Count(), 1)
	w.Despawn(everyone[1])
	equal(t, w.Len(), 2)
}

func TestLoadedRowsKeepTheFirstEdgeToEachLivingTarget(t *testing.T) {
	type edge struct {
		Target ecs.Entity
		Value  int
	}
	w := ecs.NewWorld()
	likes := ecs.RegisterRelation[int](w, ecs.Many())
	a, b, c, dead := w.Spawn(), w.Spawn(), w.Spawn(), w.Spawn()
	w.Despawn(dead)
	s := storage.Of(w) // codecs refuse or tidy some of these before a world sees them
	copy(raw.Slice[[]edge](s.Types[len(s.Types)-1].Adopt([]storage.Entity{1, 2, 3}), 3),
		[][]edge{{{c, 1}, {dead, 2}, {b, 3}, {c, 4}, {}}, {}, {{dead, 5}}})
	// The rows are unsound, so the world is only saved. Loading mends them.
	saves := mem.New()
	must(t, persist.Save(t.Context(), w, saves, "w", persist.WithCodec(archive.Binary)))
	_, err := persist.Load(t.Context(), w, saves, "w")
	must(t, err)
	equal(t, keys(likes.Targets(a)), all(b, c))
	equal(t, all(*likes.Get(a, b), *likes.Get(a, c), likes.CountSources(c), len(s.Types[len(s.Types)-1].Set.IDs)), all(3, 1, 1, 1))
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	s := newSubject()
	root := s.Spawn()
	s.plain.Observe(func(ecs.Event, *Plain) {})
	s.AddFixedGroup("fixed", 3).AddSystem("idle", func(*ecs.World) {})
	tagged := ecs.NewQuery1(s.tag)
	equal(t, testing.AllocsPerRun(100, func() {
		e := s.Spawn(s.plain.With(Plain{}), s.ChildOf(root), s.owner.To(root, Owner{}))
		s.owner.Set(e, root, Owner{1})
		s.loose.Set(e, Loose{})
		s.loose.Remove(e)
		for child := range s.Descendants(root) {
			s.assign.Send(Assign{child, tagged.Count()})
		}
		s.assign.Submit(Assign{e, 1})
		s.SpawnBatch(10, nil, s.tag.With(Frozen{}))
		s.Update(2)
		s.DespawnBatch(tagged)
		s.Despawn(e)
	}), 0)
}
