// Package good has one of everything that the generator accepts.
package good

import (
	"math/big"
	"math/rand/v2"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

// A Unit has every kind of field that can be saved.
//
//cairn:component name=Enemy was=old.Enemy version=2
type Unit struct {
	State   State
	Moods   map[mood][]*Unit
	Gold    Gold `cairn:"was=Coins"`
	Flags   Flags
	Level   Level
	Home    ecs.Entity
	Kind    ecs.Prefab
	Born    time.Time
	Wait    time.Duration
	Wealth  *big.Int
	Luck    *rand.Rand
	Item    Item
	Hook    Hook
	Script  Script
	OnDeath func() `cairn:"-"`
	_       chan int
}

type (
	//cairn:component sparse
	burning struct{}
	//cairn:component transient
	Sprite struct{ Draw func() }
	//cairn:relation many ondeath=orphan
	Needs struct{ Side Side }
	//cairn:resource
	Weather string
	//cairn:command
	Move struct{ To [2]int }
	//cairn:prefabstate
	Unlocked bool
)

// State counts, so it is an enum.
type State uint8

// The states.
const (
	Idle State = iota + 1
	_
	//cairn:was Moving Strolling
	Walking
)

// FirstState is no member, since it does not count.
const FirstState = Idle

type mood int

const (
	glad = mood(iota)
	sad
)

// Side does not count, so it is marked.
//
//cairn:enum
type Side int8

// The sides.
const (
	Left  Side = -1
	Right Side = 1
	Port  Side = Left
)

type (
	// Gold is an amount.
	Gold int
	// Flags combine.
	Flags uint8
	//cairn:enum off
	Level int
)

// None of these is a member.
const (
	StartingGold Gold  = 100
	Flying       Flags = 1 << iota
	Expert       Level = iota
)

type (
	// An Item has variants.
	Item interface{}
	// A Hook has an encoding.
	Hook func()
	// A Script has marshalers.
	Script struct{ Run func() }
)

// MarshalText returns nothing.
func (Script) MarshalText() ([]byte, error) { return nil, nil }

// UnmarshalText accepts anything.
func (*Script) UnmarshalText([]byte) error { return nil }

// New uses what is generated.
func New(w *ecs.World) Types {
	persist.Variant[Item, *Unit](w, "Captive")
	persist.Encoding(w, func(Hook) (string, error) { return "", nil }, func(string) (Hook, error) { return nil, nil })
	return RegisterTypes(w)
}
