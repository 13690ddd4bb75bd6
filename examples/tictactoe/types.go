package main

import (
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/ecs"
)

//go:generate go run github.com/cairn-ecs/cairn/cmd/cairn gen --prefix tictactoe.

// A Mark is what a player writes.
type Mark uint8

// The marks.
const (
	X Mark = iota
	O
)

func (m Mark) String() string { return [...]string{"X", "O"}[m&1] }

// A Player has a mark and a score.
//
//cairn:component
type Player struct {
	Mark Mark
	Wins int
}

// A Computer is a player that moves by itself.
//
//cairn:component
type Computer struct{ Luck rand.PCG }

// A Cell is a square of the board, numbered from 1 to 9 in reading order. The cells are children of the board.
//
//cairn:component
type Cell struct{ Number int }

// ClaimedBy leads from a cell to the player who marked it.
//
//cairn:relation
type ClaimedBy struct{}

// A Phase is how a round stands.
type Phase uint8

// The phases.
const (
	Playing Phase = iota
	Won           // by the player whose turn it is
	Drawn
)

// The Round is the one being played, or just ended.
//
//cairn:resource
type Round struct {
	Number      int
	Phase       Phase
	Board, Turn ecs.Entity
}

// A Refusal says why the last command was not carried out.
//
//cairn:resource transient
type Refusal string

// Place marks a cell for the player whose turn it is.
//
//cairn:command
type Place struct{ Cell int }

// NewRound clears the board after a round has ended.
//
//cairn:command
type NewRound struct{}
