package live_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestAGameIsPausedSteppedAndSwitched(t *testing.T) {
	g := newGame()
	p := inspect(t, g.World, live.AllowEdits())
	p.control("pause", true)
	p.idle = g.tick
	g.tick()
	equal(t, "paused", g.Tick(), 0)
	equal(t, "a step", p.control("step", false), message.Game{Tick: "1", Editable: true, Paused: true})
	ask[message.Game](p, message.Request{Op: "switch", System: "physics/move"})
	p.control("step", false)
	g.tick()
	equal(t, "after two steps", fmt.Sprint(g.Tick(), g.position.Get(g.hero).X, g.score.Get().Points), "2 11 2")
	p.refuses(message.Request{Op: "switch", System: "fly"}, `no system "fly"`)
	p.control("pause", false)
	resumed := g.Tick()
	g.tick()
	equal(t, "resumed", g.Tick(), resumed+1)
}

func TestAStepOfAGameThatDoesNotTickFailsAndIsNotMadeLater(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g := newGame()
		inspect(t, g.World, live.AllowEdits()).refuses(message.Request{Op: "step"}, "did not call Update")
		g.tick()
		equal(t, "tick", g.Tick(), 0)
	})
}

func TestAPauseEndsWithTheLastPage(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g := newGame()
		first := inspect(t, g.World, live.AllowEdits())
		second := *first
		second.name = "second"
		ticks := func() bool {
			before := g.Tick()
			g.tick()
			return g.Tick() > before
		}
		second.control("pause", true)
		ask[message.Done](&second, message.Request{Op: "release"})
		equal(t, "while a page is open", ticks(), false)
		ask[message.Done](first, message.Request{Op: "release"})
		equal(t, "after both have closed", ticks(), true)

		first.control("pause", true)
		time.Sleep(time.Minute)
		first.control("game", false)
		time.Sleep(time.Minute)
		equal(t, "while a hidden page asks once a minute", ticks(), false)
		time.Sleep(time.Minute)
		equal(t, "after it has crashed", ticks(), true)
	})
}

func TestAPageThatCannotResumeTheGameDoesNotKeepItPaused(t *testing.T) {
	g := newGame()
	editor, onlooker := inspect(t, g.World, live.AllowEdits()), inspect(t, g.World)
	ask[message.Done](onlooker, message.Request{Op: "release"})
	onlooker.name = "onlooker"
	editor.control("pause", true)
	equal(t, "the onlooker sees the pause", onlooker.control("game", false).Paused, true)
	ask[message.Done](editor, message.Request{Op: "release"})
	g.tick()
	equal(t, "tick", g.Tick(), 1)
}

func TestDetachEndsAPauseAndAllAnswers(t *testing.T) {
	g := newGame()
	p := inspect(t, g.World, live.AllowEdits())
	other := live.Attach(g.World, "other")
	p.control("pause", true)
	other.Detach()
	g.tick()
	equal(t, "tick", g.Tick(), 1)
	if _, err := link.Of(other).Ask(t.Context(), link.Request{Op: link.Look}); err == nil || !strings.Contains(err.Error(), "detached") {
		t.Error(err)
	}
}

func TestWithNoPageOpenATickMeasuresAndAllocatesNothing(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		w := ecs.NewWorld()
		slow := w.AddSystem("slow", func(*ecs.World) { time.Sleep(time.Millisecond) })
		tick := func() { w.Update(1) }
		p := inspect(t, w)
		tick()
		equal(t, "with a page", slow.Elapsed(), time.Millisecond)
		ask[message.Done](p, message.Request{Op: "release"})
		equal(t, "allocations", testing.AllocsPerRun(10, tick), 0)
		equal(t, "without", slow.Elapsed(), 0)
	})
}

