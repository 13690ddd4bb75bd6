//go:build !js

package socket_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

var secret = []byte("at least thirty-two random bytes!")

func adasToken(context.Context) (string, error) {
	return server.Token(secret, "flags", "ada", time.Hour)
}

type (
	Flag  struct{ Owner string }
	Plant struct{ Player string }
)

func Example() {
	// The server.
	world := ecs.NewWorld()
	flag, plant := ecs.Register[Flag](world), ecs.RegisterCommand[Plant](world)
	plant.Handle(func(p Plant) { world.Spawn(flag.With(Flag{p.Player})) })
	host := must(socket.NewServer(replica.NewFeed(world, replica.Share(flag)), socket.Config{
		Identify: socket.Tokens(secret, "flags"),
	}))
	socket.Accept(host, plant, func(player string, p *Plant) error {
		p.Player = player // from the connection, whatever the client claims
		return nil
	})
	web := httptest.NewServer(host)
	defer web.Close()
	defer host.Close()

	// A client, natively or in a browser.
	view := ecs.NewWorld()
	flags, order := ecs.NewQuery1(ecs.Register[Flag](view)), ecs.RegisterCommand[Plant](view)
	address := strings.Replace(web.URL, "http", "ws", 1)
	client := socket.Dial(replica.NewMirror(view), address, socket.ClientConfig{Token: adasToken})
	defer client.Close()

	for sent := false; flags.Count() == 0; time.Sleep(time.Second / 20) {
		// The server's loop.
		host.Receive()
		world.Update(time.Second / 20)
		if err := host.Send(); err != nil {
			log.Panic(err)
		}

		// The client's loop.
		client.Receive()
		if !sent {
			sent = socket.Send(client, order, Plant{Player: "bob"}, nil) == nil
		}
		view.Update(time.Second / 20)
	}
	_, first := flags.First()
	fmt.Println(first.Owner)
	// Output: ada
}
