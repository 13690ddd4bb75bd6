package live

import (
	"context"
	"math/rand/v2"
	"strconv"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
)

// channelName is the BroadcastChannel on which every game of an origin listens. web/pages/js/games.js is the other end,
// and describes the messages.
const channelName = "cairn.live"

// A listener takes one attachment's messages from the channel.
type listener struct {
	*Attachment
	instance string // tells this game from the same one in another tab
}

// listen starts answering the pages of this origin. Where the browser gives no channel, none can reach the game.
func (a *Attachment) listen() (stop func()) {
	var channel js.Value
	if err := jsawait.Try(func() { channel = openChannel(channelName) }); err != nil {
		return func() {}
	}
	l := listener{a, strconv.FormatUint(rand.Uint64(), 36)}
	onMessage := js.FuncOf(func(_ js.Value, args []js.Value) any {
		_ = jsawait.Try(func() { l.receive(args[0].Get("data")) }) // what is no message of the viewer is ignored
		return nil
	})
	channel.Set("onmessage", onMessage)
	return func() {
		channel.Call("close")
		onMessage.Release()
	}
}

func openChannel(name string) js.Value { return js.Global().Get("BroadcastChannel").New(name) }

func (l listener) receive(m js.Value) {
	replyTo, id := m.Get("replyTo").String(), m.Get("id")
	switch m.Get("kind").String() {
	case "roll":
		post(replyTo, map[string]any{"id": id, "name": l.name, "instance": l.instance, "saving": l.probe.slot() != nil})
	case "leave":
		request := link.Encode(&link.Request{Op: link.Leave, Page: m.Get("page").String()})
		go l.respond(request, func([]byte) {})
	case "call":
		if m.Get("instance").String() != l.instance || !m.Get("request").InstanceOf(js.Global().Get("Uint8Array")) {
			return
		}
		request := make([]byte, m.Get("request").Length())
		js.CopyBytesToGo(request, m.Get("request"))
		post(replyTo, map[string]any{"id": id})
		go l.respond(request, func(reply []byte) {
			data := js.Global().Get("Uint8Array").New(len(reply))
			js.CopyBytesToJS(data, reply)
			post(replyTo, map[string]any{"id": id, "reply": data})
		})
	}
}

// respond must not run in a callback, since it may wait.
func (l listener) respond(request []byte, send func(reply []byte)) {
	if reply, err := l.answer(context.Background(), request); err == nil {
		send(reply)
	}
}

// post sends on a channel of the asker's own, so that no other page is given a copy of each frame.
func post(name string, message map[string]any) {
	_ = jsawait.Try(func() { // the asker gives up by itself
		channel := openChannel(name)
		channel.Call("postMessage", message)
		channel.Call("close")
	})
}
