package replica_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
)

func TestEdgesToTheUnseenLeaveNoTraceWhenTheyChange(t *testing.T) {
	play := func(meddle func(g *game, seen, spy ecs.Entity)) (messages [][]byte) {
		g := newGame()
		g.Hierarchy().KeepOrder()
		seen, spy := g.Spawn(g.position.With(position{})), g.Spawn(g.position.With(position{}))
		g.likes.Set(seen, seen, liking{1})
		peer := g.feed().Join(func(e ecs.Entity) bool { return e == seen })
		for range 4 {
			meddle(g, seen, spy)
			g.Update(0)
			message := next(t, peer)
			messages = append(messages, message[11:len(message)-8])
		}
		return messages
	}
	quiet := play(func(*game, ecs.Entity, ecs.Entity) {})
	for name, meddle := range map[string]func(g *game, seen, spy ecs.Entity){
		"a payload changes": func(g *game, seen, spy ecs.Entity) { g.likes.Set(seen, spy, liking{int16(g.Tick())}) },
		"it has a parent":   func(g *game, seen, spy ecs.Entity) { noError(t, g.SetParent(seen, spy)) },
		"an edge comes and goes": func(g *game, seen, spy ecs.Entity) {
			g.follows.Clear(seen)
			if g.Tick()%2 == 1 {
				g.follows.Set(seen, spy, follows{})
			}
		},
	} {
		if got := play(meddle); !slices.EqualFunc(got, quiet, bytes.Equal) {
			t.Errorf("the messages tell that %s:\n%q\n%q", name, got[1:], quiet[1:])
		}
	}
}

func TestAMirrorKeepsTheOrderOfChildren(t *testing.T) {
	g, r := newGame(), rand.New(rand.NewPCG(2, 18))
	g.Hierarchy().KeepOrder()
	var all []ecs.Entity
	for range 8 {
		all = append(all, g.Spawn(g.position.With(position{})))
	}
	feed, snapshot := g.feed(), g.Snapshot(nil)
	var clients []*client
	for _, visible := range []func(ecs.Entity) bool{nil, func(e ecs.Entity) bool { return (uint64(e.Index())+g.Tick())%5 > 0 }} {
		c := join(feed, visible)
		c.Hierarchy().KeepOrder()
		clients = append(clients, c)
	}
	for step := range 300 {
		if step%10 == 9 {
			g.Restore(snapshot) // The same ranks are then handed out for other parents.
		}
		for range 3 {
			_ = g.SetParent(all[2+r.IntN(6)], all[r.IntN(2)])
			g.MoveChild(all[r.IntN(8)], all[r.IntN(8)])
		}
		g.Update(0)
		for i, c := range clients {
			c.sync(t)
			if !c.Alive(all[0]) {
				continue
			}
			cursor := c.SpawnTransient(c.ChildOf(all[0]))
			want := slices.DeleteFunc(slices.Collect(g.Children(all[0])), func(e ecs.Entity) bool { return !c.Alive(e) })
			if got := slices.Collect(c.Children(all[0])); !slices.Equal(got, append(want, cursor)) {
				t.Fatalf("at step %d, mirror %d has the children %v, and not %v and then its own", step, i, got, want)
			}
			c.Despawn(cursor)
		}
	}
}

func TestAMirrorsObserversHearThatAChildHasMoved(t *testing.T) {
	g := newGame()
	g.Hierarchy().KeepOrder()
	menu := g.Spawn()
	first := g.Spawn(g.ChildOf(menu))
	g.Spawn(g.ChildOf(menu))
	c := join(g.feed(), nil)
	c.Hierarchy().KeepOrder()
	c.sync(t)
	var heard []ecs.Entity
	c.Hierarchy().Observe(func(ev ecs.Event) { heard = append(heard, ev.Entity) })
	g.MoveChild(first, ecs.Entity{})
	c.sync(t)
	c.Update(0)
	if !slices.Equal(heard, []ecs.Entity{first}) {
		t.Errorf("the observer heard of %v", heard)
	}
}

func TestARestoreOnTheServerIsSeenWithinItsTick(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 1}))
	feed, snapshot := g.feed(), g.Snapshot(nil)
	west := func(e ecs.Entity) bool { return g.position.Get(e).X < 5 }
	first, second := join(feed, nil), join(feed, west)
	g.position.Get(e).X = 9
	first.sync(t)
	g.Restore(snapshot)
	second.sync(t)
	wantMirrored(t, g, second, west)
}

func TestAMirrorThatIsRestoredToBeforeItsLastMessageIsOutOfStep(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 1}))
	c := join(g.feed(), nil)
	c.sync(t)
	confirmed := c.Snapshot(nil)
	c.position.Get(e).Y = 7 // a prediction
	c.Restore(confirmed)
	g.position.Get(e).X = 2
	c.sync(t)
	wantMirrored(t, g, c, nil)
	c.Restore(confirmed)
	wantRefused(t, c, next(t, c.peer), replica.ErrOutOfStep, "restored")
}
