package ecs_test

import (
	"context"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestAMissingPrefabIsReportedAndSurvivesTheNextSave(t *testing.T) {
	for _, codec := range codecs {
		modded := newTown("house", "mod/castle", "mod/moat", "mod/music")
		e := modded.Catalogue.Spawn(modded.Ref("mod/castle"))
		*modded.gold("mod/moat") = 0 // which a placeholder cannot tell from its default
		modded.MarkUsed(modded.Ref("mod/music"))

		vanilla := newTown("house")
		equal(t, transfer(t, modded.World, vanilla.World, codec).MissingPrefabs, []string{"mod/castle", "mod/moat", "mod/music"})
		_, found := vanilla.Lookup("mod/castle")
		equal(t, []bool{found, vanilla.Defined(vanilla.kind.Get(e).Prefab)}, []bool{false, false})

		again := newTown("mod/music", "mod/moat", "mod/castle", "house")
		equal(t, len(transfer(t, vanilla.World, again.World, codec).MissingPrefabs), 0)
		sameSave(t, again.World, modded.World)

		vanilla.Define("mod/moat", vanilla.budget.With(Budget{100}))
		equal(t, *vanilla.gold("mod/moat"), 0)
	}
}

func TestAnExportedSceneHoldsNoPrefabState(t *testing.T) {
	game := newTown("house", "mill", "tower")
	e := game.Catalogue.Spawn(game.Ref("tower"))
	*game.gold("house"), *game.gold("tower") = 1, 2
	game.MarkUsed(game.Ref("mill"))
	s, other := mem.New(), newTown("tower", "house")
	_, err := persist.SaveScene(context.Background(), game.World, s, "scene", []ecs.Entity{e})
	must(t, err)
	report, err := persist.Load(context.Background(), other.World, s, "scene")
	must(t, err)
	equal(t, []int{other.Len(), *other.gold("house"), *other.gold("tower"), len(report.MissingPrefabs)}, []int{1, 100, 100, 0})
}

func TestMergedEntitiesKeepTheirEdgesAndArePostedAsAdded(t *testing.T) {
	s := newSubject()
	m := s.mirror()
	root := s.Spawn(s.plain.With(Plain{1}))
	s.Spawn(s.ChildOf(root), s.likes.To(root, Likes{[]int{2}}))
	_, err := persist.Merge(context.Background(), s.World, holding(t, save(t, s.World, codecs[0])), "save")
	must(t, err)
	s.Despawn(root)
	s.Update(0)
	twin, _, _ := ecs.NewQuery2(s.plain, s.loose, ecs.Optional(s.loose)).First()
	equal(t, []int{s.Len(), s.CountChildren(twin), s.likes.CountSources(twin), len(m.values)}, []int{2, 1, 1, 3})
	equal(t, m.values, s.read().values)
	equal(t, m.faults, nil)
}
