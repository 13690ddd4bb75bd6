package server

import (
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// Settings are what the options of web.Handler set.
type Settings struct {
	Source  *inspect.Source // replaces the slot that the handler is given
	Log     store.Store
	Formats slot.Formats
	Hosts   []string
	Upload  int64
	Edits   bool // a page may change a running game
}

// An Option changes the settings. Its method is not exported, so only this module can make one.
type Option interface{ apply(*Settings) }

// Set makes a function an [Option].
type Set func(*Settings)

func (f Set) apply(s *Settings) { f(s) }

// Apply applies options in order.
func (s *Settings) Apply(opts []Option) {
	for _, o := range opts {
		o.apply(s)
	}
}

// Serving lets the cairn command serve what is no slot in a store, such as standard input.
func Serving(source *inspect.Source) Option { return Set(func(s *Settings) { s.Source = source }) }
