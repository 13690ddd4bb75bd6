package game_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

func founded() *game.Game {
	g := game.New()
	g.Found(1)
	return g
}

func play(g *game.Game, seconds int) {
	for range seconds * game.TicksPerSecond {
		g.Update(game.TickTime)
	}
}

func named(g *game.Game, name string) []game.Sprite {
	return slices.DeleteFunc(g.Sprites(), func(s game.Sprite) bool { return s.Name != name })
}

func build(g *game.Game, plan string, dx, dy int) {
	g.Order(game.Order{At: game.Position{X: game.Width/2 + dx, Y: game.Height/2 + dy}, Plan: plan})
}

func TestHousesBringColonistsAndUnlockTheTower(t *testing.T) {
	g := founded()
	build(g, "tower", 0, 90)
	build(g, "house", -80, -30)
	build(g, "house", 0, -90)
	play(g, 240)
	if got := g.Summary(); !strings.HasPrefix(got, "7 colonists, 3 buildings, 0 sites") || len(named(g, "garden")) != 3 {
		t.Fatalf("got %s, with %d gardens", got, len(named(g, "garden")))
	}
	build(g, "tower", 0, 90)
	play(g, 120)
	if len(named(g, "tower")) != 1 {
		t.Fatalf("no tower: %s", g.Summary())
	}
}

func TestMarkedDepositIsGatheredThoughItIsFar(t *testing.T) {
	g := founded()
	far := named(g, "tree")[0]
	g.Order(game.Order{At: game.Position{X: far.At.X, Y: far.At.Y - 12}})
	play(g, 1)
	if marks := named(g, "mark"); len(marks) != 1 || marks[0].At != far.At {
		t.Fatalf("marks: %v", marks)
	}
	play(g, 40)
	if slices.Contains(g.Sprites(), far) {
		t.Fatal("the marked tree still stands")
	}
}

func TestOrdersThatMakeNoSenseDoNothing(t *testing.T) {
	g := founded()
	build(g, "house", 5, 5)
	build(g, "house", 5000, 0)
	build(g, "castle", -80, 30)
	build(g, "tree", -80, 30)
	if play(g, 1); len(named(g, "site")) != 1 {
		t.Fatal(g.Summary())
	}
}

func TestLoadedColonyTakesTheSameCourse(t *testing.T) {
	g, s, json := founded(), mem.New(), persist.WithCodec(jsoncodec.Codec)
	play(g, 20)
	build(g, "house", -80, -30) // still queued when the game is saved
	if err := persist.Save(t.Context(), g.World, s, "w", json); err != nil {
		t.Fatal(err)
	}
	loaded := game.New()
	if _, err := persist.Load(t.Context(), loaded.World, s, "w", json); err != nil {
		t.Fatal(err)
	}
	play(g, 120)
	play(loaded, 120)
	if !slices.Equal(loaded.Sprites(), g.Sprites()) || len(named(loaded, "house")) != 2 {
		t.Fatalf("got %s, want %s", loaded.Summary(), g.Summary())
	}
}
