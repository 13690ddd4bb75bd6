// Package server serves players' saves over HTTP, from any store. Package remote is its client.
//
//   - Serve: [New] returns an [http.Handler], set up by a [Config].
//   - Let a player in: [Token], from the game's own backend.
//   - Find a player's saves in the store: [Folder].
//
// The routes are in docs/servers.md.
package server

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/platform/access"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// A Config sets up a server. Only the secret is required.
type Config struct {
	_ struct{} // so that fields can be added

	// Secret signs and checks tokens. It has at least 32 bytes, which should be random.
	Secret []byte
	// Origins are those of the pages that may call the server, such as https://game.example.com, or
	// "*" for all. The server's own origin always may.
	Origins []string
	// MaxBlobBytes is the size of the largest blob; 16 MiB if zero.
	MaxBlobBytes int64
	// MaxPlayerBytes is how much one player of one game may keep; 256 MiB if zero.
	MaxPlayerBytes int64
	// MaxPlayerBlobs is how many blobs that may be; 5,000 if zero.
	MaxPlayerBlobs int
	// MaxMemoryBytes is how much the blobs that are being sent or received may take together; 16 times
	// MaxBlobBytes if zero, and never less than one blob. A transfer that does not fit waits for others to end.
	MaxMemoryBytes int64
	// OnError is told when the store fails, of which a client learns no details. It may be called on any
	// goroutine. The default prints to the standard logger.
	OnError func(error)
}

type handler struct {
	Config
	store    store.Store
	streamer store.Streamer // It is the same store, or nil if that cannot stream.
	memory   memory
	players  players
}

// New returns the handler of the paths under /v1/. It refuses a configuration without a secret.
func New(s store.Store, c Config) (http.Handler, error) {
	if err := cmp.Or(access.CheckSecret(c.Secret), access.CheckOrigins(c.Origins)); err != nil {
		return nil, fmt.Errorf("server: %w", err)
	}
	if c.MaxBlobBytes < 0 || c.MaxPlayerBytes < 0 || c.MaxPlayerBlobs < 0 || c.MaxMemoryBytes < 0 || c.MaxBlobBytes > 1<<30 {
		return nil, errors.New("server: a limit is negative, or that of a blob is over 1 GiB")
	}
	c.Secret = bytes.Clone(c.Secret)
	c.Origins = slices.Clone(c.Origins)
	c.MaxBlobBytes = cmp.Or(c.MaxBlobBytes, 16<<20)
	c.MaxPlayerBytes = cmp.Or(c.MaxPlayerBytes, 256<<20)
	c.MaxMemoryBytes = max(cmp.Or(c.MaxMemoryBytes, 16*c.MaxBlobBytes), c.MaxBlobBytes)
	c.MaxPlayerBlobs = cmp.Or(c.MaxPlayerBlobs, 5000)
	if c.OnError == nil {
		c.OnError = func(err error) { log.Print(err) }
	}
	h := &handler{Config: c, store: s, memory: newMemory(c)}
	h.streamer, _ = s.(store.Streamer)
	return h, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set(api.Result, api.OK)
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Content-Type-Options", "nosniff")
	err := h.route(w, r)
	if err == nil {
		return
	}
	no := h.explain(r, err)
	if no.status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	header.Set(api.Result, no.result)
	header.Set(api.Reason, no.reason)
	header.Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(no.status)
	if r.Method != http.MethodHead {
		fmt.Fprintln(w, no.reason)
	}
}

// A call is a request whose token was accepted.
type call struct {
	*handler
	w      http.ResponseWriter
	r      *http.Request
	folder string
	player *player
}

// route does not use [http.ServeMux], which would redirect a path with dots in it instead of refusing it.
func (h *handler) route(w http.ResponseWriter, r *http.Request) error {
	if err := h.allowOrigin(w, r); err != nil {
		return err
	}
	if r.Method == http.MethodOptions {
		return nil
	}
	folder, err := h.authorize(r)
	if err != nil {
		return err
	}
	p := h.players.enter(folder, h.MaxBlobBytes)
	defer h.players.leave(p)
	c := call{handler: h, w: w, r: r, folder: folder, player: p}
	name, isBlob := strings.CutPrefix(r.URL.Path, api.Blobs+"/")
	switch {
	case r.URL.Path == api.Blobs && r.Method == http.MethodGet:
		return c.list()
	case r.URL.Path == api.Blobs:
		return notAllowed(w, "GET")
	case !isBlob:
		return refuse(http.StatusNotFound, api.BadRequest, "there is no such route; blobs are under %s", api.Blobs)
	}
	if err := cmp.Or(store.CheckName(name), store.CheckName(folder+name)); err != nil {
		return refuse(http.StatusBadRequest, api.BadName, "%v", err)
	}
	switch r.Method {
	case http.MethodGet:
		return c.get(folder + name)
	case http.MethodHead:
		return c.head(folder + name)
	case http.MethodPut:
		return c.put(folder + name)
	case http.MethodDelete:
		return c.delete(folder + name)
	}
	return notAllowed(w, methods)
}

const methods = "GET, HEAD, PUT, DELETE"

// A refusal is an answer other than success. Its reason is ASCII, and quotes no header of the request.
type refusal struct {
	status         int
	result, reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(status int, result, format string, args ...any) *refusal {
	return &refusal{status, result, fmt.Sprintf(format, args...)}
}

func notAllowed(w http.ResponseWriter, allowed string) error {
	w.Header().Set("Allow", allowed)
	return refuse(http.StatusMethodNotAllowed, api.BadRequest, "this route takes %s", allowed)
}

// explain turns an error into an answer. A store's own words stay on the server: they may name its paths or hosts.
func (h *handler) explain(r *http.Request, err error) *refusal {
	if no, ok := errors.AsType[*refusal](err); ok {
		return no
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return refuse(http.StatusNotFound, api.NotFound, "there is no such blob")
	case errors.Is(err, store.ErrConflict):
		return refuse(http.StatusPreconditionFailed, api.Conflict, "the blob is not at the version that the request expects")
	case errors.Is(err, store.ErrName):
		return refuse(http.StatusBadRequest, api.BadName, "its storage cannot hold that name, which may be the folder of other blobs, or lie inside a blob")
	case r.Context().Err() == nil:
		h.OnError(fmt.Errorf("server: %w", err))
	}
	if errors.Is(err, store.ErrFull) {
		return refuse(http.StatusInsufficientStorage, api.Full, "its own storage is full; try again later")
	}
	return refuse(http.StatusServiceUnavailable, api.Unavailable, "its storage is unavailable; try again later")
}
