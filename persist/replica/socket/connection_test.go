//go:build !js

package socket_test

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func TestTokensSayWhoAConnectionIs(t *testing.T) {
	secret := []byte(strings.Repeat("s", 32))
	token := func(secret []byte, game string) string {
		token, err := server.Token(secret, game, "ada", time.Hour)
		noError(t, err)
		return token
	}
	var joined []string
	h := newHost(t, newBoard(), socket.Config{Identify: socket.Tokens(secret, "board"), OnJoin: func(p string) { joined = append(joined, p) }})
	for cause, token := range map[string]string{
		`the game "chess"`: token(secret, "chess"),
		"secret":           token([]byte(strings.Repeat("x", 32)), "board"),
	} {
		p := h.dial(newBoard(), token)
		h.until("it is refused", func() bool { return p.Status().Err != nil })
		wantError(t, p.Status().Err, socket.ErrRefused, cause)
		wantError(t, socket.Send(p.Client, p.post, post{}, nil), socket.ErrOffline, "send")
		p.Close()
	}
	h.join(token(secret, "board"))
	if !slices.Equal(joined, []string{"ada"}) {
		t.Errorf("%q joined", joined)
	}
}

// raw connects without a client, and so can misbehave.
func (h *host) raw(origin string) (*websocket.Conn, error) {
	header := http.Header{}
	if origin != "" {
		header.Set("Origin", origin)
	}
	ws, _, err := websocket.Dial(h.t.Context(), h.url(), &websocket.DialOptions{Subprotocols: []string{"cairn.replica.1"}, HTTPHeader: header})
	if err == nil {
		h.t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return ws, err
}

func TestOnlyPagesOfTheNamedOriginsConnect(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{Origins: []string{"https://game.example.com"}})
	for origin, allowed := range map[string]bool{
		"https://game.example.com": true, h.http.URL: true, "": true,
		"http://game.example.com": false, "https://other.example.com": false, "null": false,
	} {
		if _, err := h.raw(origin); (err == nil) != allowed {
			t.Errorf("the origin %q gave %v", origin, err)
		}
	}
}

func TestAConfigIsChecked(t *testing.T) {
	for want, config := range map[string]socket.Config{
		"Identify": {},
		"origin":   {Identify: trusting, Origins: []string{"example.com"}},
		"negative": {Identify: trusting, MaxClients: -1},
	} {
		if _, err := socket.NewServer(replica.NewFeed(ecs.NewWorld()), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestEachPlayerSeesWhatVisibleAllows(t *testing.T) {
	b := newBoard()
	b.Spawn(b.notes.With(note{"ada", "mine"}))
	b.Spawn(b.notes.With(note{"bob", "mine"}))
	h := newHost(t, b, socket.Config{Visible: func(player string) func(ecs.Entity) bool {
		return func(e ecs.Entity) bool { return b.notes.Get(e).By == player }
	}})
	if ada, bob := h.join("ada"), h.join("bob"); ada.String() != "ada: mine" || bob.String() != "bob: mine" {
		t.Errorf("they see %q and %q", ada.board, bob.board)
	}
}

func TestAFullServerRefusesUntilSomeoneLeaves(t *testing.T) {
	var left []string
	h := newHost(t, newBoard(), socket.Config{MaxClients: 1, OnLeave: func(p string) { left = append(left, p) }})
	ada, bob := h.join("ada"), h.dial(newBoard(), "bob")
	h.until("bob is refused", func() bool { return bob.Status().Err != nil })
	wantError(t, bob.Status().Err, socket.ErrRefused, "full")
	ada.Close()
	h.until("bob is in", func() bool { return bob.Status().Connected })
	if !slices.Equal(left, []string{"ada"}) {
		t.Errorf("%q left", left)
	}
}

func TestAClientReconnectsToAServerThatStartsAgain(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	h.Spawn(h.notes.With(note{"first", "run"}))
	p := h.join("ada")
	address := h.http.Listener.Addr().String()
	unanswered := send(t, p, p.post, post{})
	h.stop()
	second := newBoard()
	second.Spawn()
	second.Spawn(second.notes.With(note{"second", "run"}))
	h.start(second, address, socket.Config{})
	wantError(t, h.await(unanswered).Err, socket.ErrOffline, "may or may not")
	h.until("it has the new world", func() bool { return p.Status().Connected && p.String() == "second: run" })
}

func TestAClientOutOfStepStartsOverAndOneOfAnotherReleaseStops(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	h.Spawn(h.notes.With(note{"a", "b"}))
	p := h.join("ada")
	p.Spawn(p.notes.With(note{"local", "mistake"}))
	h.until("it is mended", func() bool { return p.String() == "a: b" && p.Status().Connected })
	wantError(t, errors.Join(p.errs...), replica.ErrOutOfStep, "SpawnTransient")

	old := &board{World: ecs.NewWorld()}
	ecs.Register[struct{ By string }](old.World, ecs.Name("Note"))
	p = h.dial(old, "bob")
	h.until("it gives up", func() bool { return p.Status().Err != nil })
	wantError(t, p.Status().Err, replica.ErrUpdate, "update the game")
}

func TestClientsThatDoNotReadHoldUpNobodyAndAreSentABoundedAmount(t *testing.T) {
	b, asked := newBoard(), map[string]int{}
	b.Spawn(b.notes.With(note{}))
	b.mural.Set(mural{make([]byte, 200<<10)})
	h := newHost(t, b, socket.Config{Visible: func(player string) func(ecs.Entity) bool {
		return func(ecs.Entity) bool {
			asked[player]++ // once for each message
			return true
		}
	}})
	_, err := h.raw("")
	noError(t, err)
	awake, hidden := h.join("awake"), h.join("hidden")
	hidden.asleep = true
	clear(asked)
	paint := rand.NewChaCha8([32]byte{})
	h.until("the one who reads has had a hundred messages", func() bool {
		_, _ = paint.Read(b.mural.Get().Pixels)
		return asked["awake"] >= 100
	})
	if asked[""] > 32 || asked["hidden"] > 32 {
		t.Errorf("messages were made as follows: %v", asked)
	}
	hidden.asleep = false
	h.until("both have the last mural", func() bool {
		want := b.mural.Get().Pixels
		return slices.Equal(hidden.mural.Get().Pixels, want) && slices.Equal(awake.mural.Get().Pixels, want)
	})
}

func TestAClientThatBreaksTheProtocolIsDropped(t *testing.T) {
	h := newHost(t, newBoard(), socket.Config{})
	for cause, frame := range map[string]string{"unknown kind": "?", "damaged frame": "C\x01\x07", "were not sent": "A\x20"} {
		ws, err := h.raw("")
		noError(t, err)
		noError(t, ws.Write(t.Context(), websocket.MessageBinary, []byte(frame)))
		for deadline := time.Now().Add(time.Minute); !strings.Contains(h.drops(), cause); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("nobody was dropped for %q, but: %s", cause, h.drops())
			}
		}
	}
	h.join("ada")
}
