package frozen

import (
	"fmt"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
)

// observe reads the world through the public API. The free list and the queue show only when used.
func (g *Game) observe() facts {
	f := facts{
		"tick": g.Tick(), "living": g.Len(), "diary": *g.diary.Get(), "curse": *g.curse.Get(),
		"weather": g.weather.Enabled(), "cheats": g.cheats.Enabled(), "remainder": g.physics.Remainder(),
	}
	g.observeEntities(f)
	for key, p := range g.Prefabs().All() {
		f["price "+key] = *g.price.Get(p)
	}
	var rows []string
	for e := range ecs.NewQuery1(g.position, ecs.Without(g.name), ecs.Without(g.numbers)).All() {
		rows = append(rows, e.String())
	}
	f["rows"] = strings.Join(rows, " ")
	g.Update(0)
	f["handled"] = g.handled
	f["next"] = fmt.Sprint(g.Spawn(), g.Spawn(), g.Spawn())
	return f
}

func (g *Game) observeEntities(f facts) {
	const indices, generations = 12, 3 // more than the story uses
	for i := range indices * generations {
		e := entity(fmt.Sprintf("%dv%d", i/generations+1, i%generations))
		if !g.Alive(e) {
			continue
		}
		observeValue(f, e, g.numbers)
		observeValue(f, e, g.texts)
		observeValue(f, e, g.shapes)
		observeValue(f, e, g.library)
		observeValue(f, e, g.position)
		observeValue(f, e, g.name)
		observeValue(f, e, g.locked)
		observeValue(f, e, g.origin)
		observeValue(f, e, g.burning)
		observeValue(f, e, g.chosen)
		observeValue(f, e, g.aura)
		observeEdges(f, e, g.owns)
		observeEdges(f, e, g.likes)
		observeEdges(f, e, g.follows)
		observeEdges(f, e, g.haunts)
		if parent := g.Parent(e); !parent.IsZero() {
			f[e.String()+" parent"] = parent.String()
		}
	}
}

func keyOf(e ecs.Entity, v any) string {
	return e.String() + " " + strings.TrimPrefix(fmt.Sprintf("%T", v), "frozen.")
}

func observeValue[T any](f facts, e ecs.Entity, c *ecs.Component[T]) {
	if v := c.Get(e); v != nil {
		f[keyOf(e, *v)] = *v
	}
}

func observeEdges[T any](f facts, e ecs.Entity, r *ecs.Relation[T]) {
	for target, v := range r.Targets(e) {
		f[keyOf(e, *v)+" "+target.String()] = *v
	}
}
