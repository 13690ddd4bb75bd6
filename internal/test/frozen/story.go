package frozen

import (
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

// Begin fills an empty game from [New] with the world of tick 0.
func (g *Game) Begin() {
	hero := g.Spawn(g.numbers.With(everyNumber()), g.texts.With(everyText()), g.shapes.With(g.everyShape()),
		g.library.With(everyLibraryType()), g.position.With(position{1, 2}), g.chosen.With(chosen{}))
	blank := g.Spawn(g.numbers.With(numbers{}), g.texts.With(texts{}), g.shapes.With(shapes{}),
		g.library.With(library{}), g.position.With(position{}))
	house := g.Spawn(g.position.With(position{10, 20}), g.name.With("house"),
		g.origin.With(origin{g.Prefabs().Ref("mod/ghost"), hero}), g.aura.With(aura{"green", blank}))
	door := g.Spawn(g.ChildOf(house), g.position.With(position{11, 20}), g.name.With("door"), g.locked.With(locked{}))
	knob := g.Spawn(g.ChildOf(door), g.name.With("knob"))
	g.Spawn()
	for x := 7.0; x <= 10; x++ {
		g.Spawn(g.position.With(position{X: x}))
	}
	g.burning.Set(door, burning{4})
	g.burning.Set(house, burning{3})
	g.owns.Set(hero, house, owns{1999})
	g.likes.Set(hero, door, likes{-1})
	g.likes.Set(hero, house, likes{0.5})
	g.likes.Set(house, knob, likes{2})
	g.follows.Set(blank, hero, follows{})
	g.haunts.Set(blank, house, haunts{13})
	g.diary.Set(diary{1, "arrived"})
	g.curse.Set(curse{[]uint16{6, 66}})
	g.price.Get(g.Prefabs().Ref("mod/ghost")).Gold = 31
}

// Play makes the changes of the next tick, and runs it. Together they need every kind of patch.
func (g *Game) Play() {
	switch g.Tick() + 1 {
	case 1: // rows change in place, of fixed size and not, with rows to skip
		g.position.Get(entity("8")).Y = 1
		g.position.Get(entity("10")).Y = 2
		g.name.Set(entity("3"), "the old house")
	case 2: // IDs move, a table shrinks, and an index is recycled
		g.Despawn(entity("7"))
		g.Despawn(entity("8"))
		g.Spawn(g.position.With(position{8, 8}))
	case 3: // tables are created and dropped, one grows, and a prefab key is new
		g.locked.Set(entity("5"), locked{})
		g.origin.Set(entity("6"), origin{Kind: g.Prefabs().Ref("lost later")})
		g.likes.Set(entity("2"), entity("1"), likes{3})
	case 4:
		g.chosen.Remove(entity("1"))
		g.burning.Remove(entity("4"))
		g.price.Get(g.Prefabs().Ref("oak")).Gold = 11
		g.weather.SetEnabled(false)
		g.cheats.SetEnabled(true)
	case 5:
		g.diary.Set(diary{2, "rain"})
	case 6:
		g.Despawn(entity("9"))
	}
	g.Update(23 * time.Millisecond)
	if g.Tick() == LastTick {
		g.move.Send(move{entity("8v1"), 1})
		g.say.Send(say{"hello"})
		g.move.Send(move{entity("1"), -2})
	}
}

// Record plays two ticks past the end of the story, and returns their input.
func (g *Game) Record() *ecs.Recording {
	r := ecs.NewRecording(g.World)
	r.Start()
	g.Update(time.Millisecond)
	g.say.Send(say{"goodbye"})
	g.Update(5 * time.Millisecond)
	r.Stop()
	return r
}

// SceneRoots returns what the frozen scene was cut from.
func SceneRoots() []ecs.Entity { return []ecs.Entity{entity("3")} }

// WithBallast calls f while the world is larger by size bytes.
func (g *Game) WithBallast(size int, f func()) {
	before := *g.diary.Get()
	g.diary.Get().Notes = strings.Repeat("x", size)
	f()
	*g.diary.Get() = before
}
