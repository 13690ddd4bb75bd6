package persist_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A web refers to entities in every way.
type web struct {
	Plain   ecs.Entity
	Keys    map[ecs.Entity][]*ecs.Entity
	Held    any
	Encoded sealedEntity
}

// A sealedEntity has an encoding that shows its entity.
type sealedEntity struct{ get func() ecs.Entity }

func declareWeb(w *ecs.World) {
	persist.Variant[any, [1]ecs.Entity](w, "One")
	persist.Encoding(w, func(s sealedEntity) (ecs.Entity, error) { return s.get(), nil }, func(e ecs.Entity) (sealedEntity, error) {
		return sealedEntity{func() ecs.Entity { return e }}, nil
	})
}

func webOf(a, b ecs.Entity) web {
	return web{a, map[ecs.Entity][]*ecs.Entity{a: {&b}, b: {&a, nil}, {}: nil}, [1]ecs.Entity{b}, sealedEntity{func() ecs.Entity { return a }}}
}

func (s shelf) wantWeb(got *web, a, b ecs.Entity) {
	s.Helper()
	want := webOf(a, b)
	s.equal([]any{got.Plain, got.Keys, got.Held, got.Encoded.get()}, []any{a, want.Keys, want.Held, a})
}

func TestMergeRemapsEveryReference(t *testing.T) {
	build := func() (holder[web], roster[ecs.Entity]) {
		r := newRoster[ecs.Entity](0, "")
		declareWeb(r.World)
		return holder[web]{r.World, ecs.Register[web](r.World)}, r
	}
	onEachShelf(t, func(s shelf) {
		h, r := build()
		slot := s.open(h.World)
		noError(s, slot.Flush(s.Context()))
		a, b := h.Spawn(), h.Spawn()
		h.thing.Set(a, webOf(a, b))
		r.likes.Set(b, a, b)
		r.likes.Set(b, b, a)
		noError(s, h.SetParent(a, b))
		r.order.Send(a)
		r.order.Send(b)
		*r.resource.Get(), *r.state.Get(h.Prefabs().Define("hut")) = a, b
		s.kill(slot)

		h, r = build()
		live, own := s.empty(), []ecs.Entity{h.Spawn(), h.Spawn(), h.Spawn(), h.Spawn()}
		slot = live.open(h.World)
		h.Update(0)
		h.Despawn(own[0])
		h.Despawn(own[2])
		h.Despawn(own[3])
		r.order.Send(own[1])
		*r.resource.Get() = own[1]
		noError(s, slot.Flush(s.Context()))
		first, second := s.merge(h.World), s.merge(h.World)
		s.equal([]any{h.Len(), h.Tick(), *r.resource.Get(), *r.state.Get(h.Prefabs().Ref("hut")), first.Dangling}, []any{5, uint64(1), own[1], ecs.Entity{}, []persist.Reference(nil)})
		live.kill(slot)

		check := func(h holder[web], r roster[ecs.Entity]) {
			var orders []ecs.Entity
			r.order.Handle(func(e ecs.Entity) { orders = append(orders, e) })
			h.Update(0)
			s.equal(orders, []ecs.Entity{own[1], first.Entities[a], first.Entities[b], second.Entities[a], second.Entities[b]})
			for _, ids := range []map[ecs.Entity]ecs.Entity{first.Entities, second.Entities} {
				a, b := ids[a], ids[b]
				s.wantWeb(h.thing.Get(a), a, b)
				s.equal([]any{*r.likes.Get(b, a), *r.likes.Get(b, b), slices.Collect(h.Children(b)), a.Index() < b.Index()}, []any{b, a, []ecs.Entity{a}, true})
			}
		}
		check(h, r)
		h, r = build()
		live.load(h.World)
		check(h, r)
		s.equal(s.merge(h.World, persist.MergeResources()).Entities[a], *r.resource.Get())
	})
}

