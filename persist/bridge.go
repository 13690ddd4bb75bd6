package persist

import (
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

func init() {
	settings.Of = func(s store.Store, name string, opts any) (settings.Settings, error) {
		c, err := newConfig(s, name, opts.([]Option))
		return settings.Settings{Slot: c.slot, Game: c.game, Version: c.version}, err
	}
}
