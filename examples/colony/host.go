//go:build !js

package main

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
)

// A host lets browsers build in one colony.
type host struct {
	game    *game.Game
	players *socket.Server
	web     *http.Server
}

func startHost(g *game.Game, slot *persist.Slot, address string) (*host, error) {
	mux := http.NewServeMux()
	if err := servePage(mux); err != nil {
		return nil, fmt.Errorf("the page could not be built; run this from Cairn's checkout: %w", err)
	}
	players, err := socket.NewServer(replica.NewFeed(g.World, replica.Share(g.Shared...)), socket.Config{
		// Anyone who can reach the address may play. A real game checks a token or a cookie here.
		Identify: func(r *http.Request) (string, error) { return r.RemoteAddr, nil },
		Slot:     slot,
	})
	if err != nil {
		return nil, err
	}
	socket.Accept(players, g.Orders, func(string, *game.Order) error { return nil }) // the rules check each order
	mux.Handle("/play", players)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	h := &host{game: g, players: players, web: &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}}
	go func() { _ = h.web.Serve(listener) }()
	fmt.Printf("hosting at http://%s/\n", listener.Addr())
	return h, nil
}

func (h *host) tick() error {
	h.players.Receive()
	h.game.Update(game.TickTime)
	return h.players.Send()
}

func (h *host) close() {
	h.players.Close()
	_ = h.web.Close()
}

//go:embed page
var embedded embed.FS

// servePage serves the page, marked as that of a server, with its wasm. A real game would build that ahead of time.
func servePage(mux *http.ServeMux) error {
	page, err := fs.Sub(embedded, "page")
	if err != nil {
		return err
	}
	index, err := fs.ReadFile(page, "index.html")
	if err != nil {
		return err
	}
	program, support, err := buildWasm()
	if err != nil {
		return err
	}
	var compressed gzipped.Cache
	serve := func(pattern, name string, data []byte) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { compressed.Serve(w, r, name, data) })
	}
	serve("/{$}", "index.html", bytes.Replace(index, []byte("<body>"), []byte(`<body data-server="play">`), 1))
	serve("/main.wasm", "main.wasm", program)
	serve("/wasm_exec.js", "wasm_exec.js", support)
	mux.Handle("/", gzipped.FileServer(page))
	return nil
}

// buildWasm returns this program for a browser, and the script of Go's that runs it.
func buildWasm() (program, support []byte, err error) {
	dir, err := os.MkdirTemp("", "colony")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	output := filepath.Join(dir, "main.wasm")
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", output, "github.com/cairn-ecs/cairn/examples/colony")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, nil, err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, nil, err
	}
	program, err = os.ReadFile(output)
	if err != nil {
		return nil, nil, err
	}
	support, err = os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	return program, support, err
}