func TestDeadReferencesStayDeadAndDistinctAfterAMerge(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newHolder[web](declareWeb)
		x, y := old.Spawn(), old.Spawn()
		e := old.Spawn(old.thing.With(webOf(x, y)))
		old.Despawn(x)
		old.Despawn(y)
		s.save(old.World)

		h := newHolder[web](declareWeb)
		h.with(webOf(h.Spawn(), h.Spawn()))
		report := s.merge(h.World)
		e = report.Entities[e]
		s.equal([]any{len(report.Entities), len(report.Dangling), report.Dangling[0]}, []any{1, 7, persist.Reference{Type: "Thing", Holder: e, Target: x}})
		x, y = h.thing.Get(e).Plain, h.thing.Get(e).Held.([1]ecs.Entity)[0]
		s.wantWeb(h.thing.Get(e), x, y)
		s.save(h.World)
		s.load(h.World)
		for range 10 {
			born := h.Spawn()
			s.equal([]bool{h.Alive(x), h.Alive(y), x == y}, []bool{false, false, false})
			h.Despawn(born)
		}
	})
}

func TestMappingJoinsSavedEntitiesWithLivingOnes(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newHolder[web](declareWeb)
		a, b := old.Spawn(), old.Spawn()
		old.thing.Set(a, webOf(a, b))
		old.thing.Set(b, webOf(b, a))
		noError(s, old.SetParent(a, b))
		s.save(old.World)

		h := newHolder[web](declareWeb)
		name := ecs.Register[string](h.World)
		boss := h.Spawn()
		player := h.Spawn(name.With("player"), h.ChildOf(boss))
		s.failed(s.tryMerge(h.World, persist.WithMapping(map[ecs.Entity]ecs.Entity{a: player, b: player})), nil, "both 1 and 2 to entity 2")
		ids := s.merge(h.World, persist.WithMapping(map[ecs.Entity]ecs.Entity{a: player})).Entities
		for range 2 {
			s.equal([]any{h.Len(), ids[a], *name.Get(player), h.Parent(player), h.CountChildren(boss)}, []any{3, player, "player", ids[b], 0})
			s.wantWeb(h.thing.Get(player), player, ids[b])
			s.wantWeb(h.thing.Get(ids[b]), ids[b], player)
			noError(s, h.SetParent(player, boss))
			h.Despawn(ids[b])
			ids = s.merge(h.World, persist.WithMapping(ids)).Entities
		}
	})
}

// A secret hides its entity in text.
type secret struct{ who ecs.Entity }

func (s secret) MarshalText() ([]byte, error)     { return s.who.MarshalText() }
func (s *secret) UnmarshalText(text []byte) error { return s.who.UnmarshalText(text) }

func TestHiddenEntitiesNeedAHook(t *testing.T) {
	hook := func(w *ecs.World) {
		persist.Remap(w, func(s *secret, to func(ecs.Entity) ecs.Entity) { s.who = to(s.who) })
	}
	type diary map[secret]ecs.Entity
	onEachShelf(t, func(s shelf) {
		old := newHolder[diary](nil)
		old.Spawn()
		a := old.Spawn()
		old.thing.Set(a, diary{{a}: a, {}: {}})
		s.save(old.World)
		s.refused(s.tryMerge(old.World), "Thing of entity 2", "persist.Remap[persist_test.secret]")
		_, err := persist.SaveScene(s.Context(), old.World, s.store, "scene", []ecs.Entity{a})
		s.refused(err, "persist.Remap[persist_test.secret]")
		s.equal(old.Len(), 2)

		h := newHolder[diary](hook)
		h.with(nil, nil, nil)
		a = s.merge(h.World).Entities[a]
		s.equal(*h.thing.Get(a), diary{{a}: a, {}: {}})
		ids, err := persist.SaveScene(s.Context(), h.World, s.store, "save", []ecs.Entity{a}, s.with(nil)...)
		noError(s, err)
		s.load(h.World)
		s.equal(h.values(), []diary{{{ids[a]}: ids[a], {}: {}}})
	})
}

