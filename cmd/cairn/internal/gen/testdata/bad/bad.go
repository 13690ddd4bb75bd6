// Package bad has each fault that the generator reports. A comment with an arrow gives the message for its line.
package bad

import (
	"net/http"
	"time"
	"unsafe"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

//cairn:component
type Unit struct {
	Brains []brain
	Raw    map[string]unsafe.Pointer // → Unit.Raw[]: a unsafe.Pointer cannot be saved
	Item   any                       // → Unit.Item: the interface any has no variants
	Gold   int                       `cairn:"wsa=Coins"` // → Unit.Gold: "wsa=Coins" in its tag means nothing
	Lost   Undefined                 // → Unit.Lost: its type is not known
	Trace  http.ProtocolError
	Timer  *time.Timer // → Unit.Timer: a time.Timer cannot be saved
	Tool   tool
	Stamp  stamp
}

type brain struct {
	think func() // → Unit.Brains[].think: a func cannot be saved; tag the field cairn:"-", or mark the type transient
}

type tool interface{ use() }

type saw struct {
	noise chan int // → Unit.Tool.(saw).noise: a chan cannot be saved
}

func (saw) use() {}

func declare(w *ecs.World) { persist.Variant[tool, saw](w, "Saw") }

// The marshalers of a stamp are promoted, so they would lose its other field.
type stamp struct {
	time.Time
	tick func() // → Unit.Stamp.tick: a func cannot be saved
}

//cairn:command
type Callback func() // → Callback: a func cannot be saved

//cairn:resource unchecked
type Trusted struct{ Item any }

// ↓ //cairn:componnet is no directive
//cairn:componnet
type A struct{}

// ↓ "many" is no option of a component
//cairn:component many name=Same
type B struct{}

// ↓ B and C are both saved as "Same"
//cairn:resource name=Same
type C struct{}

// ↓ a directive has no space after the slashes
// cairn:component
type D struct{}

// ↓ E is generic
//cairn:component
type E[T any] struct{}

// ↓ F is an alias
//cairn:component
type F = D

//cairn:component
// ↓ G is marked twice
//cairn:resource
type G struct{}

// ↓ H cannot be an enum
//cairn:enum
type H string

// ↓ //cairn:component marks nothing
//cairn:component
func notAType() {}

// ↓ limit is a member of no saved enum
//cairn:was Max
const limit = 3

type Types int // → Types is declared already
