package main

import (
	"errors"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
)

// playTogether shows the colony of the server at a path, and sends it the player's orders. It never returns.
// The rules run only on the server, so this world never ticks.
func playTogether(path string) {
	g := game.New()
	c := newCanvas()
	mirror := replica.NewMirror(g.World)
	address := js.Global().Get("URL").New(path, document.Get("baseURI")).Get("href").String()
	client := socket.Dial(mirror, strings.Replace(address, "http", "ws", 1), socket.ClientConfig{})
	lastOrder := "Everyone who opens this page builds in the same colony."
	on(element("map"), "click", func(click js.Value) {
		lastOrder = "Your order is on its way."
		onReceipt := func(r socket.Receipt) { lastOrder = describeReceipt(r) }
		if err := socket.Send(client, g.Orders, c.order(click), onReceipt); err != nil {
			lastOrder = "Your order was not sent, since there is no connection."
		}
	})
	for range page.Frames() {
		client.Receive()
		showColony(c, g, mirror.Tick())
		showConnection(client.Status())
		setText("storage", lastOrder)
	}
}

func describeReceipt(r socket.Receipt) string {
	if r.Err != nil {
		return "Your last order may not have been carried out: " + r.Err.Error()
	}
	return fmt.Sprintf("Your last order is saved, at tick %d.", r.Tick)
}

func showConnection(s socket.Status) {
	state, text := "saving", "Connecting…"
	switch {
	case s.Connected:
		state, text = "saved", "Connected"
	case errors.Is(s.Err, replica.ErrUpdate):
		state, text = "failing", "The game has been updated. Reload the page."
	case s.Err != nil:
		state, text = "failing", "The server is out of reach. Trying again…"
	}
	element("status").Set("className", state)
	setText("status", text)
}