func TestTheSystemsViewHasTimesBytesAndWriters(t *testing.T) {
	fakeclock.Test(t, func(t *testing.T) {
		g := newGame()
		g.AddSystem("slow", func(*ecs.World) { time.Sleep(100 * time.Millisecond) })
		for range 50 {
			g.Spawn(g.position.With(Position{}))
		}
		slot := g.open(t, mem.New(), persist.Label(func() string {
			time.Sleep(2 * time.Millisecond) // a part of each capture
			return ""
		}))
		check(t, slot.Flush(t.Context()))
		p := inspect(t, g.World)
		before := slot.Status().Written
		for range 300 {
			g.tick()
		}
		s := ask[message.Systems](p, message.Request{Op: "systems"})
		equal(t, "ticks", fmt.Sprint(len(s.Ticks), " ", s.Ticks[0], " ", s.Ticks[239]), "240 61 300")
		var rows []string
		for _, system := range s.Systems {
			rows = append(rows, fmt.Sprint(system.Short, system.Depth, system.Group, slices.Min(system.Times), slices.Max(system.Times)))
		}
		equal(t, "systems", strings.Join(rows, "; "), "physics0 true 0 0; move1 false 0 0; count0 false 0 0; slow0 false 100000 100000")
		equal(t, "capture", fmt.Sprint(slices.Min(s.Capture), slices.Max(s.Capture)), "2000 2000")
		equal(t, "seconds", fmt.Sprint(len(s.Seconds), s.Total.Played/1e6), "30 30")
		if written := slot.Status().Written - before; s.Total.Bytes > written || s.Total.Bytes < written*9/10 {
			t.Errorf("%d bytes are shown, of %d", s.Total.Bytes, written)
		}
		equal(t, "writers", fmt.Sprint(len(s.Writers), s.Writers[0].Short, " ", s.Writers[1].Short), "2Position Score")
	})
}

func TestGoingBackRewindsTheGameAndKeepsThePresent(t *testing.T) {
	for name, opts := range map[string][]persist.Option{"one store": nil, "two": {persist.WithLog(mem.New())}} {
		t.Run(name, func(t *testing.T) {
			fakeclock.Test(t, func(t *testing.T) { // so that commits share their time
				g := newGame()
				p := inspect(t, g.World, live.AllowEdits())
				p.refuses(message.Request{Op: "rewind"}, "no log")
				slot := g.open(t, mem.New(), opts...)
				p.follow()
				equal(t, "before the first commit", fmt.Sprint(p.save.Commits, p.save.Trouble), "0")
				for range 5 {
					g.tick()
				}
				g.score.Get().Points = 77 // a second commit at tick 5
				check(t, slot.Flush(t.Context()))
				g.tick()
				p.follow()
				equal(t, "since the last commit", ask[message.Changes](p, message.Request{Op: "changes"}).Total, 2)
				commits := ask[message.Commits](p, message.Request{Op: "commits"}).Commits
				goBack := func(c message.Commit) string {
					ask[message.Game](p, message.Request{Op: "rewind", Moment: message.Moment{At: c.Key}})
					p.follow()
					return fmt.Sprint(g.Tick(), g.score.Get().Points, " ", p.save.Tick)
				}
				equal(t, "back", goBack(commits[1]), "2 2 2")
				equal(t, "forward again", goBack(commits[5]), "5 77 5")
				equal(t, "to the other commit of that tick", goBack(commits[4]), "5 5 5")
				equal(t, "marks", len(p.save.Marks), 3)
				p.refuses(message.Request{Op: "rewind", Moment: message.Moment{At: p.save.Newest}}, "choose a commit")

				check(t, slot.Close(t.Context()))
				p.follow()
				equal(t, "after Close", p.save.Commits, 0)
			})
		})
	}
}

// FuzzRequests holds that no bytes from a page make the game panic, or spoil its world.
func FuzzRequests(f *testing.F) {
	position := link.Request{Op: link.Put, Name: "github.com/cairn-ecs/cairn/persist/live_test.Position", Base: 1000, Row: make([]byte, 16)}
	for _, r := range []link.Request{position, {Op: link.Look}, {Op: link.Despawn}, {Op: link.Remove, Name: "cairn.Parent"}, {Op: link.GoBack}} {
		r.Entities = append(r.Entities, 1)
		f.Add(link.Encode(&r))
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		fakeclock.Test(t, func(t *testing.T) {
			g := newGame()
			attached := live.Attach(g.World, "fuzz", live.AllowEdits())
			defer attached.Detach()
			var reply link.Reply
			done := make(chan error)
			go func() { done <- link.Decode(must(link.Of(attached)(context.Background(), request)), &reply) }()
			for waiting := true; waiting; {
				select {
				case err := <-done:
					check(t, err)
					waiting = false
				case <-time.After(time.Millisecond):
					g.tick()
				}
			}
			if strings.Contains(reply.Failure, "panicked") {
				t.Error(reply.Failure)
			}
			saves := mem.New()
			check(t, persist.Save(t.Context(), g.World, saves, "w"))
			must(persist.Load(t.Context(), register().World, saves, "w"))
		})
	})
}
