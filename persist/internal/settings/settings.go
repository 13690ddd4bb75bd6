// Package settings lets the packages below persist take its options, which are sealed.
package settings

import (
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// Settings is what options say about a slot, apart from any world.
type Settings struct {
	Slot    slot.Slot
	Game    string
	Version int
}

// Of applies opts, a []persist.Option. Package persist sets it.
var Of func(s store.Store, name string, opts any) (Settings, error)
