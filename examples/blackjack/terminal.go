package main

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
)

// show prints the table whenever it changes, or is loaded.
func (g *game) show(out io.Writer) {
	g.table.Observe(func(_ ecs.Event, t *Table) { fmt.Fprint(out, g.describe(t)) })
	g.refusal.Observe(func(ev ecs.Event, why *Refusal) {
		if ev.Change == ecs.Changed {
			fmt.Fprintln(out, *why)
		}
	})
}

func (g *game) describe(t *Table) string {
	mine, dealers := g.hand(t.Player), g.hand(t.Dealer)
	invitation := fmt.Sprintf("You have %d chips. Type a bet.\n", t.Chips)
	switch {
	case len(dealers) == 0:
		return invitation
	case t.Phase == DealersTurn, t.Phase == PlayersTurn && decided(mine, dealers):
		return "" // the result follows in this tick
	case t.Phase == PlayersTurn:
		return fmt.Sprintf("Dealer [%v ?]\nYou    %v %d\nHit, stand or double?\n", dealers[0], mine, total(mine))
	}
	result := "A push."
	if won := t.Payout - t.Stake; won > 0 {
		result = fmt.Sprintf("You win %d.", won)
	} else if won < 0 {
		result = fmt.Sprintf("You lose %d.", -won)
	}
	if t.Rescued {
		result += " The house stakes you again."
	}
	return fmt.Sprintf("Dealer %v %d\nYou    %v %d\n%s %s", dealers, total(dealers), mine, total(mine), result, invitation)
}

// obey turns a line of input into a command.
func (g *game) obey(line string) {
	chips, err := strconv.Atoi(strings.TrimPrefix(line, "bet "))
	switch {
	case err == nil:
		g.bet.Send(Bet{chips})
	case line == "hit", line == "h":
		g.hit.Send(Hit{})
	case line == "stand", line == "s":
		g.stand.Send(Stand{})
	case line == "double", line == "d":
		g.double.Send(Double{})
	default:
		g.refusal.Set("Type a number to bet, hit, stand, double or quit.")
	}
}
