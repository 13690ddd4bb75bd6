package main

import (
	"fmt"
	"strconv"
)

// A Suit is saved by its name.
type Suit uint8

// The suits.
const (
	Clubs Suit = iota
	Diamonds
	Hearts
	Spades
)

// A Card is one of the 52 entities that stay in the world for good. Ranks go from 1, the ace, to 13.
type Card struct {
	Rank int
	Suit Suit
}

func (c Card) String() string {
	rank, face := map[int]string{1: "A", 11: "J", 12: "Q", 13: "K"}[c.Rank]
	if !face {
		rank = strconv.Itoa(c.Rank)
	}
	return fmt.Sprintf("%s%c", rank, []rune("♣♦♥♠")[c.Suit%4])
}

// total counts one ace as 11 if that does not bust the hand.
func total(cards []Card) int {
	sum, ace := 0, false
	for _, c := range cards {
		sum += min(c.Rank, 10)
		ace = ace || c.Rank == 1
	}
	if ace && sum <= 11 {
		return sum + 10
	}
	return sum
}

func blackjack(cards []Card) bool { return len(cards) == 2 && total(cards) == 21 }
