//go:build !js

package socket

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/platform/access"
	"github.com/cairn-ecs/cairn/persist"
)

// A Config sets up a [Server]. Only Identify is required.
type Config struct {
	_ struct{} // so that fields can be added

	// Identify says who is connecting, or refuses them with an error whose text they are shown. A client's
	// token is in the header Authorization, after "Bearer ". It may be called on any goroutine.
	Identify func(*http.Request) (player string, err error)
	// Origins are those of the pages that may connect, such as https://game.example.com, or "*" for all.
	// The server's own origin always may.
	Origins []string
	// Slot, if not nil, is where the world is saved. A command's receipt then waits until its tick is durable.
	Slot *persist.Slot

	// Visible returns what a player sees, as for [replica.Feed.Join]. Without it, everyone sees everything.
	Visible func(player string) func(ecs.Entity) bool
	// OnJoin and OnLeave are called once for each connection. Like Visible, they run inside
	// [Server.Receive], and may use the world.
	OnJoin, OnLeave func(player string)
	// OnError is told why a client that misbehaved was dropped. It may be called on any goroutine. The
	// default prints to the standard logger.
	OnError func(error)

	// MaxClients is how many connections there may be at once; 2,000 if zero.
	MaxClients int
	// MaxCommandBytes is the size of the largest command, with the description of its type; 16 KiB if zero.
	MaxCommandBytes int
	// CommandsPerSecond is how many commands one connection may send in a second; 120 if zero.
	CommandsPerSecond int
}

// complete returns the configuration with its defaults, or what is wrong with it.
func (c Config) complete() (Config, error) {
	if c.Identify == nil {
		return c, errors.New("Config.Identify is nil; it says who a connection is, and socket.Tokens makes one")
	}
	if c.MaxClients < 0 || c.MaxCommandBytes < 0 || c.CommandsPerSecond < 0 {
		return c, errors.New("a limit of the Config is negative; leave it zero for its default")
	}
	if err := access.CheckOrigins(c.Origins); err != nil {
		return c, err
	}
	c.MaxClients = cmp.Or(c.MaxClients, 2000)
	c.MaxCommandBytes = cmp.Or(c.MaxCommandBytes, 16<<10)
	c.CommandsPerSecond = cmp.Or(c.CommandsPerSecond, 120)
	if c.Visible == nil {
		c.Visible = func(string) func(ecs.Entity) bool { return nil }
	}
	if c.OnJoin == nil {
		c.OnJoin = func(string) {}
	}
	if c.OnLeave == nil {
		c.OnLeave = func(string) {}
	}
	if c.OnError == nil {
		c.OnError = logError
	}
	return c, nil
}

// Tokens returns a [Config.Identify] that lets in the bearers of tokens for one game, as `cairn token` and
// server.Token make them. A token is checked when its bearer connects, and not again. With a secret of fewer
// than 32 bytes, nobody is let in.
func Tokens(secret []byte, game string) func(*http.Request) (player string, err error) {
	return func(r *http.Request) (string, error) {
		if err := access.CheckSecret(secret); err != nil {
			return "", err
		}
		token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !ok {
			return "", errors.New("a token is needed")
		}
		named, player, err := access.CheckToken(secret, token)
		if err != nil {
			return "", err
		}
		if named != game {
			return "", fmt.Errorf("the token is for the game %q, and this is %q", named, game)
		}
		return player, nil
	}
}
