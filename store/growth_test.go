//go:build !js

package store_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/test/storebench"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

// The benchmarks of PostgreSQL and IndexedDB are in e2e.
func BenchmarkGrowth(b *testing.B) {
	b.Run("mem", func(b *testing.B) {
		storebench.Growth(b, 10_000, func(*testing.B) store.Store { return mem.New() })
	})
	b.Run("file", func(b *testing.B) {
		storebench.Growth(b, 400, func(b *testing.B) store.Store { return file.New(b.TempDir()) })
	})
	b.Run("remote", func(b *testing.B) { storebench.Growth(b, 400, connect) })
}

func connect(b *testing.B) store.Store {
	secret := []byte(strings.Repeat("s", 32))
	handler, err := server.New(mem.New(), server.Config{Secret: secret})
	if err != nil {
		b.Fatal(err)
	}
	token, err := server.Token(secret, "game", "player", time.Hour)
	if err != nil {
		b.Fatal(err)
	}
	s := httptest.NewServer(handler)
	b.Cleanup(s.Close)
	return remote.New(s.URL, remote.Token(token))
}
