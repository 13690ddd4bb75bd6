package main

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/examples/internal/turns"
	"github.com/cairn-ecs/cairn/examples/internal/turns/turnstest"
)

func played(luck *rand.PCG, moves string) *game {
	g := newGame()
	g.start(luck)
	g.world.Update(0)
	for line := range strings.FieldsSeq(moves) {
		g.obey(line)
		g.world.Update(0)
	}
	return g
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ name, moves, status, refusal string }{
		{"a row wins", "1 4 2 5 3", "X wins. X 1, O 0.", ""},
		{"a column wins", "1 2 4 5 9 8", "O wins. X 0, O 1.", ""},
		{"a diagonal wins", "3 1 5 2 7", "X wins.", ""},
		{"a full board is a draw", "1 2 3 5 4 6 8 7 9", "A draw. X 0, O 0.", ""},
		{"the ninth move can win", "1 2 3 4 5 6 8 7 9", "X wins.", ""},
		{"a taken cell keeps the turn", "5 5", "Round 1, O to move.", "There is no free cell 5."},
		{"the board has nine cells", "10", "Round 1, X to move.", "There is no free cell 10."},
		{"no move follows a win", "1 4 2 5 3 6", "X wins.", "The round is over."},
		{"a round cannot be abandoned", "1 new", "Round 1, O to move.", "Finish this round first."},
		{"players take turns to begin", "1 4 2 5 3 new 1 4 2 5 3", "O wins. X 1, O 1.", ""},
	} {
		g := played(nil, c.moves)
		if status, refusal := g.status(g.Round.Get()), string(*g.Refusal.Get()); !strings.HasPrefix(status, c.status) || refusal != c.refusal || g.world.Len() != 12 {
			t.Errorf("%s: got %q and %q, with %d entities", c.name, status, refusal, g.world.Len())
		}
	}
}

func TestMovesQueuedForOneTickTakeTurns(t *testing.T) {
	g := played(nil, "")
	for _, cell := range []int{1, 4, 2, 5, 3, 6} {
		g.Place.Submit(Place{cell})
	}
	g.world.Update(0)
	if got := g.board(); got != " X | X | X\n O | O | 6\n 7 | 8 | 9\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestTheComputerWinsBeforeItBlocks(t *testing.T) {
	for moves, want := range map[string]int{"1 5 2": 3, "1 4 2 5 9": 6} {
		g := played(nil, moves)
		g.Computer.Set(g.player(O), Computer{})
		g.world.Update(0)
		if g.owners()[want] != g.player(O) {
			t.Errorf("after %s it left\n%s", moves, g.board())
		}
	}
}

func TestScriptedGame(t *testing.T) {
	turnstest.Run(t, func() turns.Game { return newGame().session(rand.NewPCG(1, 2)) }, strings.Fields("5 5 help 1 3 2 7 new 5")...)
}
