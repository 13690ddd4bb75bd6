package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
)

// show prints the board whenever the round changes, or is loaded.
func (g *game) show(out io.Writer) {
	g.Round.Observe(func(_ ecs.Event, round *Round) { fmt.Fprint(out, "\n", g.board(), g.status(round), "\n") })
	g.Refusal.Observe(func(ev ecs.Event, why *Refusal) {
		if ev.Change == ecs.Changed {
			fmt.Fprintln(out, *why)
		}
	})
}

func (g *game) board() string {
	var b strings.Builder
	owners := g.owners()
	for cell := 1; cell <= 9; cell++ {
		label := strconv.Itoa(cell)
		if player := g.Player.Get(owners[cell]); player != nil {
			label = player.Mark.String()
		}
		separator := " |"
		if cell%3 == 0 {
			separator = "\n"
		}
		b.WriteString(" " + label + separator)
	}
	return b.String()
}

func (g *game) status(round *Round) string {
	turn := g.Player.Get(round.Turn)
	if turn == nil {
		return "No round has begun."
	}
	score := fmt.Sprintf("X %d, O %d. Type new for another round.", g.Player.Get(g.player(X)).Wins, g.Player.Get(g.player(O)).Wins)
	switch round.Phase {
	case Won:
		return fmt.Sprintf("%v wins. %s", turn.Mark, score)
	case Drawn:
		return "A draw. " + score
	default:
		return fmt.Sprintf("Round %d, %v to move.", round.Number, turn.Mark)
	}
}

// obey turns a line of input into a command.
func (g *game) obey(line string) {
	if cell, err := strconv.Atoi(line); err == nil {
		g.Place.Send(Place{cell})
	} else if line == "new" {
		g.NewRound.Send(NewRound{})
	} else {
		g.Refusal.Set("Type a cell from 1 to 9, new or quit.")
	}
}
