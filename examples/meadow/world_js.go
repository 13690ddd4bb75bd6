package main

import (
	"math/rand/v2"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

const columns, rows, tileSize = 20, 12, 16

// A Tile is a kind of ground.
type Tile uint8

// The kinds of ground.
const (
	Grass Tile = iota
	Mown
	Water
)

// Field is the tile map. A change to one tile costs a few bytes to save.
type Field struct {
	Tiles [rows][columns]Tile
	Mown  int
}

// Position is a tile's column and row.
type Position struct{ X, Y int }

// Look is saved, and names the image that a [Sprite] holds.
type Look struct{ Image string }

// A Sprite is not saved. It is made again from a [Look].
type Sprite struct{ Image *ebiten.Image }

// A Clipping is a particle, on a transient entity.
type Clipping struct {
	X, Y, DX, DY float32
	TicksLeft    int
}

// A Step is the player's command.
type Step struct{ DX, DY int }

// A Game implements [ebiten.Game].
type Game struct {
	world    *ecs.World
	field    *Field
	position *ecs.Component[Position]
	look     *ecs.Component[Look]
	sprite   *ecs.Component[Sprite]
	clipping *ecs.Component[Clipping]
	step     *ecs.Command[Step]

	mowers    *ecs.Query1[Position]
	newLooks  *ecs.Query1[Look]
	sprites   *ecs.Query2[Position, Sprite]
	clippings *ecs.Query1[Clipping]

	images map[string]*ebiten.Image
	saving func() persist.Status
}

func newGame() *Game {
	w := ecs.NewWorld()
	g := &Game{
		world:    w,
		field:    ecs.RegisterResource[Field](w).Get(),
		position: ecs.Register[Position](w),
		look:     ecs.Register[Look](w),
		sprite:   ecs.Register[Sprite](w, ecs.Transient()),
		clipping: ecs.Register[Clipping](w, ecs.Transient()),
		step:     ecs.RegisterCommand[Step](w),
		images:   paint(),
	}
	g.mowers = ecs.NewQuery1(g.position)
	g.newLooks = ecs.NewQuery1(g.look, ecs.Modified(g.look))
	g.sprites = ecs.NewQuery2(g.position, g.sprite)
	g.clippings = ecs.NewQuery1(g.clipping)
	g.step.Handle(g.walk)
	w.AddSystem("sprites", g.addSprites)
	w.AddSystem("clippings", g.moveClippings)
	return g
}

// populate lays out a new game.
func (g *Game) populate() {
	for y := 4; y < 8; y++ {
		for x := 12; x < 17; x++ {
			g.field.Tiles[y][x] = Water
		}
	}
	g.world.Spawn(g.position.With(Position{2, 2}), g.look.With(Look{"mower"}))
}

func (g *Game) walk(s Step) {
	for _, row := range g.mowers.All() {
		at := row.Get()
		to := Position{min(max(at.X+s.DX, 0), columns-1), min(max(at.Y+s.DY, 0), rows-1)}
		tile := &g.field.Tiles[to.Y][to.X]
		if *tile == Water {
			continue
		}
		*at = to
		if *tile == Grass {
			*tile = Mown
			g.field.Mown++
			g.throwClippings(to)
		}
	}
}

// throwClippings may use any random numbers, since transient entities cannot change what is saved.
func (g *Game) throwClippings(at Position) {
	for range 12 {
		g.world.SpawnTransient(g.clipping.With(Clipping{
			X: (float32(at.X) + 0.5) * tileSize, Y: (float32(at.Y) + 0.5) * tileSize,
			DX: 2*rand.Float32() - 1, DY: 2*rand.Float32() - 1, TicksLeft: 25,
		}))
	}
}

// addSprites gives a sprite to each entity whose look is new, as all are after a load.
func (g *Game) addSprites(*ecs.World) {
	for e, row := range g.newLooks.All() {
		if image := g.images[row.Get().Image]; image != nil {
			g.sprite.Set(e, Sprite{image})
		}
	}
}

func (g *Game) moveClippings(w *ecs.World) {
	for e, row := range g.clippings.All() {
		c := row.Get()
		c.X += c.DX
		c.Y += c.DY
		c.TicksLeft--
		if c.TicksLeft == 0 {
			w.Despawn(e)
		}
	}
}
