//go:build !js

package live_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/mem"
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

// The detector of races is the judge of this one.
func TestPagesAskWhileTheGameTicksAndSaves(t *testing.T) {
	g := newGame()
	g.open(t, mem.New())
	g.tick()
	editor, onlooker := inspect(t, g.World, live.AllowEdits()), inspect(t, g.World)
	onlooker.name = "onlooker"
	var pages sync.WaitGroup
	for _, p := range []*page{editor, onlooker} {
		p.idle = func() {}
		pages.Go(func() {
			for range 5 {
				p.follow()
				ask[message.Systems](p, message.Request{Op: "systems"})
				if p == editor {
					p.set(1, "Position.Y", "7")
				}
			}
		})
	}
	var done atomic.Bool
	go func() {
		pages.Wait()
		done.Store(true)
	}()
	for !done.Load() {
		g.tick()
		time.Sleep(time.Millisecond)
	}
	equal(t, "position", *g.position.Get(g.hero), Position{10 + int(g.Tick()), 7})
}
