package main

import (
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

const (
	startingChips = 100
	// reshuffleBelow is more cards than a round can take: two hands count to at most 56, and the 21 lowest cards to 66.
	reshuffleBelow = 21
)

// A Phase is what the table waits for.
type Phase uint8

// The phases.
const (
	Betting Phase = iota
	PlayersTurn
	DealersTurn
)

type (
	// The Table is the state of play. The stake has left the chips.
	Table struct {
		Phase          Phase
		Chips, Stake   int
		Payout         int        // of the last round, stake included
		Rescued        bool       // the last round took every chip, and the house gave more
		Player, Dealer ecs.Entity // hands, which last for one round
	}
	// The Shoe holds the cards yet to be dealt, the next one last.
	Shoe struct {
		Cards []ecs.Entity
		Luck  rand.PCG
	}
	// HeldIn leads from a card to its hand.
	HeldIn struct{ Place int }
	// A Refusal says why the last command was not carried out. It is not saved.
	Refusal string
)

// The commands.
type (
	// Bet starts a round.
	Bet struct{ Chips int }
	// Hit takes a card.
	Hit struct{}
	// Stand ends the player's turn.
	Stand struct{}
	// Double doubles the stake on the first two cards, and takes just one more.
	Double struct{}
)

// A game is the rules. All its state is in the world.
type game struct {
	world   *ecs.World
	card    *ecs.Component[Card]
	heldIn  *ecs.Relation[HeldIn]
	table   *ecs.Resource[Table]
	shoe    *ecs.Resource[Shoe]
	refusal *ecs.Resource[Refusal]
	bet     *ecs.Command[Bet]
	hit     *ecs.Command[Hit]
	stand   *ecs.Command[Stand]
	double  *ecs.Command[Double]
	deck    *ecs.Query1[Card]
}

func newGame() *game {
	w := ecs.NewWorld()
	persist.Enum(w, persist.Member("Clubs", Clubs), persist.Member("Diamonds", Diamonds), persist.Member("Hearts", Hearts), persist.Member("Spades", Spades))
	persist.Enum(w, persist.Member("Betting", Betting), persist.Member("PlayersTurn", PlayersTurn), persist.Member("DealersTurn", DealersTurn))
	g := &game{
		world:   w,
		card:    ecs.Register[Card](w, ecs.Name("Card")),
		heldIn:  ecs.RegisterRelation[HeldIn](w, ecs.Name("HeldIn")),
		table:   ecs.RegisterResource[Table](w, ecs.Name("Table")),
		shoe:    ecs.RegisterResource[Shoe](w, ecs.Name("Shoe")),
		refusal: ecs.RegisterResource[Refusal](w, ecs.Transient()),
		bet:     ecs.RegisterCommand[Bet](w, ecs.Name("Bet")),
		hit:     ecs.RegisterCommand[Hit](w, ecs.Name("Hit")),
		stand:   ecs.RegisterCommand[Stand](w, ecs.Name("Stand")),
		double:  ecs.RegisterCommand[Double](w, ecs.Name("Double")),
	}
	g.deck = ecs.NewQuery1(g.card)
	g.bet.Handle(g.onBet)
	g.hit.Handle(g.onHit)
	g.stand.Handle(g.onStand)
	g.double.Handle(g.onDouble)
	g.heldIn.Observe(g.onCard)
	w.AddSystem("dealer", g.finishRound)
	return g
}

func (g *game) start(seed uint64) {
	for i := range 52 {
		g.world.Spawn(g.card.With(Card{Rank: i%13 + 1, Suit: Suit(i / 13)}))
	}
	g.shoe.Get().Luck.Seed(seed, 0)
	g.table.Set(Table{Chips: startingChips})
}

// hand returns the cards of a hand, in the order that they were dealt.
func (g *game) hand(hand ecs.Entity) []Card {
	cards := make([]Card, g.heldIn.CountSources(hand))
	for e, held := range g.heldIn.Sources(hand) {
		cards[held.Place] = *g.card.Get(e)
	}
	return cards
}

func (g *game) shuffle() {
	shoe := g.shoe.Get()
	shoe.Cards = shoe.Cards[:0]
	for e := range g.deck.All() {
		shoe.Cards = append(shoe.Cards, e)
	}
	rand.New(&shoe.Luck).Shuffle(len(shoe.Cards), func(i, j int) { shoe.Cards[i], shoe.Cards[j] = shoe.Cards[j], shoe.Cards[i] })
}

func (g *game) deal(hands ...ecs.Entity) {
	shoe := g.shoe.Get()
	for _, hand := range hands {
		last := len(shoe.Cards) - 1
		g.heldIn.Set(shoe.Cards[last], hand, HeldIn{g.heldIn.CountSources(hand)})
		shoe.Cards = shoe.Cards[:last]
	}
	g.table.MarkModified()
}

// playing reports whether it is the player's turn, and tells the player if it is not.
func (g *game) playing() bool {
	if g.table.Get().Phase != PlayersTurn {
		g.refusal.Set("Place a bet first.")
		return false
	}
	return true
}

func (g *game) onBet(b Bet) {
	t := g.table.Get()
	if t.Phase != Betting {
		g.refusal.Set("Finish this hand first.")
		return
	}
	if b.Chips < 1 || b.Chips > t.Chips {
		g.refusal.Set("Bet at least 1, and no more than you have.")
		return
	}
	g.world.DespawnBatch(ecs.Entities{t.Player, t.Dealer}) // which frees their cards
	if len(g.shoe.Get().Cards) < reshuffleBelow {
		g.shuffle()
	}
	*t = Table{Phase: PlayersTurn, Chips: t.Chips - b.Chips, Stake: b.Chips, Player: g.world.Spawn(), Dealer: g.world.Spawn()}
	g.deal(t.Player, t.Dealer, t.Player, t.Dealer)
}

func (g *game) onHit(Hit) {
	if g.playing() {
		g.deal(g.table.Get().Player)
	}
}

func (g *game) onStand(Stand) {
	if g.playing() {
		g.table.Get().Phase = DealersTurn
	}
}

func (g *game) onDouble(Double) {
	t := g.table.Get()
	switch {
	case !g.playing():
		return
	case len(g.hand(t.Player)) != 2:
		g.refusal.Set("Double only on your first two cards.")
		return
	case t.Stake > t.Chips:
		g.refusal.Set("You have too few chips to double.")
		return
	}
	t.Chips -= t.Stake
	t.Stake *= 2
	t.Phase = DealersTurn
	g.deal(t.Player)
}

// onCard ends the player's turn when a card leaves nothing to decide.
func (g *game) onCard(ev ecs.Event, _ *HeldIn) {
	t := g.table.Get()
	if ev.Change == ecs.Added && t.Phase == PlayersTurn && decided(g.hand(t.Player), g.hand(t.Dealer)) {
		t.Phase = DealersTurn
	}
}

// finishRound plays the dealer, who stands on any 17, and pays.
func (g *game) finishRound(*ecs.World) {
	t := g.table.Get()
	if t.Phase != DealersTurn {
		return
	}
	mine := g.hand(t.Player)
	for total(mine) <= 21 && !blackjack(mine) && total(g.hand(t.Dealer)) < 17 {
		g.deal(t.Dealer)
	}
	t.Payout = payout(t.Stake, mine, g.hand(t.Dealer))
	t.Chips += t.Payout
	if t.Chips == 0 {
		t.Chips = startingChips
		t.Rescued = true
	}
	t.Phase = Betting
	g.table.MarkModified()
}

func decided(mine, dealers []Card) bool { return total(mine) >= 21 || blackjack(dealers) }

func payout(stake int, mine, dealers []Card) int {
	me, dealer := total(mine), total(dealers)
	switch {
	case blackjack(mine) && !blackjack(dealers):
		return stake + stake*3/2
	case me > 21, blackjack(dealers) && !blackjack(mine), me < dealer && dealer <= 21:
		return 0
	case me == dealer:
		return stake
	}
	return 2 * stake
}
