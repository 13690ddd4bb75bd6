package game

import (
	"math"

	"github.com/cairn-ecs/cairn/ecs"
)

const gatherTicks = 45

// work moves each colonist towards its target, and does its task there.
func (g *Game) work(*ecs.World) {
	speed := 2 + min(g.colony.Towers, 3)
	for e, row := range g.colonists.All() {
		at, c := row.Get()
		target := g.position.Get(c.Target)
		if target == nil { // it has none, or another colonist finished it
			g.choose(*at, c)
			continue
		}
		// Each has its own place beside the target, so that they do not hide each other.
		goal := Position{target.X - 14 + int(e.Index()*11%29), target.Y + 6}
		at.X += min(max(goal.X-at.X, -speed), speed)
		at.Y += min(max(goal.Y-at.Y, -speed), speed)
		if *at == goal {
			g.labour(e, c)
		}
	}
}

func (g *Game) labour(e ecs.Entity, c *Colonist) {
	deposit, site := g.deposit.Get(c.Target), g.site.Get(c.Target)
	switch {
	case c.Task == Building && site != nil:
		site.Work++
	case c.Task == Gathering && deposit != nil && deposit.Left > 0:
		c.Effort++
		if c.Effort < gatherTicks {
			return
		}
		key := "wood"
		if deposit.Material == Stone {
			key = "stone"
		}
		g.spawn(key, Position{Y: 1}, g.ChildOf(e))
		deposit.Left--
		if deposit.Left == 0 {
			g.Despawn(c.Target)
		}
		*c = Colonist{Name: c.Name, Task: Hauling, Target: g.colony.Camp}
	default: // It has reached the camp, or a target that needs no more work.
		for child := range g.Children(e) {
			if load := g.load.Get(child); load != nil && load.Material == Wood {
				g.stock.Wood++
			} else if load != nil {
				g.stock.Stone++
			}
			g.Despawn(child)
		}
		*c = Colonist{Name: c.Name}
	}
}

// choose finds a colonist work: a site that is paid for, a marked deposit, or the scarcer material.
func (g *Game) choose(from Position, c *Colonist) {
	*c = Colonist{Name: c.Name}
	// short is how much of each material the sites need beyond the stock.
	short := Stock{-g.stock.Wood, -g.stock.Stone}
	for e, row := range g.sites.All() {
		_, site := row.Get()
		if site.Paid {
			c.Task = Building
			c.Target = e
			return
		}
		short.Wood += g.costOf(site).Wood
		short.Stone += g.costOf(site).Stone
	}
	wanted := Wood
	if short.Stone > short.Wood {
		wanted = Stone
	}
	// The lowest score wins. A mark or the wrong material counts for more than any distance.
	const anywhere = Width*Width + Height*Height
	best := math.MaxInt
	for e, row := range g.deposits.All() {
		at, deposit := row.Get()
		score := from.distance2(*at) + g.dice.IntN(20_000)
		if g.marked.Has(e) {
			score -= 2 * anywhere
		} else if deposit.Material != wanted {
			score += 2 * anywhere
		}
		if score < best {
			best = score
			c.Task = Gathering
			c.Target = e
		}
	}
}
