//go:build !js

package live_test

import (
	"testing"
	"testing/synctest"

	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/live"
)

func TestARequestThatTheGameNeverTookFailsAndIsNotMadeLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGame()
		p := inspect(t, g.World, live.AllowEdits())
		p.idle = func() {}
		p.refuses(message.Request{Op: "pause", On: true}, "live.Poll")
		g.tick()
		equal(t, "tick", g.Tick(), 1)
	})
}
