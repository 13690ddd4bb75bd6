package game

import "github.com/cairn-ecs/cairn/ecs"

const (
	maxDeposits    = 70  // trees and rocks, when none is gathered
	clearing       = 140 // nothing grows this near the camp
	housesForTower = 3
)

var centre = Position{Width / 2, Height / 2}

func (p Position) distance2(q Position) int { return (p.X-q.X)*(p.X-q.X) + (p.Y-q.Y)*(p.Y-q.Y) }

func (p Position) within(radius int, q Position) bool { return p.distance2(q) <= radius*radius }

func (p Position) onMap() bool { return p.X >= 0 && p.X < Width && p.Y >= 0 && p.Y < Height }

// thingAt returns what stands nearest to a point, within a radius. Colonists are never in the way.
func (g *Game) thingAt(at Position, radius int) (found ecs.Entity) {
	best := radius * radius
	for e, row := range g.things.All() {
		p, _ := row.Get()
		if d := p.distance2(at); d < best && !g.colonist.Has(e) && g.Parent(e).IsZero() {
			found = e
			best = d
		}
	}
	return found
}

func (g *Game) addDeposit() {
	key := "tree"
	if g.dice.IntN(4) == 0 {
		key = "rock"
	}
	for range 20 {
		at := Position{20 + g.dice.IntN(Width-40), 45 + g.dice.IntN(Height-55)}
		if !at.within(clearing, centre) && g.thingAt(at, 32).IsZero() {
			g.spawn(key, at)
			return
		}
	}
}

func (g *Game) regrow(*ecs.World) {
	if g.Tick()%(2*TicksPerSecond) == 0 && g.deposits.Count() < maxDeposits {
		g.addDeposit()
	}
}

func (g *Game) obey(o Order) {
	// Things stand on their positions, so a click on one is a little above it.
	clicked := g.thingAt(Position{o.At.X, o.At.Y + 12}, 24)
	plan, known := g.Prefabs().Lookup(o.Plan)
	switch {
	case g.marked.Has(clicked):
		g.marked.Remove(clicked)
	case g.deposit.Has(clicked):
		g.marked.Set(clicked, Marked{})
	case g.site.Has(clicked):
		if site := g.site.Get(clicked); site.Paid {
			g.stock.Wood += g.costOf(site).Wood
			g.stock.Stone += g.costOf(site).Stone
		}
		g.Despawn(clicked)
	case known && g.plan.Get(plan).Unlocked && o.At.onMap() && g.thingAt(o.At, 36).IsZero():
		g.spawn("site", o.At, g.site.With(Site{Plan: plan}))
	}
}

func (g *Game) costOf(site *Site) Cost {
	cost, _ := g.cost.InPrefab(site.Plan)
	return cost
}

func (g *Game) pay(*ecs.World) {
	for _, row := range g.sites.All() {
		_, site := row.Get()
		if cost := g.costOf(site); !site.Paid && g.stock.Wood >= cost.Wood && g.stock.Stone >= cost.Stone {
			g.stock.Wood -= cost.Wood
			g.stock.Stone -= cost.Stone
			site.Paid = true
		}
	}
}

// finish turns sites into buildings. A house brings a colonist, and a tower makes all of them quicker.
func (g *Game) finish(*ecs.World) {
	for e, row := range g.sites.All() {
		at, site := row.Get()
		if !site.Paid || site.Work < g.costOf(site).Work {
			continue
		}
		key := g.Prefabs().Key(site.Plan)
		g.Despawn(e)
		g.spawn(key, *at)
		if key == "tower" {
			g.colony.Towers++
			continue
		}
		g.addColonist(*at)
		g.colony.Houses++
		if g.colony.Houses >= housesForTower {
			g.plan.Get(g.Prefabs().Ref("tower")).Unlocked = true
		}
	}
}
