package game

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Sprite is something to draw.
type Sprite struct {
	Name string // the key of its prefab, or "mark"
	At   Position
	Done float64 // for a site, from 0 to 1
}

// Sprites returns what is on the map, from back to front.
func (g *Game) Sprites() []Sprite {
	var sprites []Sprite
	for e, row := range g.things.All() {
		at, kind := row.Get()
		s := Sprite{Name: g.Prefabs().Key(kind.Prefab), At: *at}
		if origin := g.position.Get(g.Parent(e)); origin != nil {
			s.At = Position{origin.X + at.X, origin.Y + at.Y}
		}
		if site := g.site.Get(e); site != nil {
			s.Done = min(float64(site.Work)/float64(max(g.costOf(site).Work, 1)), 1)
		}
		sprites = append(sprites, s)
		if g.marked.Has(e) {
			sprites = append(sprites, Sprite{Name: "mark", At: s.At})
		}
	}
	slices.SortStableFunc(sprites, func(a, b Sprite) int { return cmp.Compare(a.At.Y, b.At.Y) })
	return sprites
}

// Summary describes the colony in a line.
func (g *Game) Summary() string {
	return fmt.Sprintf("%s, %s, %s, %d wood, %d stone",
		count(g.colonists.Count(), "colonist"), count(g.buildings(), "building"), count(g.sites.Count(), "site"), g.stock.Wood, g.stock.Stone)
}

// buildings counts those on the map, since a player of a shared colony is not sent the Colony resource.
func (g *Game) buildings() (n int) {
	house, tower := g.Prefabs().Ref("house"), g.Prefabs().Ref("tower")
	for _, row := range g.things.All() {
		if _, kind := row.Get(); kind.Prefab == house || kind.Prefab == tower {
			n++
		}
	}
	return n
}

// Label names and describes the colony, for a list of saves.
func (g *Game) Label() string { return fmt.Sprintf("Colony %d: %s", g.colony.Number, g.Summary()) }

// SameColony reports whether two labels are of one colony, at any two times.
func SameColony(a, b string) bool {
	a, _, _ = strings.Cut(a, ":")
	b, _, _ = strings.Cut(b, ":")
	return a == b
}

// CanBuild reports whether the building with the given key is unlocked.
func (g *Game) CanBuild(key string) bool { return g.plan.Get(g.Prefabs().Ref(key)).Unlocked }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Hint tells the player what can be done next.
func (g *Game) Hint() string {
	const clicks = "Click a tree or rock to have it gathered first, or a site to cancel it. "
	if g.CanBuild("tower") {
		return clicks + "Each of the first three towers makes colonists quicker."
	}
	return clicks + fmt.Sprintf("A house brings a colonist, and %d unlock the tower.", housesForTower)
}
