package ecs_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

// Lists of hundreds of edges are kept in blocks, which every reader must see through.
func TestLongListsOfEdgesBehaveAsShortOnes(t *testing.T) {
	s, r := newSubject(), rand.New(rand.NewPCG(4, 4))
	hub := s.Spawn(s.boxed.With(Boxed{}))
	s.SpawnBatch(1500, nil)
	others := slices.Collect(s.Entities())[1:]
	payloads := map[ecs.Entity]int{} // of the hub's edges; each of their targets is also its child
	check := func(s *subject) {
		t.Helper()
		want := slices.SortedFunc(maps.Keys(payloads), ecs.Entity.Compare)
		equal(t, keys(s.likes.Targets(hub)), want)
		equal(t, slices.Collect(s.Descendants(hub)), want)
		equal(t, []int{s.likes.CountTargets(hub), s.CountChildren(hub)}, []int{len(want), len(want)})
		for _, e := range others {
			n, has := payloads[e]
			if got := s.likes.Get(hub, e); (got != nil) != has || has && got.N[0] != n {
				t.Fatalf("the edge to %v has %v, and not %d", e, got, n)
			}
		}
	}
	for round, percentSet := range []int{95, 60, 90, 30, 2, 2, 95, 50} {
		snapshot, before := s.Snapshot(nil), maps.Clone(payloads)
		for range 2000 {
			e := others[r.IntN(len(others))]
			if r.IntN(100) < percentSet {
				payloads[e] = r.IntN(1000)
				s.likes.Set(hub, e, Likes{[]int{payloads[e]}})
				must(t, s.SetParent(e, hub))
			} else {
				delete(payloads, e)
				s.likes.Remove(hub, e)
				must(t, s.SetParent(e, ecs.Entity{}))
			}
		}
		equal(t, len(keys(s.modified[1].All())), 1)
		first := s.likes.Target(hub)
		payload := s.likes.Get(hub, first)
		digestOf(t, s.World) // It must not move the payload.
		*payload = Likes{[]int{-round}}
		payloads[first] = -round
		equal(t, s.modified[1].Count(), 1)
		check(s)
		loaded := newSubject()
		transfer(t, s.World, loaded.World, codecs[0])
		check(loaded)
		if round%3 == 2 {
			s.Restore(snapshot)
			payloads = before
			check(s)
		}
	}
	s.Despawn(hub)
	equal(t, s.Len(), len(others)-len(payloads))
}
