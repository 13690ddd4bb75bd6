package persist

import "github.com/cairn-ecs/cairn/persist/internal/settings"

// sealed is what every [Option] can do: change the config of this package, or the settings of one below it.
type sealed interface {
	apply(*config)
	settings.Source
}

type configOption struct {
	change func(*config)
	settings.Amendment
}

func (o configOption) apply(c *config) { o.change(c) }

// option makes an Option of a function that changes a config.
func option(change func(*config)) Option {
	amend := func(s *settings.Settings) {
		c := config{slot: s.Slot, game: s.Game, version: s.Version}
		change(&c)
		*s = settings.Settings{Slot: c.slot, Game: c.game, Version: c.version}
	}
	return configOption{change, amend}
}
