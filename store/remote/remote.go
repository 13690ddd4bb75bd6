// Package remote is a store on a Cairn server: `cairn serve`, the Cloudflare Worker, or any program that
// mounts the handler of package server.
//
//   - Connect: [New], with a [Token] or a [TokenSource] that renews it.
//   - Wait more or less: [Timeout], [Retries].
//   - Ask the player to sign in again: [ErrUnauthorized].
//   - Keep a local slot in step with it: package persist/cloud.
//
// Natively it uses net/http, and in wasm it uses fetch, which keeps a game small. It has no locks.
package remote

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// ErrUnauthorized means that the server refused the token: it is missing, has expired, or was signed
// with another secret.
var ErrUnauthorized = errors.New("access is refused")

// Store implements [store.Store], for the game and player that its token names.
type Store struct {
	base    string // empty if the address is not valid
	token   TokenSource
	timeout time.Duration
	retries int
	transport
}

// A TokenSource returns the token for a request. It is called for each one, from any goroutine, so it
// should keep a token until that is about to expire.
type TokenSource func(ctx context.Context) (string, error)

// Token returns a source that always gives one token.
func Token(token string) TokenSource {
	return func(context.Context) (string, error) { return token, nil }
}

// An Option adjusts a store.
type Option interface{ apply(*Store) }

type option func(*Store)

func (o option) apply(s *Store) { o(s) }

// Timeout is how long one attempt waits for an answer, or for more of it. An upload gets as long again
// for each MiB. The default is 15 seconds.
func Timeout(d time.Duration) Option {
	if d <= 0 {
		panic("remote: Timeout needs a positive duration")
	}
	return option(func(s *Store) { s.timeout = d })
}

// Retries is how often a request is repeated while the server is unavailable. The default is 4. The
// first pause is about 0.1 seconds, and each is twice the last, up to about 6 seconds.
func Retries(n int) Option { return option(func(s *Store) { s.retries = n }) }

// New returns the store at an address such as https://saves.example.com. It does no I/O until first used.
func New(address string, token TokenSource, opts ...Option) *Store {
	s := &Store{token: token, timeout: 15 * time.Second, retries: 4}
	scheme, rest, _ := strings.Cut(strings.TrimRight(address, "/"), "://")
	if (scheme == "http" || scheme == "https") && rest != "" && !strings.ContainsAny(rest, "@?# \t\r\n") {
		s.base = scheme + "://" + rest + api.Blobs
	}
	for _, o := range opts {
		o.apply(s)
	}
	return s
}

func failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &store.Error{Op: op, Name: name, Err: err}
}

// blob sends a request about one blob.
func (s *Store) blob(ctx context.Context, name string, r *request) (*response, error) {
	if err := store.CheckName(name); err != nil {
		return nil, err
	}
	r.url = s.base + "/" + strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
	return s.send(ctx, r)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	answer, err := s.blob(ctx, name, &request{method: "GET"})
	if err != nil {
		return nil, "", failed("get", name, err)
	}
	v, err := answer.version()
	if err != nil {
		return nil, "", failed("get", name, err)
	}
	return answer.body, v, nil
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (store.Info, error) {
	answer, err := s.blob(ctx, name, &request{method: "HEAD"})
	if err != nil {
		return store.Info{}, failed("stat", name, err)
	}
	info, ok := api.ParseInfo(name, answer.header(api.Size), answer.tag(), answer.header(api.Modified))
	if !ok {
		return store.Info{}, failed("stat", name, errMalformed)
	}
	return info, nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	var infos []store.Info
	after := ""
	for {
		query := "?prefix=" + url.QueryEscape(prefix) + "&after=" + url.QueryEscape(after)
		page, err := s.send(ctx, &request{method: "GET", url: s.base + query})
		if err != nil {
			return nil, failed("list", prefix, err)
		}
		for line := range strings.Lines(string(page.body)) {
			info, ok := api.ParseLine(line)
			if !ok || info.Name <= after || !strings.HasPrefix(info.Name, prefix) {
				return nil, failed("list", prefix, errMalformed)
			}
			infos = append(infos, info)
			after = info.Name
		}
		if page.header(api.More) == "" {
			return infos, nil
		}
		if len(page.body) == 0 {
			return nil, failed("list", prefix, errMalformed)
		}
	}
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	r := &request{method: "PUT", body: data, cond: cond}
	answer, err := s.blob(ctx, name, r)
	if errors.Is(err, store.ErrConflict) && r.repeated {
		answer, err = s.settle(ctx, name, data)
	}
	if err != nil {
		return "", failed("put", name, err)
	}
	v, err := answer.version()
	return v, failed("put", name, err)
}

// settle explains a conflict after an attempt that failed, and may be what the put conflicts with. Equal
// bytes are put once more, since that attempt may have failed to make them durable.
func (s *Store) settle(ctx context.Context, name string, data []byte) (*response, error) {
	found, v, err := s.Get(ctx, name)
	if err == nil && bytes.Equal(found, data) {
		if answer, err := s.blob(ctx, name, &request{method: "PUT", body: data, cond: store.IfVersion(v)}); err == nil {
			return answer, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, unavailable("an answer was lost and the blob has changed since, so this put may or may not have been written")
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	_, err := s.blob(ctx, name, &request{method: "DELETE"})
	return failed("delete", name, err)
}
