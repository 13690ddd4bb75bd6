//go:build !js

package remote_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
	"github.com/cairn-ecs/cairn/store/storetest"
)

var secret = []byte("0123456789abcdef0123456789abcdef")

// A network stands between a client and the server. n counts requests from 1.
type network func(n int64, w http.ResponseWriter, r *http.Request, server http.Handler)

func direct(_ int64, w http.ResponseWriter, r *http.Request, server http.Handler) {
	server.ServeHTTP(w, r)
}

func connect(t *testing.T, through network, opts ...remote.Option) (*remote.Store, *atomic.Int64) {
	t.Helper()
	handler, err := server.New(mem.New(), server.Config{Secret: secret})
	if err != nil {
		t.Fatal(err)
	}
	requests := new(atomic.Int64)
	s := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { through(requests.Add(1), w, r, handler) }))
	t.Cleanup(s.Close)
	token := func(context.Context) (string, error) { return server.Token(secret, "colony", "ada", time.Hour) }
	return remote.New(s.URL+"/", token, append(opts, remote.WithTransport(s.Client().Transport))...), requests
}

func TestItKeepsTheContractOfAStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		s, _ := connect(t, direct)
		return s
	})
}

func TestRequestsAreRepeatedOnlyWhileThatMayHelp(t *testing.T) {
	for status, want := range map[int]int64{503: 3, 429: 3, 404: 1, 200: 1, 302: 1} {
		s, requests := connect(t, func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Location", "/portal")
			w.WriteHeader(status)
		}, remote.Retries(2))
		// A stranger's 404 must not pass for "no save", nor its 200 for a save.
		_, _, err := s.Get(t.Context(), "a")
		if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "not from a Cairn server") || requests.Load() != want {
			t.Errorf("status %d: %v after %d requests, want %d", status, err, requests.Load(), want)
		}
	}
}

func TestAPutWhoseAnswerIsLostSucceeds(t *testing.T) {
	s, _ := connect(t, func(n int64, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if n == 1 {
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	})
	v, err := s.Put(t.Context(), "a", []byte("mine"), store.IfAbsent())
	if data, now, _ := s.Get(t.Context(), "a"); err != nil || string(data) != "mine" || now != v {
		t.Fatalf("put gave %q, %v; the blob is %q at %q", v, err, data, now)
	}
}

func TestAPutThatMayHaveLandedIsNeverCalledAConflict(t *testing.T) {
	s, _ := connect(t, func(n int64, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if n == 1 {
			server.ServeHTTP(httptest.NewRecorder(), r)
			r.Header.Del("If-None-Match")
			r.Body = io.NopCloser(strings.NewReader("them"))
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	})
	if _, err := s.Put(t.Context(), "a", []byte("mine"), store.IfAbsent()); !errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrConflict) {
		t.Fatal(err)
	}
}

func TestASilentServerMeetsTheDeadline(t *testing.T) {
	silent := func(_ int64, _ http.ResponseWriter, r *http.Request, _ http.Handler) {
		<-r.Context().Done()
		panic(http.ErrAbortHandler) // returning would send an answer
	}
	s, _ := connect(t, silent, remote.Timeout(50*time.Millisecond), remote.Retries(1))
	if _, err := s.Stat(t.Context(), "a"); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "within 50ms") {
		t.Error(err)
	}
	s, _ = connect(t, silent)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Stat(ctx, "a"); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestABrokenListIsAnError(t *testing.T) {
	const line = "a\t1\t\"v\"\t0\n"
	for body, size := range map[string]string{
		line: "20", line + line: "20", line[:9]: "9", "../a\t1\t\"v\"\t0\n": "13", "a\t-1\t\"v\"\t0\n": "11", "": "0", "b" + line: "11",
	} {
		s, _ := connect(t, func(_ int64, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Cairn-Result", "ok")
			w.Header().Set("Cairn-Size", size)
			w.Header().Set("Cairn-More", "1") // for ever
			_, _ = io.WriteString(w, body)
		}, remote.Retries(0))
		if infos, err := s.List(t.Context(), ""); !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("%q gave %v, %v", body, infos, err)
		}
	}
}

func TestARefusedTokenIsExplainedAndNeverShown(t *testing.T) {
	handler, _ := server.New(mem.New(), server.Config{Secret: secret})
	s := httptest.NewServer(handler)
	defer s.Close()
	for token, want := range map[string]string{"": "has no token", "hunter2": "malformed", "hunter2\nx": "no token has"} {
		_, err := remote.New(s.URL, remote.Token(token)).Stat(t.Context(), "a")
		if !errors.Is(err, remote.ErrUnauthorized) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", token, err)
		}
	}
	_, err := remote.New(strings.Replace(s.URL, "//", "//me:hunter2@", 1), nil).Stat(t.Context(), "a")
	if err == nil || !strings.Contains(err.Error(), "with no user") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
