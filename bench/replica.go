package main

import (
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/bench/internal/arena"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
)

const crowd = 500

func replicaWork() []work {
	return []work{
		{"a tick for 500 peers that see the same", feeding(crowd, seeingAll), []peer{{"3 times one peer, and 500 copies", 1, threeTicksAndCopies}}},
		{"a tick for 500 peers that each see 1%", feeding(crowd, seeingOnePercent), []peer{{"their visible calls alone", 2, visibleCalls}}},
	}
}

// A sight makes the function that says what one more peer sees.
type sight func(a *arena.Arena, r *rand.Rand) func(ecs.Entity) bool

func seeingAll(*arena.Arena, *rand.Rand) func(ecs.Entity) bool { return nil }

// seeingOnePercent sees a square of the arena, a tenth as wide.
func seeingOnePercent(a *arena.Arena, r *rand.Rand) func(ecs.Entity) bool {
	left, top := 0.9*r.Float64(), 0.9*r.Float64()
	return func(e ecs.Entity) bool {
		p := a.Position.Get(e)
		return p.X >= left && p.X < left+0.1 && p.Y >= top && p.Y < top+0.1
	}
}

// An audience is the peers of one arena.
type audience struct {
	*arena.Arena
	peers   []*replica.Peer
	message []byte
}

func newAudience(n int, see sight) *audience {
	a, r := &audience{Arena: arena.New()}, rand.New(rand.NewPCG(1, 2))
	a.Fill()
	feed := a.Feed()
	for range n {
		a.peers = append(a.peers, feed.Join(see(a.Arena, r)))
	}
	a.serve()
	return a
}

func (a *audience) serve() {
	for _, p := range a.peers {
		a.message = must(p.Next(a.message[:0]))
	}
}

func feeding(n int, see sight) func() side {
	return func() side {
		a := newAudience(n, see)
		return side{before: a.Step, run: a.serve}
	}
}

func threeTicksAndCopies() side {
	three := []*audience{newAudience(1, seeingAll), newAudience(1, seeingAll), newAudience(1, seeingAll)}
	var copied []byte
	return side{
		before: func() {
			for _, a := range three {
				a.Step()
			}
		},
		run: func() {
			for _, a := range three {
				a.serve()
			}
			for range crowd {
				copied = append(copied[:0], three[0].message...)
			}
		},
	}
}

func visibleCalls() side {
	a, r := arena.New(), rand.New(rand.NewPCG(1, 2))
	a.Fill()
	var sights []func(ecs.Entity) bool
	for range crowd {
		sights = append(sights, seeingOnePercent(a, r))
	}
	return side{before: a.Step, run: func() {
		for _, visible := range sights {
			for _, e := range a.Entities {
				visible(e)
			}
		}
	}}
}
