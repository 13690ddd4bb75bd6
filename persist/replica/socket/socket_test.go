//go:build !js

package socket_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
)

type (
	note struct{ By, Text string }
	post struct {
		By, Text string
		Kind     ecs.Prefab
	}
	erase struct{}
	mural struct{ Pixels []byte }
)

// A board is a game in which players post notes. Only the server may erase them.
type board struct {
	*ecs.World
	notes *ecs.Component[note]
	mural *ecs.Resource[mural]
	post  *ecs.Command[post]
	erase *ecs.Command[erase]
}

func newBoard() *board {
	w := ecs.NewWorld()
	b := &board{
		World: w,
		notes: ecs.Register[note](w, ecs.Name("Note")),
		mural: ecs.RegisterResource[mural](w, ecs.Name("Mural")),
		post:  ecs.RegisterCommand[post](w, ecs.Name("Post")),
		erase: ecs.RegisterCommand[erase](w, ecs.Name("Erase")),
	}
	w.Prefabs().Define("card")
	b.post.Handle(func(p post) { w.Spawn(b.notes.With(note{p.By, p.Text + w.Prefabs().Key(p.Kind)})) })
	b.erase.Handle(func(erase) { panic("a client erased the board") })
	return b
}

func (b *board) String() string {
	var all []string
	for _, row := range ecs.NewQuery1(b.notes).All() {
		all = append(all, row.Get().By+": "+row.Get().Text)
	}
	return strings.Join(all, ", ")
}

// A host is a server on loopback with its clients. The test's goroutine is that of all their worlds.
type host struct {
	*board
	t       *testing.T
	server  *socket.Server
	http    *httptest.Server
	players []*player

	mu      sync.Mutex
	dropped []string
}

type player struct {
	*board
	*socket.Client
	mirror *replica.Mirror
	errs   []error
	asleep bool // it does not tick, like a hidden tab
}

// trusting takes a player's word for their name.
func trusting(r *http.Request) (string, error) {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), nil
}

func newHost(t *testing.T, b *board, config socket.Config) *host {
	h := &host{t: t}
	h.start(b, "127.0.0.1:0", config)
	t.Cleanup(h.stop)
	return h
}

func (h *host) start(b *board, address string, config socket.Config) {
	if config.Identify == nil {
		config.Identify = trusting
	}
	config.OnError = func(err error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.dropped = append(h.dropped, err.Error())
	}
	server, err := socket.NewServer(replica.NewFeed(b.World, replica.Share(b.notes, b.mural)), config)
	noError(h.t, err)
	socket.Accept(server, b.post, func(player string, p *post) error {
		p.By = player
		if p.Text == "rude" {
			return errors.New("mind your language")
		}
		return nil
	})
	listener, err := net.Listen("tcp", address)
	noError(h.t, err)
	h.board, h.server = b, server
	h.http = &httptest.Server{Listener: listener, Config: &http.Server{Handler: server}}
	h.http.Start()
}

func (h *host) stop() {
	h.server.Close()
	h.http.Close()
}

func (h *host) url() string { return "ws://" + h.http.Listener.Addr().String() }

func (h *host) drops() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.dropped, "\n")
}

// dial adds a client, which is not yet connected.
func (h *host) dial(b *board, token string) *player {
	p := &player{board: b, mirror: replica.NewMirror(b.World)}
	p.Client = socket.Dial(p.mirror, h.url(), socket.ClientConfig{
		Token:   func(context.Context) (string, error) { return token, nil },
		OnError: func(err error) { p.errs = append(p.errs, err) },
	})
	h.t.Cleanup(p.Close)
	h.players = append(h.players, p)
	return p
}

func (h *host) join(name string) *player {
	h.t.Helper()
	p := h.dial(newBoard(), name)
	h.until(name+" is connected", func() bool { return p.Status().Connected })
	return p
}

func (h *host) tick() {
	h.server.Receive()
	h.Update(time.Millisecond)
	noError(h.t, h.server.Send())
	for _, p := range h.players {
		if !p.asleep {
			p.Receive()
			p.Update(time.Millisecond)
		}
	}
	time.Sleep(time.Millisecond)
}

func (h *host) until(what string, holds func() bool) {
	h.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); h.tick() {
		if time.Now().After(deadline) {
			h.t.Fatalf("it never happened that %s", what)
		}
	}
}

// send sends a command, and returns where its receipt will be.
func send[T any](t *testing.T, p *player, command *ecs.Command[T], v T) **socket.Receipt {
	t.Helper()
	var got *socket.Receipt
	noError(t, socket.Send(p.Client, command, v, func(r socket.Receipt) {
		if got != nil {
			t.Error("a command got two receipts")
		}
		got = &r
	}))
	return &got
}

func (h *host) await(receipt **socket.Receipt) socket.Receipt {
	h.t.Helper()
	h.until("the receipt came", func() bool { return *receipt != nil })
	return **receipt
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q with %q", err, kind, text)
	}
}
