//go:build !js

package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

var secret = []byte("0123456789abcdef0123456789abcdef")

type client struct {
	t       *testing.T
	handler http.Handler
	token   string
}

func serve(t *testing.T, s store.Store, config server.Config) client {
	t.Helper()
	config.Secret = secret
	handler, err := server.New(s, config)
	if err != nil {
		t.Fatal(err)
	}
	return client{t: t, handler: handler}.as("colony", "ada")
}

func (c client) as(game, player string) client {
	c.t.Helper()
	var err error
	if c.token, err = server.Token(secret, game, player, time.Hour); err != nil {
		c.t.Fatal(err)
	}
	return c
}

// do sends "METHOD /path" or "METHOD /path body", with headers as names and values.
func (c client) do(request string, headers ...string) *httptest.ResponseRecorder {
	words := append(strings.SplitN(request, " ", 3), "")
	r := httptest.NewRequest(words[0], words[1], strings.NewReader(words[2]))
	r.Header.Set("Authorization", "Bearer "+c.token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, r)
	return w
}

func (c client) want(status int, body, request string, headers ...string) http.Header {
	c.t.Helper()
	w := c.do(request, headers...)
	if w.Code != status || !strings.Contains(w.Body.String(), body) {
		c.t.Errorf("%s %q: got %d %q, want %d %q", request, headers, w.Code, w.Body, status, body)
	}
	return w.Header()
}

func TestConditionalRequestsFollowHTTP(t *testing.T) {
	c := serve(t, mem.New(), server.Config{})
	c.want(404, "no such blob", "GET /v1/blobs/a")
	c.want(412, "", "PUT /v1/blobs/a one", "If-Match", "*")
	old := c.want(204, "", "PUT /v1/blobs/a one", "If-None-Match", "*").Get("ETag")
	c.want(412, "", "PUT /v1/blobs/a two", "If-None-Match", "*")
	tag := c.want(204, "", "PUT /v1/blobs/a two", "If-Match", `"other", `+old).Get("ETag")
	for _, stale := range []string{old, "W/" + tag, strings.Trim(tag, `"`), `""`, ""} {
		c.want(412, "", "PUT /v1/blobs/a three", "If-Match", stale)
	}
	c.want(200, "two", "GET /v1/blobs/a", "If-None-Match", old)
	c.want(304, "", "GET /v1/blobs/a", "If-None-Match", tag)
	c.want(304, "", "HEAD /v1/blobs/a", "If-None-Match", "W/"+tag)
	c.want(412, "", "GET /v1/blobs/a", "If-Match", old)
	c.want(400, "cannot have a condition", "DELETE /v1/blobs/a", "If-Match", old)
	c.want(200, "a\t3\t"+tag+"\t", "GET /v1/blobs")
	c.want(405, "takes GET, HEAD, PUT, DELETE", "POST /v1/blobs/a")
	c.want(405, "takes GET", "DELETE /v1/blobs")
	c.want(404, "no such route", "GET /v2/blobs/a")
	c.want(204, "", "DELETE /v1/blobs/a")
	c.want(404, "", "HEAD /v1/blobs/a")
}

func TestOnlyAllowedOriginsAreAnswered(t *testing.T) {
	c := serve(t, mem.New(), server.Config{Origins: []string{"https://game.test"}})
	for origin, allowed := range map[string]bool{
		"https://game.test": true, "https://example.com": true, // the server's own
		"http://game.test": false, "https://game.test.other.test": false, "https://game.test:8": false, "null": false,
	} {
		preflight, put := client{handler: c.handler}.do("OPTIONS /v1/blobs/a", "Origin", origin), c.do("PUT /v1/blobs/a x", "Origin", origin)
		for _, w := range []*httptest.ResponseRecorder{preflight, put} {
			if granted := w.Header().Get("Access-Control-Allow-Origin") == origin; granted != allowed || (w.Code == 204) != allowed {
				t.Errorf("%s: status %d, headers %v", origin, w.Code, w.Header())
			}
		}
	}
	serve(t, mem.New(), server.Config{Origins: []string{"*"}}).want(200, "", "GET /v1/blobs", "Origin", "https://any.test")
	for _, bad := range []string{"", "game.test", "https://game.test/", "https://Game.test", "https://*.game.test"} {
		if _, err := server.New(mem.New(), server.Config{Secret: secret, Origins: []string{bad}}); err == nil {
			t.Errorf("the origin %q was accepted", bad)
		}
	}
}

