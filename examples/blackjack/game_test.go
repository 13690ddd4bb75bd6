package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/examples/internal/turns"
	"github.com/cairn-ecs/cairn/examples/internal/turns/turnstest"
)

// stacked returns a game whose first cards have these ranks. They go to the player and the dealer in turn.
func stacked(ranks []int) *game {
	g := newGame()
	g.start(1)
	g.shuffle()
	cards := g.shoe.Get().Cards
	for i, rank := range ranks {
		top := len(cards) - 1 - i
		j := slices.IndexFunc(cards, func(e ecs.Entity) bool { return g.card.Get(e).Rank == rank })
		cards[top], cards[j] = cards[j], cards[top]
	}
	return g
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		name, moves  string
		ranks        []int
		chips, dealt int
		refusal      Refusal
	}{
		{"the higher total wins", "10 s", []int{10, 10, 13, 9}, 110, 4, ""},
		{"the lower total loses", "10 s", []int{10, 10, 8, 9}, 90, 4, ""},
		{"equal totals push", "10 s", []int{10, 10, 9, 9}, 100, 4, ""},
		{"a blackjack pays 3 to 2 at once", "10", []int{1, 5, 12, 5}, 115, 4, ""},
		{"the dealer's blackjack ends the round", "10", []int{5, 1, 6, 13}, 90, 4, ""},
		{"two blackjacks push", "10", []int{1, 1, 10, 10}, 100, 4, ""},
		{"21 in three cards pays evens", "10 h", []int{5, 10, 6, 7, 10}, 110, 5, ""},
		{"a bust loses before the dealer draws", "10 h", []int{10, 2, 6, 3, 10}, 90, 5, ""},
		{"an ace falls to 1", "10 h h s", []int{1, 10, 6, 8, 10, 2}, 110, 6, ""},
		{"the dealer draws to 16, and can bust", "10 s", []int{2, 10, 3, 6, 10}, 110, 5, ""},
		{"the dealer stands on a soft 17", "10 s", []int{10, 1, 8, 6}, 110, 4, ""},
		{"a double takes one card", "10 d", []int{5, 10, 4, 7, 10}, 120, 5, ""},
		{"a double needs two cards", "10 h d", []int{2, 10, 3, 7, 4}, 90, 5, "Double only on your first two cards."},
		{"a double needs the chips", "60 d", []int{2, 10, 3, 7}, 40, 4, "You have too few chips to double."},
		{"a bet needs the chips", "101 0 -5", nil, 100, 0, "Bet at least 1, and no more than you have."},
		{"a hit needs a bet", "h", nil, 100, 0, "Place a bet first."},
		{"one bet at a time", "10 10", []int{2, 10, 3, 7}, 90, 4, "Finish this hand first."},
		{"the house stakes a ruined player", "100 s", []int{2, 10, 3, 7}, 100, 4, ""},
	} {
		g := stacked(c.ranks)
		for line := range strings.FieldsSeq(c.moves) {
			g.obey(line)
			g.world.Update(0)
		}
		if table := g.table.Get(); table.Chips != c.chips || 52-len(g.shoe.Get().Cards) != c.dealt || *g.refusal.Get() != c.refusal {
			t.Errorf("%s: got %q, %d chips and\n%s", c.name, *g.refusal.Get(), table.Chips, g.describe(table))
		}
	}
}

func TestNoCardIsInTwoPlacesThroughManyShuffles(t *testing.T) {
	g, luck := stacked(nil), rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		g.obey([]string{"7", "h", "h", "s", "d"}[luck.IntN(5)])
		g.world.Update(0)
		held := func(e ecs.Entity) bool { return !g.heldIn.Target(e).IsZero() }
		if slices.ContainsFunc(g.shoe.Get().Cards, held) || g.world.Len() > 54 || g.table.Get().Chips < 0 {
			t.Fatalf("at tick %d:\n%s", g.world.Tick(), g.describe(g.table.Get()))
		}
	}
}

func TestScriptedGame(t *testing.T) {
	turnstest.Run(t, func() turns.Game { return newGame().session(7) }, strings.Fields("hit 10 hit stand 20 double help 5 s 5 s 5 s 5 s 5 s 15")...)
}