func TestSceneHoldsTheChosenEntitiesAndTheirDescendants(t *testing.T) {
	type building struct {
		Kind  ecs.Prefab
		Owner ecs.Entity
	}
	onEachShelf(t, func(s shelf) {
		r := newRoster[building](0, "")
		tower, house := r.Prefabs().Define("tower"), r.Prefabs().Define("house")
		town, mayor := r.Spawn(r.part.With(building{Kind: tower})), r.Spawn()
		cellar := r.Spawn(r.tag.With(struct{}{}))
		home := r.Spawn(r.part.With(building{house, mayor}), r.ChildOf(town))
		room := r.Spawn(r.ChildOf(home), r.likes.To(mayor, building{}), r.likes.To(home, building{}))
		noError(s, r.SetParent(cellar, room))
		r.state.Get(tower).Owner = mayor
		r.order.Send(building{})
		ids, err := persist.SaveScene(s.Context(), r.World, s.store, "save", []ecs.Entity{home, room}, s.with(nil)...)
		noError(s, err)

		a := s.archive()
		s.equal([]any{a.Scene, a.Prefabs, slices.ContainsFunc(a.Schemas, func(s *archive.Schema) bool { return !s.Role.OnEntities() })}, []any{true, []string{"house"}, false})
		listed, err := persist.Entities(s.Context(), s.store, "save", s.with(nil)...)
		noError(s, err)
		s.equal(listed, []persist.SavedEntity{
			{Entity: ids[cellar], Types: []string{"Tag", "cairn.Parent"}},
			{Entity: ids[home], Types: []string{"Part", "cairn.Parent"}},
			{Entity: ids[room], Types: []string{"Likes", "cairn.Parent"}},
		})

		loose := s.merge(r.World)
		copied := loose.Entities[ids[home]]
		s.equal([]any{r.part.Get(copied).Kind, r.Alive(r.part.Get(copied).Owner), r.Parent(copied), len(loose.Dangling)}, []any{house, false, ecs.Entity{}, 3})
		s.equal(slices.Collect(r.Descendants(copied)), []ecs.Entity{loose.Entities[ids[room]], loose.Entities[ids[cellar]]})

		joined := s.merge(r.World, persist.WithMapping(map[ecs.Entity]ecs.Entity{ids[mayor]: mayor, ids[town]: town}))
		copied = joined.Entities[ids[home]]
		s.equal([]any{*r.part.Get(copied), r.Parent(copied), r.likes.CountSources(mayor), len(joined.Dangling)}, []any{building{house, mayor}, town, 2, 0})

		r.Despawn(home)
		_, err = persist.SaveScene(s.Context(), r.World, s.store, "other", []ecs.Entity{room})
		s.failed(err, nil, "entity 5 is not alive")
		s.load(r.World)
		s.equal([]any{r.Len(), r.Parent(ids[home]), r.Spawn() == ids[town]}, []any{3, ecs.Entity{}, false})
	})
}

func TestMergeEvolvesAndIsAllOrNothing(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newHolder[lengthV0](nil)
		*ecs.RegisterResource[string](old.World, ecs.Name("Level")).Get() = "one"
		s.save(old.with(lengthV0{1}))
		h := newHolder[lengthV2](declareLengths, ecs.Version(2))
		ecs.RegisterResource[int](h.World, ecs.Name("Level"))
		h.Despawn(h.Spawn())
		before := bodyDigest(s, h.World)
		s.refused(s.tryMerge(h.World, persist.MergeResources()), "Level: it is saved as string")
		s.equal(bodyDigest(s, h.World), before)
		s.equal(s.merge(h.World).Migrated, []persist.Migration{{Type: "Thing", From: 0, To: 2}})
		s.equal(h.values(), []lengthV2{{"100cm"}})
		s.failed(s.tryMerge(h.World, persist.WithLimits(archive.Limits{Entities: 1})), persist.ErrLimit, "Entities")
		wantPanic(s.T, "register it before", func() { ecs.Register[bool](h.World) })
	})
}

