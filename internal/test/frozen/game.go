package frozen

import (
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

// Release is the game's name and version.
var Release = persist.Game("frozen", 3)

// LastTick is where the story ends. Single saves hold it, and slots hold every tick from 0 to it.
const LastTick = 6

// positionName is the default name that position had when the saves were written. It holds the path
// that this package had then.
const positionName = "github.com/cairn-ecs/cairn/internal/frozen.position"

// A Game is a world with the frozen types.
type Game struct {
	*ecs.World

	numbers  *ecs.Component[numbers]
	texts    *ecs.Component[texts]
	shapes   *ecs.Component[shapes]
	library  *ecs.Component[library]
	position *ecs.Component[position]
	name     *ecs.Component[name]
	locked   *ecs.Component[locked]
	origin   *ecs.Component[origin]
	burning  *ecs.Component[burning]
	chosen   *ecs.Component[chosen]
	owns     *ecs.Relation[owns]
	likes    *ecs.Relation[likes]
	follows  *ecs.Relation[follows]
	diary    *ecs.Resource[diary]
	price    *ecs.PrefabState[price]
	move     *ecs.Command[move]
	say      *ecs.Command[say]
	aura     *ecs.Component[aura]
	haunts   *ecs.Relation[haunts]
	curse    *ecs.Resource[curse]

	weather, cheats *ecs.System
	physics         *ecs.Group
	handled         []any
}

// NewWithoutMod returns an empty game that lacks three of the saved types and one prefab.
func NewWithoutMod() *Game {
	w := ecs.NewWorld()
	persist.Enum(w, persist.Member("Calm", calm), persist.Member("Angry", angry))
	persist.Variant[item, *sword](w, "Sword")
	persist.Variant[item, gold](w, "Gold")
	persist.Variant[item, sack](w, "Sack")
	persist.Variant[any, string](w, "Words")
	persist.Encoding(w,
		func(c celsius) (string, error) { return strconv.Itoa(c.tenths), nil },
		func(text string) (celsius, error) {
			n, err := strconv.Atoi(text)
			return celsius{n}, err
		})
	g := &Game{
		World:    w,
		numbers:  ecs.Register[numbers](w, ecs.Name("Numbers")),
		texts:    ecs.Register[texts](w, ecs.Name("Texts")),
		shapes:   ecs.Register[shapes](w, ecs.Name("Shapes"), ecs.Version(2)),
		library:  ecs.Register[library](w, ecs.Name("Library")),
		position: ecs.Register[position](w, ecs.Name(positionName)),
		name:     ecs.Register[name](w, ecs.Name("Name")),
		locked:   ecs.Register[locked](w, ecs.Name("Locked")),
		origin:   ecs.Register[origin](w, ecs.Name("Origin")),
		burning:  ecs.Register[burning](w, ecs.Name("Burning"), ecs.Sparse()),
		chosen:   ecs.Register[chosen](w, ecs.Name("Chosen"), ecs.Sparse()),
		owns:     ecs.RegisterRelation[owns](w, ecs.Name("Owns")),
		likes:    ecs.RegisterRelation[likes](w, ecs.Name("Likes"), ecs.Many()),
		follows:  ecs.RegisterRelation[follows](w, ecs.Name("Follows")),
		diary:    ecs.RegisterResource[diary](w, ecs.Name("Diary")),
		price:    ecs.RegisterPrefabState[price](w, ecs.Name("Price")),
		move:     ecs.RegisterCommand[move](w, ecs.Name("Move")),
		say:      ecs.RegisterCommand[say](w, ecs.Name("Say")),
		weather:  w.AddSystem("weather", func(*ecs.World) {}),
		physics:  w.AddFixedGroup("physics", 10*time.Millisecond),
	}
	g.cheats = g.physics.AddSystem("cheats", func(*ecs.World) {})
	g.cheats.DisableByDefault()
	g.move.Handle(func(m move) { g.handled = append(g.handled, m) })
	g.say.Handle(func(s say) { g.handled = append(g.handled, s) })
	w.Prefabs().Define("oak", g.price.With(price{10}))
	w.Prefabs().Define("elm", g.price.With(price{20}))
	return g
}

// New returns an empty game that knows every saved type.
func New() *Game {
	g := NewWithoutMod()
	g.aura = ecs.Register[aura](g.World, ecs.Name("mod.Aura"))
	g.haunts = ecs.RegisterRelation[haunts](g.World, ecs.Name("mod.Haunts"), ecs.Many())
	g.curse = ecs.RegisterResource[curse](g.World, ecs.Name("mod.Curse"))
	g.Prefabs().Define("mod/ghost", g.price.With(price{30}))
	return g
}
