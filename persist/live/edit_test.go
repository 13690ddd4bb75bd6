package live_test

import (
	"fmt"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestWithoutAllowEditsNothingChanges(t *testing.T) {
	g := newGame()
	slot := g.open(t, mem.New())
	g.tick()
	check(t, slot.Flush(t.Context()))
	p := inspect(t, g.World)
	before := must(persist.Digest(g.World))
	commit := ask[message.Commits](p, message.Request{Op: "commits"}).Commits[0]
	for _, r := range []message.Request{
		{Op: "pause", On: true}, {Op: "step"}, {Op: "switch", System: "count"}, {Op: "rewind", Moment: message.Moment{At: commit.Key}},
		changeOf(message.Edit{Op: "spawn"}), changeOf(message.Edit{Op: "set", Entity: "1", Path: "Position.X", Text: "0"}),
	} {
		p.refuses(r, "AllowEdits")
	}
	equal(t, "digest", must(persist.Digest(g.World)), before)
	g.tick()
	equal(t, "tick", g.Tick(), 2)
}

func TestAnEditOfOneFieldLeavesTheOthersAsTheRunningGameHasThem(t *testing.T) {
	g := newGame()
	p := inspect(t, g.World, live.AllowEdits())
	g.tick() // after the frame that the page shows
	p.idle = g.tick
	p.set(1, "Position.Y", "-5")
	g.tick()
	equal(t, "position", *g.position.Get(g.hero), Position{10 + int(g.Tick()), -5})
	equal(t, "paused afterwards", p.control("game", false).Paused, false)

	p.control("pause", true)
	p.set(1, "Position.Y", "-6")
	equal(t, "a pause stays", p.control("game", false).Paused, true)
}

func TestAnEditKeepsWhatIsNotSaved(t *testing.T) {
	g := newGame()
	home := &Position{1, 1}
	g.route.Set(g.hero, Route{Stops: []Stop{{"a", 5}, {"b", 6}}, Home: home, Cached: 9})
	g.likes.Set(g.hero, g.house, Likes{1, "kept"})
	p := inspect(t, g.World, live.AllowEdits())
	p.set(1, "Route.Stops[1].Name", "c")
	p.set(1, "Route.Home.X", "4")
	p.set(1, "Sprite.Layers[0].Tint", "blue")
	p.set(1, "Likes[0].Value.Much", "2")
	route, sprite := g.route.Get(g.hero), g.sprite.Get(g.hero)
	equal(t, "route", fmt.Sprint(route.Stops, route.Cached, *home), "[{a 5} {c 6}] 9 {4 1}")
	equal(t, "the shared pointer", route.Home, home)
	equal(t, "layer", sprite.Layers[0], Layer{"blue", g})
	equal(t, "the sprite can be drawn", sprite.Draw != nil, true)
	equal(t, "edge", *g.likes.Get(g.hero, g.house), Likes{2, "kept"})
}

func TestEveryKindOfEditReachesTheGameItsObserversAndItsSlot(t *testing.T) {
	g, saves := newGame(), mem.New()
	g.stock.Get(g.oak).Left = 3
	slot := g.open(t, saves)
	g.tick()
	var modified []ecs.Entity
	g.position.Observe(func(e ecs.Event, _ *Position) { modified = append(modified, e.Entity) })
	p := inspect(t, g.World, live.AllowEdits())

	p.set(1001, "Position.Y", "8")
	p.set("none", "Score.Points", "100")
	equal(t, "spawned", p.change(message.Edit{Op: "spawn"}), "3")
	p.change(message.Edit{Op: "add", Entity: "3", Schema: "Aim"})
	p.set(3, "Aim.At", "1001")
	p.set(3, "Kind", `{"Prefab": "oak"}`)
	p.set(3, "Parent", "1")
	p.set(1, "Likes", `[{"Target": 2, "Value": {"Much": 1}}, {"Target": 3, "Value": {"Much": 2}}]`)
	p.set(1, "Likes", "3")
	p.change(message.Edit{Op: "remove", Entity: "1", Schema: "Aim"})
	state := ask[message.Prefabs](p, message.Request{Op: "prefabs"}).Prefabs[1].Parts[0]
	p.set(state.Entity, "Stock.Left", "1")

	var made ecs.Entity
	check(t, made.UnmarshalText([]byte("3")))
	equal(t, "the transient entity", g.position.Get(g.spark).Y, 8)
	equal(t, "resource", g.score.Get().Points, 100)
	equal(t, "reference", g.aim.Get(made).At, g.spark)
	equal(t, "prefab", g.kind.Get(made).Prefab, g.oak)
	equal(t, "prefab state", g.stock.Get(g.oak).Left, 1)
	equal(t, "parent", g.Parent(made), g.hero)
	equal(t, "edges", fmt.Sprint(g.likes.Has(g.hero, g.house), g.likes.Has(g.hero, made)), "false true")
	equal(t, "removed", g.aim.Has(g.hero), false)

	// The slot has it all, with no tick.
	for slot.Status().Waiting {
		p.control("game", false)
	}
	loaded := register()
	must(persist.Load(t.Context(), loaded.World, saves, "w.cairn"))
	equal(t, "the slot's digest", must(persist.Digest(loaded.World)), must(persist.Digest(g.World)))
	g.tick()
	equal(t, "observed", fmt.Sprint(modified), fmt.Sprint([]ecs.Entity{g.spark}))

	p.change(message.Edit{Op: "despawn", Entity: "1"})
	equal(t, "its child stays", p.matches(""), "2 3 1001")
	p.change(message.Edit{Op: "despawn-family", Entity: "2"})
	equal(t, "a family goes", p.matches(""), "3")
}

func TestAnEditThatTheGameCannotTakeIsRefusedAndTheGameGoesOn(t *testing.T) {
	g := newGame()
	gone := g.Spawn(g.position.With(Position{}))
	p := inspect(t, g.World, live.AllowEdits())
	g.Despawn(gone)
	before := must(persist.Digest(g.World))
	for want, e := range map[string]message.Edit{
		"3 has no Position":  {Op: "set", Entity: "3", Path: "Position.X", Text: "1"},
		"Position.X":         {Op: "set", Entity: "1", Path: "Position.X", Text: "far"},
		"a transient one":    {Op: "set", Entity: "1", Path: "Likes", Text: "1001"},
		"its own ancestor":   {Op: "set", Entity: "2", Path: "Parent", Text: "2"},
		"when it is spawned": {Op: "remove", Entity: "1001", Schema: "Transient"},
		"cannot be removed":  {Op: "remove", Entity: "none", Schema: "Score"},
		"is not alive":       {Op: "despawn", Entity: "3"},
	} {
		p.refuses(changeOf(e), want)
	}
	equal(t, "digest", must(persist.Digest(g.World)), before)
	g.tick()
	equal(t, "tick", g.Tick(), 1)
}
