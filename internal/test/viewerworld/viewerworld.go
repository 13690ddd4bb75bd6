// Package viewerworld is a small game for the viewer's tests, with every kind of thing that the viewer
// shows and a few planted faults. Its entities are always the same:
//
//	1 Village
//	└ 2 House
//	  ├ 3 Ann  walks right by 1 a tick; her balance needs all 64 bits; her friend is 4
//	  └ 4 Bob  has 5 HP, and likes 3
//	5 Markup   is at NaN, is made of an undefined prefab, and has the dead entity 6 as a friend
//	7 Forest   with the trees 8 to 307, which have 0 to 9 wood, in turn
//
// The treasury starts with 100 gold and loses 15 a tick, so it is first negative at tick 7.
package viewerworld

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

// Slot is the name under which the village is saved.
const Slot = "village.cairn"

// Markup is the name of entity 5. A page that parsed it would set window.injected.
const Markup = `<img src=x onerror="window.injected=1">`

// The saved types.
type (
	// A Name is what an entity is called.
	Name struct{ Text string }
	// A Position is where it is.
	Position struct{ X, Y float64 }
	// Health is what it can take.
	Health struct{ HP, Max int32 }
	// An Account holds integers that a float64 cannot.
	Account struct {
		Balance int64
		Seed    uint64
	}
	// A Bag holds nested values.
	Bag struct {
		Items []item
		Notes map[string]bool
	}
	// A Friend refers to an entity.
	Friend struct{ Entity ecs.Entity }
	// A Job is an enum.
	Job uint8
	// Treasury is a resource.
	Treasury struct{ Gold int64 }

	item struct {
		What  string
		Count uint16
	}
	kind   struct{ Prefab ecs.Prefab }
	wood   struct{ Amount int32 }
	asleep struct{}
	likes  struct{ Much float32 }
	unlock struct{ Level int32 }
)

// A Game is the village with its open slot.
type Game struct {
	*ecs.World
	Slot *persist.Slot
	t    testing.TB
}

// Open starts the village in a store, or goes on with it. The slot is closed when the test ends.
func Open(t testing.TB, s store.Store) *Game {
	t.Helper()
	w := ecs.NewWorld()
	persist.Enum(w, persist.Member("Idle", Job(0)), persist.Member("Farmer", Job(1)), persist.Member("Smith", Job(2)))
	name := ecs.Register[Name](w)
	position := ecs.Register[Position](w)
	health := ecs.Register[Health](w)
	account := ecs.Register[Account](w)
	bag := ecs.Register[Bag](w)
	friend := ecs.Register[Friend](w)
	job := ecs.Register[Job](w)
	kinds := ecs.Register[kind](w, ecs.Name("village.Kind"))
	woods := ecs.Register[wood](w, ecs.Name("village.Wood"))
	sleep := ecs.Register[asleep](w, ecs.Name("village.Asleep"), ecs.Sparse())
	liking := ecs.RegisterRelation[likes](w, ecs.Name("village.Likes"))
	treasury := ecs.RegisterResource[Treasury](w)
	unlocks := ecs.RegisterPrefabState[unlock](w, ecs.Name("village.Unlock"))
	oak := w.Prefabs().Define("oak")

	slot, err := persist.Open(t.Context(), w, s, Slot, persist.Game("village", 3), persist.EveryTick(),
		persist.OnError(func(error) {})) // Play reports failures
	if err != nil {
		t.Fatal(err)
	}
	g := &Game{World: w, Slot: slot, t: t}
	t.Cleanup(func() { _ = slot.Close(context.Background()) }) // a test may have damaged the slot

	if slot.Fresh() {
		root := w.Spawn(name.With(Name{"Village"}))
		house := w.Spawn(name.With(Name{"House"}), position.With(Position{30, 30}), w.ChildOf(root))
		ann := w.Spawn(name.With(Name{"Ann"}), position.With(Position{10, 20}), health.With(Health{50, 100}), job.With(1), w.ChildOf(house),
			account.With(Account{1<<53 + 1, math.MaxUint64}), bag.With(Bag{[]item{{"apple", 3}, {"rope", 1}}, map[string]bool{"kind": true}}))
		bob := w.Spawn(name.With(Name{"Bob"}), position.With(Position{90, 10}), health.With(Health{5, 100}), job.With(2), w.ChildOf(house),
			sleep.With(asleep{}), liking.To(ann, likes{0.5}))
		friend.Set(ann, Friend{bob})
		odd := w.Spawn(name.With(Name{Markup}), position.With(Position{math.NaN(), 0}), kinds.With(kind{w.Prefabs().Ref("mod.dragon")}))
		gone := w.Spawn()
		friend.Set(odd, Friend{gone})
		forest := w.Spawn(name.With(Name{"Forest"}))
		for i := range 300 {
			w.Spawn(position.With(Position{float64(i % 20 * 5), float64(50 + i/20*3)}), kinds.With(kind{oak}), woods.With(wood{int32(i % 10)}), w.ChildOf(forest))
		}
		w.Despawn(gone)
		treasury.Get().Gold = 100
		unlocks.Get(oak).Level = 2
		g.Play(0)
	}
	walkers := ecs.NewQuery2(position, account)
	w.AddSystem("live", func(*ecs.World) {
		treasury.Get().Gold -= 15
		for _, row := range walkers.All() {
			p, _ := row.Get()
			p.X++
		}
	})
	return g
}

// Play runs some ticks, and makes each durable in a chunk of its own.
func (g *Game) Play(ticks int) {
	g.t.Helper()
	for i := range max(ticks, 1) {
		if i < ticks {
			g.Update(time.Second)
		}
		if err := g.Slot.Flush(g.t.Context()); err != nil {
			g.t.Fatal(err)
		}
	}
}