func TestLimitsAreExplainedAndLeaveAWayOut(t *testing.T) {
	saves := mem.New()
	c := serve(t, saves, server.Config{MaxBlobBytes: 6, MaxPlayerBytes: 10, MaxPlayerBlobs: 3})
	c.want(413, "at most 6 bytes", "PUT /v1/blobs/a 1234567")
	c.want(204, "", "PUT /v1/blobs/a 123456")
	c.want(507, "take 6 of the 10 bytes allowed, which leaves no room for 5 more", "PUT /v1/blobs/b 12345")
	c.want(204, "", "PUT /v1/blobs/b 1234")
	c.want(412, "", "PUT /v1/blobs/b 12345", "If-None-Match", "*")
	c.want(204, "", "PUT /v1/blobs/c")
	c.want(507, "all of the 3 blobs", "PUT /v1/blobs/d")
	c.as("colony", "ada2").want(204, "", "PUT /v1/blobs/a 123456")

	lowered := serve(t, saves, server.Config{MaxPlayerBytes: 1, MaxPlayerBlobs: 1})
	lowered.want(204, "", "PUT /v1/blobs/a 12345")
	lowered.want(204, "", "DELETE /v1/blobs/b")

	for _, r := range []struct{ declared, sent, status int }{{-1, 7, 413}, {5, 3, 400}} {
		request := httptest.NewRequest("PUT", "/v1/blobs/a", io.MultiReader(strings.NewReader("1234567"[:r.sent])))
		request.ContentLength = int64(r.declared)
		request.Header.Set("Authorization", "Bearer "+c.token)
		w := httptest.NewRecorder()
		if c.handler.ServeHTTP(w, request); w.Code != r.status {
			t.Errorf("%+v: status %d", r, w.Code)
		}
	}
	c.want(200, "12345", "GET /v1/blobs/a")
}

func TestRacingPutsDoNotPassTheLimitTogether(t *testing.T) {
	// Small puts meet in one server, and large ones in several.
	for size, servers := range map[int]int{3: 1, 300: 20} {
		saves, fleet := file.New(t.TempDir()), make([]client, servers)
		for i := range fleet {
			fleet[i] = serve(t, saves, server.Config{MaxPlayerBytes: 1000})
		}
		fleet[0].want(204, "", "PUT /v1/blobs/first "+strings.Repeat("x", 999-3*size))
		put := func(i int) { fleet[i%servers].do(fmt.Sprintf("PUT /v1/blobs/%d %s", i, strings.Repeat("x", size))) }
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() { put(i) })
		}
		group.Wait()
		for i := range 20 { // those that were told to try again
			put(i)
		}
		if infos, err := saves.List(t.Context(), ""); len(infos) != 4 {
			t.Errorf("%d bytes each: the store holds %v (%v)", size, infos, err)
		}
	}
}

func TestTheRoomThatADeadServerReservedComesBack(t *testing.T) {
	dir := t.TempDir()
	c, left := serve(t, file.New(dir), server.Config{MaxPlayerBytes: 10}), "colony/ada+puts/9.X"
	if _, err := file.New(dir).Put(t.Context(), left, nil, store.Always()); err != nil {
		t.Fatal(err)
	}
	c.want(503, "other uploads", "PUT /v1/blobs/a 123")
	if err := os.Chtimes(filepath.Join(dir, left), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	c.want(204, "", "PUT /v1/blobs/a 123")
}

type failing struct {
	store.Store
	err error
}

func (f failing) List(context.Context, string) ([]store.Info, error) { return nil, f.err }

func TestAStoresFailureGoesToTheLogAndNotToThePlayer(t *testing.T) {
	for kind, status := range map[error]int{store.ErrFull: 507, store.ErrUnavailable: 503} {
		var logged string
		c := serve(t, failing{err: fmt.Errorf("%w: /srv/private", kind)}, server.Config{OnError: func(err error) { logged += err.Error() }})
		w := c.do("PUT /v1/blobs/a x")
		if w.Code != status || strings.Contains(fmt.Sprint(w.Body, w.Header()), "private") {
			t.Errorf("the player got %d %q", w.Code, w.Body)
		}
		if !strings.Contains(logged, "/srv/private") || strings.Contains(logged, c.token) || strings.Contains(logged, string(secret)) {
			t.Errorf("the log has %q", logged)
		}
	}
}
