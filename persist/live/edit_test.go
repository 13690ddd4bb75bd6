package live_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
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

func TestAnEditOfPrefabStateFindsItsPrefabAfterOthersCameIntoUse(t *testing.T) {
	g := newGame()
	ash := g.Prefabs().Define("ash")
	g.stock.Get(g.oak).Left = 3
	p := inspect(t, g.World, live.AllowEdits())
	oak := ask[message.Prefabs](p, message.Request{Op: "prefabs"}).Prefabs[1].Parts[0]
	g.stock.Get(ash).Left = 5 // It sorts before the oak.
	p.set(oak.Entity, "Stock.Left", "1")
	equal(t, "ash and oak", fmt.Sprint(g.stock.Get(ash).Left, g.stock.Get(g.oak).Left), "5 1")
}

func TestAChartOfPrefabStateFollowsItsPrefabThroughTheLog(t *testing.T) {
	g := newGame()
	ash := g.Prefabs().Define("ash")
	g.stock.Get(g.oak).Left = 3
	slot := g.open(t, mem.New())
	g.tick()
	g.stock.Get(ash).Left = 5 // The log numbers it after the oak, and the running world before.
	g.tick()
	check(t, slot.Flush(t.Context()))
	p := inspect(t, g.World)
	var got []string
	state := ask[message.Prefabs](p, message.Request{Op: "prefabs"}).Prefabs[0].Parts[0]
	for _, s := range ask[message.Series](p, message.Request{Op: "series", Entity: state.Entity, Path: "Stock.Left"}).Samples {
		got = append(got, s.Text)
	}
	equal(t, "the stock of ash", fmt.Sprintf("%q", got), `["" "5"]`)
}

func TestAnEditInsideAMapOrAnInterfaceKeepsWhatIsNotSaved(t *testing.T) {
	type Atlas struct {
		Stops map[string]Stop
		Goal  any
	}
	g := newGame()
	persist.Variant[any, Stop](g.World, "stop")
	atlas := ecs.Register[Atlas](g.World)
	stops := map[string]Stop{"north": {"a", 5}, "south": {"b", 6}}
	atlas.Set(g.hero, Atlas{stops, Stop{"c", 7}})
	p := inspect(t, g.World, live.AllowEdits())
	p.set(1, `Atlas.Stops["north"].Name`, "x")
	goal := ask[message.Value](p, message.Request{Op: "value", Entity: "1", Path: "Atlas.Goal"})
	p.set(1, goal.Children[0].Path+".Name", "y")
	equal(t, "the component", fmt.Sprint(*atlas.Get(g.hero)), "{map[north:{x 5} south:{b 6}] {y 7}}")
	equal(t, "the map that the game shares", stops["north"].Name, "x")
}

func TestAnyReferenceThatAnEditMayMakeCanBeSaved(t *testing.T) {
	for _, target := range []string{"500", "2v7", "1001v3", "1002", "4000000000"} {
		g, saves := newGame(), mem.New()
		p := inspect(t, g.World, live.AllowEdits())
		if p.try(changeOf(message.Edit{Op: "set", Entity: "1", Path: "Aim.At", Text: target}), nil) == "" {
			p.follow()
			equal(t, "the reference", p.text("1", "Aim.At"), target)
		}
		check(t, persist.Save(t.Context(), g.World, saves, "w"))
		must(persist.Load(t.Context(), register().World, saves, "w"))
	}
}

// cutOff makes the game seem to stop answering once it has given its world for an edit.
func cutOff(game link.Game, cut *bool) link.Game {
	return func(ctx context.Context, request []byte) ([]byte, error) {
		var r link.Request
		if err := link.Decode(request, &r); err != nil {
			return nil, err
		}
		if r.Op == link.Put {
			*cut = true
		}
		if *cut {
			return nil, errors.New("the game does not answer")
		}
		return game(ctx, request)
	}
}

func TestAnEditThatIsCutOffLeavesTheGameRunning(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g, cut := newGame(), false
		p := inspectThrough(t, g.World, cutOff(link.Of(live.Attach(g.World, "test", live.AllowEdits())), &cut))
		p.refuses(changeOf(message.Edit{Op: "set", Entity: "1", Path: "Position.X", Text: "0"}), "does not answer")
		cut = false
		time.Sleep(time.Minute)
		equal(t, "paused", p.control("game", false).Paused, false)
		g.tick()
		equal(t, "tick", g.Tick(), 1)
	})
}

func TestAnEditIsNoPauseAndOneThatComesTooLateIsRefused(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g := newGame()
		game := link.Of(live.Attach(g.World, "test", live.AllowEdits()))
		p := inspectThrough(t, g.World, func(ctx context.Context, request []byte) ([]byte, error) {
			var r link.Request
			if link.Decode(request, &r) == nil && r.Op == link.Put {
				equal(t, "another page sees a pause", must(game.Ask(ctx, link.Request{Page: "other"})).Status.Paused, false)
				time.Sleep(31 * time.Second)
			}
			return game(ctx, request)
		})
		p.idle = g.tick
		p.refuses(changeOf(message.Edit{Op: "set", Entity: "1", Path: "Position.Y", Text: "0"}), "took so long")
		equal(t, "position", *g.position.Get(g.hero), Position{10 + int(g.Tick()), 20})
	})
}
