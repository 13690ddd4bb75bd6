//go:build !js

package remote_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func Example() {
	secret := []byte("in a real server, 32 random bytes")
	handler, _ := server.New(mem.New(), server.Config{Secret: secret})
	site := httptest.NewServer(handler)
	defer site.Close()

	// The game's backend gives each player a token once they have signed in.
	first, _ := server.Token(secret, "colony", "player-1", time.Hour)
	second, _ := server.Token(secret, "colony", "player-2", time.Hour)

	ctx := context.Background()
	_, err := remote.New(site.URL, remote.Token(first)).Put(ctx, "settings", []byte("music=off"), store.IfAbsent())
	fmt.Println(err)
	_, _, err = remote.New(site.URL, remote.Token(second)).Get(ctx, "settings")
	fmt.Println(errors.Is(err, store.ErrNotFound))
	// Output:
	// <nil>
	// true
}
