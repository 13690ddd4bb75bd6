package live_test

import (
	"context"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

type (
	Position struct{ X, Y int }
	Aim      struct{ At ecs.Entity }
	Score    struct{ Points int }
	Stock    struct{ Left int }
	Kind     struct{ Prefab ecs.Prefab }
	Route    struct {
		Stops  []Stop
		Home   *Position
		Cached int `cairn:"-"`
	}
	Stop struct {
		Name   string
		Visits int `cairn:"-"`
	}
	Likes struct {
		Much int
		Note string `cairn:"-"`
	}
	// A Sprite is transient, and holds what no save could.
	Sprite struct {
		Frame  int
		Draw   func()
		Layers []Layer
		image  *[]chan int
	}
	Layer struct {
		Tint  string
		Owner any
	}
	Callback func()
)

// A game has the saved entities 1 and 2, and the transient 1001, which 1 aims at and which is a child of 2.
type game struct {
	*ecs.World
	position *ecs.Component[Position]
	aim      *ecs.Component[Aim]
	route    *ecs.Component[Route]
	kind     *ecs.Component[Kind]
	sprite   *ecs.Component[Sprite]
	callback *ecs.Component[Callback]
	likes    *ecs.Relation[Likes]
	score    *ecs.Resource[Score]
	stock    *ecs.PrefabState[Stock]
	oak      ecs.Prefab

	hero, house, spark ecs.Entity
	move, count        *ecs.System
}

func register() *game {
	w := ecs.NewWorld()
	g := &game{
		World: w, position: ecs.Register[Position](w, ecs.Tracked()), aim: ecs.Register[Aim](w), route: ecs.Register[Route](w),
		kind: ecs.Register[Kind](w), sprite: ecs.Register[Sprite](w, ecs.Transient()), callback: ecs.Register[Callback](w, ecs.Transient()),
		likes: ecs.RegisterRelation[Likes](w, ecs.Many()), score: ecs.RegisterResource[Score](w), stock: ecs.RegisterPrefabState[Stock](w),
		oak: w.Prefabs().Define("oak"),
	}
	movers := ecs.NewQuery1(g.position)
	g.move = w.AddGroup("physics").AddSystem("move", func(*ecs.World) {
		for _, row := range movers.All() {
			row.Get().X++
		}
	})
	g.count = w.AddSystem("count", func(*ecs.World) { g.score.Get().Points++ })
	return g
}

func newGame() *game {
	g := register()
	g.hero = g.Spawn(g.position.With(Position{10, 20}), g.sprite.With(Sprite{Frame: 3, Draw: func() {}, Layers: []Layer{{"red", g}}, image: new([]chan int)}))
	g.house = g.Spawn(g.callback.With(func() {}))
	g.spark = g.SpawnTransient(g.position.With(Position{1, 2}), g.sprite.With(Sprite{Frame: 7}), g.ChildOf(g.house),
		g.kind.With(Kind{g.Prefabs().Define("ember")}))
	g.aim.Set(g.hero, Aim{g.spark})
	return g
}

func (g *game) tick() { g.Update(time.Second) }

// open saves the game, with a commit for each tick.
func (g *game) open(t *testing.T, s store.Store, opts ...persist.Option) *persist.Slot {
	t.Helper()
	opts = append(opts, persist.Game("test", 4), persist.EveryTick(), persist.OnError(func(err error) { t.Error(err) }))
	slot, err := persist.Open(t.Context(), g.World, s, "w.cairn", opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = slot.Close(context.Background()) })
	return slot
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
