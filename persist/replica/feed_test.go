package replica_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/replica"
)

func TestWhatAPeerCannotSeeLeavesNoTraceInItsMessages(t *testing.T) {
	// Two servers differ only in what is unshared or unseen. But for the random stream and the hash, their
	// messages must be the same bytes.
	play := func(hidden string, x float64) (messages [][]byte) {
		g := newGame()
		tunnel := g.Prefabs().Define("tunnel " + hidden)
		seen := g.Spawn(g.position.With(position{1, 1}), g.password.With(password{hidden}))
		spy := g.Spawn(g.position.With(position{x, x}), g.label.With(label{Text: hidden, Kind: tunnel}))
		for range len(hidden) {
			g.likes.Set(seen, g.Spawn(g.burning.With(burning{})), liking{int16(x)})
		}
		g.follows.Set(spy, seen, follows{})
		peer := g.feed().Join(func(e ecs.Entity) bool { return e == seen })
		for range 3 {
			g.position.Get(seen).X++
			g.position.Get(spy).X += x
			g.vault.Get().Code += hidden
			g.Update(0)
			message := next(t, peer)
			messages = append(messages, message[11:len(message)-8])
		}
		return messages
	}
	one, other := play("north", 7), play("far to the south", 9)
	if !slices.EqualFunc(one, other, bytes.Equal) {
		t.Errorf("the messages differ:\n%q\n%q", one, other)
	}
}

func TestAValueFromWhileAnEntityWasUnseenIsNotSentLater(t *testing.T) {
	g := newGame()
	padding := strings.Repeat("-", 500)
	e := g.Spawn(g.label.With(label{Text: padding}))
	feed := g.feed()
	watcher, late := join(feed, nil), join(feed, everything)
	late.sync(t)
	for _, text := range []string{secret, "public"} {
		g.label.Get(e).Text = padding + text
		g.Update(0)
		watcher.sync(t)
	}
	if bytes.Contains(late.sync(t), []byte(secret)) {
		t.Error("the message holds a value of a tick that the peer was not asked about")
	}
	wantMirrored(t, g, late, nil)
}

func TestAHundredMovesAmongTenThousandTakeUnderTwoThousandBytes(t *testing.T) {
	g, r := newGame(), rand.New(rand.NewPCG(1, 2))
	var all []ecs.Entity
	for range 10_000 {
		all = append(all, g.Spawn(g.position.With(position{r.Float64(), r.Float64()})))
	}
	c := join(g.feed(), nil)
	c.sync(t)
	for _, i := range r.Perm(len(all))[:100] {
		g.position.Set(all[i], position{r.Float64(), r.Float64()})
	}
	g.Update(0)
	size := len(c.sync(t))
	if size > 2000 {
		t.Errorf("the message has %d bytes", size)
	}
	t.Log(size, "bytes")
	wantMirrored(t, g, c, nil)
}

func TestOneTileOfALargeMapCostsAboutItsOwnSize(t *testing.T) {
	g := newGame()
	g.terrain.Set(terrain{make([]uint16, 64<<10)})
	feed := g.feed()
	prompt, slow := join(feed, nil), join(feed, everything)
	prompt.sync(t)
	slow.sync(t)
	for i := range 10 {
		g.terrain.Get().Tiles[5000*i] = 7
		g.Update(0)
		if size := len(prompt.sync(t)); size > 60 {
			t.Fatalf("one tile took %d bytes", size)
		}
	}
	if size := len(slow.sync(t)); size > 300 {
		t.Errorf("ten missed tiles took %d bytes", size)
	}
	wantMirrored(t, g, prompt, nil)
	wantMirrored(t, g, slow, nil)
}

type counted struct{ N int }

func TestTheWorldIsReadOnceForAllPeers(t *testing.T) {
	w, reads := ecs.NewWorld(), 0
	persist.Encoding(w,
		func(c counted) (int, error) { reads++; return c.N, nil },
		func(n int) (counted, error) { return counted{n}, nil })
	count := ecs.RegisterResource[counted](w)
	feed := replica.NewFeed(w, replica.Share(count))
	var peers []*replica.Peer
	for range 10 {
		peers = append(peers, feed.Join(nil), feed.Join(everything))
	}
	next(t, peers[0])
	w.Update(0)
	reads = 0
	for _, p := range peers {
		next(t, p)
	}
	if reads != 1 {
		t.Errorf("a value was read %d times in one tick", reads)
	}
}

func TestAChangeWithoutATickIsSentWhenAPeerIsAskedAgain(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 2}))
	c := join(g.feed(), nil)
	c.sync(t)
	g.position.Get(e).X = 3
	c.sync(t)
	wantMirrored(t, g, c, nil)
}

func TestVisibleIsNotAskedAboutTheDead(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 2}))
	feed := g.feed()
	near := func(e ecs.Entity) bool { return g.position.Get(e).X < 5 }
	first, second := join(feed, near), join(feed, near)
	first.sync(t)
	g.Despawn(e)
	second.sync(t)
	wantMirrored(t, g, second, near)
}

func TestTransientEntitiesStayOnTheServer(t *testing.T) {
	g := newGame()
	spark := g.SpawnTransient(g.position.With(position{1, 2}), g.burning.With(burning{}))
	e := g.Spawn(g.label.With(label{Text: "torch", Friend: spark}))
	g.follows.Set(spark, e, follows{})
	c := join(g.feed(), nil)
	c.sync(t)
	if got := c.label.Get(e); c.Len() != 1 || got == nil || *got != (label{Text: "torch"}) {
		t.Errorf("the mirror has\n%s", c.describe(everything))
	}
}

func TestNextFailsInsideATickAndOnAValueThatCannotBeSent(t *testing.T) {
	type holder struct{ Thing any }
	g := newGame()
	holds := ecs.Register[holder](g.World, ecs.Name("Holder"))
	persist.Variant[any, string](g.World, "Text")
	e := g.Spawn(g.position.With(position{1, 2}), holds.With(holder{3.5}))
	c := join(replica.NewFeed(g.World, replica.Share(g.position, holds)), nil)
	if _, err := c.peer.Next(nil); err == nil || !strings.Contains(err.Error(), "Holder.Thing") {
		t.Errorf("an unknown variant gave %v", err)
	}
	holds.Set(e, holder{"text"})
	g.AddSystem("early", func(*ecs.World) {
		if _, err := c.peer.Next(nil); err == nil || !strings.Contains(err.Error(), "between ticks") {
			t.Errorf("inside a tick it gave %v", err)
		}
	})
	g.Update(0)
	c.sync(t)
	wantMirrored(t, g, c, nil)
}

func TestShareRefusesWhatCannotBeShared(t *testing.T) {
	g := newGame()
	for want, handle := range map[string]ecs.Handle{
		"is transient":  g.sprite,
		"another world": newGame().position,
		"is a command":  ecs.RegisterCommand[counted](g.World),
		"is nil":        nil,
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want one with %q", got, want)
				}
			}()
			replica.NewFeed(g.World, replica.Share(handle))
		}()
	}
}
