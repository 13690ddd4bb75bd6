//go:build cloud

package remote_test

import (
	"errors"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// e2e/cloud runs these tests in Chromium, against a server of another origin.
var (
	address = flag.String("server", "", "the server's address")
	secret  = flag.String("secret", "", "the server's secret")
)

func connect(t *testing.T, path string, opts ...remote.Option) store.Store {
	token, err := server.Token([]byte(*secret), "test", t.Name(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	return remote.New(*address+path, remote.Token(token), opts...)
}

func TestItKeepsTheContractOfAStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return connect(t, "") })
}

func TestFailuresAreExplained(t *testing.T) {
	for _, c := range []struct {
		s    store.Store
		kind error
		why  string
	}{
		{connect(t, "/closed", remote.Retries(0)), store.ErrUnavailable, "does not allow this page's origin"},
		{connect(t, "/silent", remote.Retries(1), remote.Timeout(50*time.Millisecond)), store.ErrUnavailable, "within 50ms"},
		{remote.New(*address, remote.Token("wrong")), remote.ErrUnauthorized, "malformed"},
	} {
		if _, err := c.s.Stat(t.Context(), "a"); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.why) {
			t.Errorf("got %v, want %q", err, c.why)
		}
	}
	if _, err := connect(t, "").Put(t.Context(), "a", make([]byte, 17<<20), store.Always()); !errors.Is(err, store.ErrFull) {
		t.Errorf("a blob over the limit: %v", err)
	}
}
