// Package settings lets the packages below persist take its options, which are sealed.
package settings

import (
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/store"
)

// Settings is what options say about a slot, apart from any world.
type Settings struct {
	Slot    slot.Slot
	Game    string
	Version int
}

// A Source is a persist.Option.
type Source interface{ amend(*Settings) }

// An Amendment is embedded in each persist.Option, which makes that a [Source] without giving it a public method.
type Amendment func(*Settings)

func (a Amendment) amend(s *Settings) { a(s) }

// Defaults returns the slot that no option has changed.
func Defaults(s store.Store, name string) slot.Slot {
	return slot.Slot{Store: s, Name: name, Keep: slot.DefaultRetention()}
}

// Of applies options to the named slot. Each call of its stores has a deadline.
func Of[S Source](s store.Store, name string, opts []S) (Settings, error) {
	set := Settings{Slot: Defaults(s, name)}
	for _, o := range opts {
		o.amend(&set)
	}
	set.Slot.Store = deadline.Wrap(set.Slot.Store, deadline.Default)
	set.Slot.Log = deadline.Wrap(set.Slot.Log, deadline.Default)
	return set, slot.CheckName(name)
}