func TestEdgesThatNoWorldCouldHoldAreRefusedOrReported(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		w := ecs.NewWorld()
		root := w.Spawn()
		child := w.Spawn(w.ChildOf(root))
		grandchild := w.Spawn(w.ChildOf(child))
		s.save(w)
		other := ecs.NewWorld()
		top := other.Spawn()
		below := other.Spawn(other.ChildOf(top))
		s.failed(s.tryMerge(other, persist.WithMapping(map[ecs.Entity]ecs.Entity{root: below, child: top})), nil, "with this mapping, entity 1 would be its own ancestor")
		s.equal([]any{other.Len(), other.Parent(below), other.Parent(top)}, []any{2, top, ecs.Entity{}})

		for _, target := range []ecs.Entity{{}, child, grandchild} {
			a, edited := s.archive().Clone(), s.empty()
			a.Tables[1].Columns[0].Data[0], a.Envelope = byte(target.Index()), archive.Envelope{}
			data, err := archive.Binary.Encode(nil, a, archive.Env{})
			noError(s, err)
			_, err = edited.store.Put(s.Context(), "save", data, store.Always())
			noError(s, err)
			s.equal(edited.load(other).Cut, []persist.Reference{{Type: "cairn.Parent", Holder: child, Target: target}})
			s.equal([]any{other.Parent(child), other.Parent(grandchild)}, []any{ecs.Entity{}, child})
			report := edited.merge(other)
			ids := report.Entities
			s.equal(report.Cut, []persist.Reference{{Type: "cairn.Parent", Holder: ids[child], Target: target}})
			s.equal([]any{other.Parent(ids[child]), other.Parent(ids[grandchild])}, []any{ecs.Entity{}, ids[child]})
		}
	})
}

func TestAMappingToATransientEntityIsRefused(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		w := ecs.NewWorld()
		root := w.Spawn()
		w.Spawn(w.ChildOf(root))
		s.save(w)
		other := ecs.NewWorld()
		mapping := map[ecs.Entity]ecs.Entity{root: other.SpawnTransient()}
		s.failed(s.tryMerge(other, persist.WithMapping(mapping)), nil, "to a transient entity")
		s.equal(other.Len(), 1)
	})
}

func TestAWholeWorldStepMeetsOnlyMendedEdges(t *testing.T) {
	const edited = `{"cairn": 1, "schemas": {"cairn.Parent": {"role": "relation", "type": "{Target entity}"}}, "entities": [
		{"id": "1", "cairn.Parent": {"Target": "2"}}, {"id": "2", "cairn.Parent": {"Target": "1"}}, {"id": "3", "cairn.Parent": {"Target": "77"}}]}`
	w, saves := ecs.NewWorld(), mem.New()
	_, err := saves.Put(t.Context(), "w", []byte(edited), store.Always())
	noError(t, err)
	var parents []string
	persist.MigrateWorld(w, 1, func(old *ecs.World) func() error {
		return func() error {
			for e := range old.Entities() {
				parents = append(parents, old.Parent(e).String())
			}
			return nil
		}
	})
	_, err = persist.Load(t.Context(), w, saves, "w", persist.Game("game", 1), persist.AlsoRead(jsoncodec.Codec))
	noError(t, err)
	if got := fmt.Sprint(parents); got != "[none 1 none]" {
		t.Errorf("the step sees the parents %s", got)
	}
}

func TestObserversHearWhatAMergeChanged(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newRoster[int](0, "")
		saved := old.Spawn(old.part.With(1))
		old.likes.Set(saved, old.Spawn(old.part.With(2), old.likes.To(saved, 3)), 4)
		s.save(old.World)

		r := newRoster[int](0, "")
		player := r.Spawn(r.part.With(0), r.likes.To(r.Spawn(), 5))
		var heard []string
		hear := func(ev ecs.Event, v *int) {
			heard = append(heard, fmt.Sprint(ev.Entity, " ", ev.Change, " ", ev.Target, " ", *v))
		}
		r.part.Observe(hear)
		r.likes.Observe(hear)
		s.merge(r.World, persist.WithMapping(map[ecs.Entity]ecs.Entity{saved: player}))
		r.Update(0)
		s.equal(heard, []string{"2 changed none 1", "2 removed 1 5", "2 added 3 4", "3 added none 2", "3 added 2 3"})
	})
}
