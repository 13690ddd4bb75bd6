package socket

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

// A link is a client's WebSocket: the browser's own, so that a game need not link net/http.
type link struct {
	ws       js.Value
	handlers map[string]js.Func
	opened   chan struct{}
	frames   chan []byte
	failure  chan error // holds the first reason why no more frames will come
}

const (
	// maxFrames is how many frames may wait for the dialer. A browser cannot be told to stop reading.
	maxFrames = 16 << 10
	// maxUnsent is how many bytes may wait in the browser to be sent.
	maxUnsent = 16 << 20
)

// openLink connects.
func openLink(ctx context.Context, address string, protocols []string) (*link, error) {
	l := &link{
		handlers: map[string]js.Func{},
		opened:   make(chan struct{}),
		frames:   make(chan []byte, maxFrames),
		failure:  make(chan error, 1),
	}
	offers := make([]any, len(protocols))
	for i, p := range protocols {
		offers[i] = p
	}
	if err := jsawait.Try(func() { l.ws = js.Global().Get("WebSocket").New(address, offers) }); err != nil {
		return nil, err
	}
	l.ws.Set("binaryType", "arraybuffer")
	l.on("open", func(js.Value) { close(l.opened) })
	l.on("message", l.arrived)
	l.on("close", func(event js.Value) {
		l.fail(fmt.Errorf("the WebSocket closed with code %d", event.Get("code").Int()))
	})
	select {
	case <-l.opened:
		return l, nil
	case err := <-l.failure:
		if len(l.frames) > 0 { // the server said why, so let that be read
			l.fail(err)
			return l, nil
		}
		l.close()
		return nil, err
	case <-ctx.Done():
		l.close()
		return nil, ctx.Err()
	}
}

// on listens to an event. The handler must not block, which would freeze the page.
func (l *link) on(event string, handler func(js.Value)) {
	l.handlers[event] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handler(args[0])
		return nil
	})
	l.ws.Call("addEventListener", event, l.handlers[event])
}

func (l *link) arrived(event js.Value) {
	data := event.Get("data")
	if !data.InstanceOf(js.Global().Get("ArrayBuffer")) || data.Get("byteLength").Int() > 1+pieceBytes {
		l.abort(errors.New("it sent a frame that is text, or too large"))
		return
	}
	frame := make([]byte, data.Get("byteLength").Int())
	js.CopyBytesToGo(frame, js.Global().Get("Uint8Array").New(data))
	select {
	case l.frames <- frame:
	default:
		l.abort(errors.New("it sends faster than the game reads"))
	}
}

// abort closes the socket at once, so that no later frame can take the place of one that was dropped.
func (l *link) abort(err error) {
	l.fail(err)
	l.ws.Call("close")
}

func (l *link) fail(err error) {
	select {
	case l.failure <- err:
	default:
	}
}

// send queues a frame without waiting, from any goroutine.
func (l *link) send(frame []byte) error {
	const open = 1
	if l.ws.Get("readyState").Int() != open {
		return ErrOffline
	}
	if l.ws.Get("bufferedAmount").Int() > maxUnsent {
		return fault.New(ErrOffline, "too much is already waiting to be sent")
	}
	data := js.Global().Get("Uint8Array").New(len(frame))
	js.CopyBytesToJS(data, frame)
	return jsawait.Try(func() { l.ws.Call("send", data) })
}

// receive gives all the frames that came before a failure, and then that.
func (l *link) receive(ctx context.Context) ([]byte, error) {
	select {
	case frame := <-l.frames:
		return frame, nil
	case err := <-l.failure:
		if len(l.frames) == 0 {
			return nil, err
		}
		l.fail(err)
		return <-l.frames, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *link) close() {
	for event, handler := range l.handlers {
		l.ws.Call("removeEventListener", event, handler)
		handler.Release()
	}
	l.ws.Call("close")
}
