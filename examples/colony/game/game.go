// Package game is the rules of Colony: colonists gather wood and stone, and build what the player
// orders. It knows nothing of browsers, files or servers.
package game

import (
	"math/rand/v2"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

// The map, the clock and the save.
const (
	Width          = 960
	Height         = 560
	TicksPerSecond = 30
	TickTime       = time.Second / TicksPerSecond
	SlotName       = "colony.cairn"
)

// A Game is a world with the colony's types and systems.
type Game struct {
	*ecs.World
	// Shared is what the players of one colony are sent. The dice stay on the server.
	Shared []ecs.Handle
	// Orders are all that a player can do. Each is obeyed at the next tick.
	Orders *ecs.Command[Order]

	position *ecs.Component[Position]
	kind     *ecs.Component[Kind]
	deposit  *ecs.Component[Deposit]
	marked   *ecs.Component[Marked]
	load     *ecs.Component[Load]
	colonist *ecs.Component[Colonist]
	cost     *ecs.Component[Cost]
	site     *ecs.Component[Site]
	plan     *ecs.PrefabState[Plan]
	stock    *Stock
	colony   *Colony
	dice     *rand.Rand

	colonists *ecs.Query2[Position, Colonist]
	deposits  *ecs.Query2[Position, Deposit]
	sites     *ecs.Query2[Position, Site]
	things    *ecs.Query2[Position, Kind]
}

// New returns an empty game: load a save into it, or call [Game.Found].
func New() *Game {
	w := ecs.NewWorld()
	stock := ecs.RegisterResource[Stock](w, ecs.Name("colony.Stock"))
	g := &Game{
		World:    w,
		position: ecs.Register[Position](w, ecs.Name("colony.Position")),
		kind:     ecs.Register[Kind](w, ecs.Name("colony.Kind")),
		deposit:  ecs.Register[Deposit](w, ecs.Name("colony.Deposit")),
		marked:   ecs.Register[Marked](w, ecs.Name("colony.Marked"), ecs.Sparse()),
		load:     ecs.Register[Load](w, ecs.Name("colony.Load")),
		colonist: ecs.Register[Colonist](w, ecs.Name("colony.Colonist")),
		cost:     ecs.Register[Cost](w, ecs.Name("colony.Cost")),
		site:     ecs.Register[Site](w, ecs.Name("colony.Site")),
		plan:     ecs.RegisterPrefabState[Plan](w, ecs.Name("colony.Plan")),
		Orders:   ecs.RegisterCommand[Order](w, ecs.Name("colony.Order")),
		stock:    stock.Get(),
		colony:   ecs.RegisterResource[Colony](w, ecs.Name("colony.Colony")).Get(),
	}
	persist.Enum(w, persist.Member("Wood", Wood), persist.Member("Stone", Stone))
	persist.Enum(w, persist.Member("Idle", Idle), persist.Member("Gathering", Gathering), persist.Member("Hauling", Hauling), persist.Member("Building", Building))
	g.Shared = []ecs.Handle{g.position, g.kind, g.marked, g.colonist, g.site, g.plan, stock, w.Hierarchy()}
	g.dice = rand.New(&g.colony.dice)
	g.colonists = ecs.NewQuery2(g.position, g.colonist)
	g.deposits = ecs.NewQuery2(g.position, g.deposit)
	g.sites = ecs.NewQuery2(g.position, g.site)
	g.things = ecs.NewQuery2(g.position, g.kind)
	g.definePrefabs()
	g.Orders.Handle(g.obey)
	w.AddSystem("pay", g.pay)
	w.AddSystem("work", g.work)
	w.AddSystem("finish", g.finish)
	w.AddSystem("regrow", g.regrow)
	return g
}

func (g *Game) definePrefabs() {
	prefabs := g.Prefabs()
	define := func(key string, traits ...ecs.Trait) ecs.Prefab {
		return prefabs.Define(key, append(traits, g.kind.With(Kind{prefabs.Ref(key)}))...)
	}
	define("camp")
	define("site")
	define("colonist")
	define("tree", g.deposit.With(Deposit{Wood, 4}))
	define("rock", g.deposit.With(Deposit{Stone, 6}))
	define("wood", g.load.With(Load{Wood}))
	define("stone", g.load.With(Load{Stone}))
	garden := ecs.Child(define("garden"), g.position.With(Position{X: 30, Y: 1}))
	define("house", g.cost.With(Cost{Wood: 6, Stone: 2, Work: 300}), g.plan.With(Plan{Unlocked: true}), garden)
	define("tower", g.cost.With(Cost{Wood: 4, Stone: 12, Work: 600}))
}

// Options are those with which every program opens, loads and saves a colony.
func (g *Game) Options() []persist.Option {
	return []persist.Option{persist.Game("colony", 1), persist.Label(g.Label)}
}

// Order queues a player's order for the next tick.
func (g *Game) Order(o Order) { g.Orders.Send(o) }

// Found starts a colony in an empty world. The same seed gives the same colony.
func (g *Game) Found(seed uint64) {
	g.colony.dice.Seed(seed, 0)
	g.colony.Number = uint16(seed%9973) + 1 // a prime, since a clock's nanoseconds are often round
	g.colony.Camp = g.spawn("camp", centre)
	g.obey(Order{At: Position{centre.X + 80, centre.Y - 30}, Plan: "house"})
	for i := range 4 {
		g.addColonist(Position{centre.X - 30 + 20*i, centre.Y + 30})
	}
	for range maxDeposits {
		g.addDeposit()
	}
}

func (g *Game) spawn(key string, at Position, more ...ecs.Part) ecs.Entity {
	return g.Prefabs().Spawn(g.Prefabs().Ref(key), append(more, g.position.With(at))...)
}

var names = []string{"Alder", "Bramble", "Clover", "Dock", "Elder", "Fern", "Gorse", "Hazel", "Ivy", "Juniper", "Larch", "Moss"}

func (g *Game) addColonist(at Position) {
	g.spawn("colonist", at, g.colonist.With(Colonist{Name: names[g.colonists.Count()%len(names)]}))
}
