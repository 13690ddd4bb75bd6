package game

import (
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/ecs"
)

// A Position is a point on the map; for a child, it is an offset from its parent. The rules use only
// integers, so a colony takes the same course natively and in wasm.
type Position struct{ X, Y int }

// A Kind says which prefab an entity was made from, and so how it looks.
type Kind struct{ Prefab ecs.Prefab }

// A Material is what colonists gather.
type Material uint8

// The materials.
const (
	Wood Material = iota
	Stone
)

// A Deposit is a tree or a rock.
type Deposit struct {
	Material Material
	Left     int
}

// Marked deposits are gathered first.
type Marked struct{}

// A Load is what a colonist carries, as its child.
type Load struct{ Material Material }

// A Task is what a colonist is doing.
type Task uint8

// The tasks.
const (
	Idle Task = iota
	Gathering
	Hauling
	Building
)

// A Colonist works on its target.
type Colonist struct {
	Name   string
	Task   Task
	Target ecs.Entity
	Effort int
}

// A Cost is what it takes to build a prefab.
type Cost struct{ Wood, Stone, Work int }

// A Site becomes its plan once it is paid for and worked on.
type Site struct {
	Plan ecs.Prefab
	Paid bool
	Work int
}

// A Plan is the state of a prefab that can be built.
type Plan struct{ Unlocked bool }

// Stock is what lies at the camp.
type Stock struct{ Wood, Stone int }

// Colony is the rest of the game's state.
type Colony struct {
	Camp           ecs.Entity
	Houses, Towers int
	Number         uint16 // tells one of a player's colonies from another
	dice           rand.PCG
}

// An Order is a player's click. On a deposit it marks that, on a site it cancels that, and on free
// ground it starts the building with the key Plan.
type Order struct {
	At   Position
	Plan string
}
