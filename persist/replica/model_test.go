package replica_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// secret is in every value that must stay on the server.
const secret = "hunter2"

// change makes one random change of any kind.
func (g *game) change(r *rand.Rand) {
	living := slices.SortedFunc(g.Entities(), ecs.Entity.Compare)
	if len(living) < 8 || len(living) < 30 && r.IntN(8) == 0 {
		g.Spawn(g.password.With(password{secret}))
		return
	}
	e, other := living[r.IntN(len(living))], living[r.IntN(len(living))]
	kind := g.Prefabs().Ref(kinds[r.IntN(len(kinds))])
	switch r.IntN(20) {
	case 0:
		g.Despawn(e)
	case 1, 2, 3:
		g.position.Set(e, position{float64(r.IntN(10)), r.Float64()})
	case 4:
		g.position.Remove(e)
	case 5:
		g.label.Set(e, label{strings.Repeat("word ", r.IntN(60)), other, kind})
	case 6:
		g.label.Remove(e)
	case 7:
		g.bag.Set(e, bag{map[string]int32{}})
		for i := range r.IntN(40) {
			g.bag.Get(e).Items[fmt.Sprint("item ", i)] = 1
		}
	case 8, 9:
		for _, row := range ecs.NewQuery1(g.bag).All() {
			row.Get().Items[fmt.Sprint("item ", r.IntN(50))]++
		}
	case 10:
		g.burning.Set(e, burning{})
		g.burning.Remove(other)
	case 11, 12:
		for range r.IntN(20) {
			g.likes.Set(e, living[r.IntN(len(living))], liking{int16(r.IntN(5))})
		}
	case 13:
		g.likes.Remove(e, g.likes.Target(e))
		g.likes.Clear(other)
	case 14:
		g.follows.Set(e, other, follows{})
	case 15:
		_ = g.SetParent(e, other) // a cycle is refused
	case 16: // a parent and its child change places
		if parent := g.Parent(e); !parent.IsZero() {
			_ = g.SetParent(e, ecs.Entity{})
			_ = g.SetParent(parent, e)
		}
	case 17, 18:
		tiles := &g.terrain.Get().Tiles
		*tiles = append(*tiles, make([]uint16, r.IntN(40))...)
		if len(*tiles) > 0 {
			(*tiles)[r.IntN(len(*tiles))]++
		}
	case 19:
		g.stock.Get(kind).Left = int32(4 + r.IntN(3))
		g.vault.Get().Code = secret
	}
}

func TestMirrorsFollowARandomGame(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { followRandomGame(t, rand.New(rand.NewPCG(seed, 18))) })
	}
}

func followRandomGame(t *testing.T, r *rand.Rand) {
	server, saves := newGame(), mem.New()
	feed := server.feed()
	west := func(e ecs.Entity) bool { p := server.position.Get(e); return p == nil || p.X < 5 }
	flickering := func(e ecs.Entity) bool { return (uint64(e.Index())+server.Tick()/3)%3 > 0 }
	sights := []func(ecs.Entity) bool{nil, nil, nil, west, flickering, everything}
	var clients []*client
	for _, visible := range sights {
		clients = append(clients, join(feed, visible))
	}
	noError(t, persist.Save(t.Context(), server.World, saves, "w"))
	snapshot := server.Snapshot(nil)
	for range 120 {
		for range r.IntN(8) {
			server.change(r)
		}
		server.Update(0)
		switch r.IntN(40) {
		case 0, 1:
			noError(t, persist.Save(t.Context(), server.World, saves, "w"))
		case 2:
			_, err := persist.Load(t.Context(), server.World, saves, "w")
			noError(t, err)
			server.Update(0)
		case 3, 4:
			snapshot = server.Snapshot(snapshot)
		case 5:
			server.Restore(snapshot)
		case 6: // the server starts again
			feed = server.feed()
			for i, c := range clients {
				c.peer = feed.Join(sights[i])
			}
		}
		for i, c := range clients {
			switch r.IntN(30) {
			case 0: // a late joiner
				c = join(feed, sights[i])
				clients[i] = c
			case 1: // a reconnection, after a message was lost
				next(t, c.peer)
				c.peer = feed.Join(sights[i])
			}
			if i > 0 && r.IntN(3) == 0 {
				continue
			}
			message := c.sync(t)
			wantMirrored(t, server, c, sights[i])
			for _, hidden := range []string{secret, "Password", "Vault"} {
				if bytes.Contains(message, []byte(hidden)) {
					t.Fatalf("a message holds %q", hidden)
				}
			}
			c.Update(0)
		}
	}
}
