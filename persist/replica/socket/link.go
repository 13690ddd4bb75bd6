//go:build !js

package socket

import (
	"context"

	"github.com/coder/websocket"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A link is a client's WebSocket.
type link struct {
	ws     *websocket.Conn
	outbox chan []byte
}

// openLink connects. The link stops sending when ctx ends.
func openLink(ctx context.Context, address string, protocols []string) (*link, error) {
	ws, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{Subprotocols: protocols})
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(1 + pieceBytes)
	l := &link{ws: ws, outbox: make(chan []byte, maxReceipts)}
	go l.write(ctx)
	return l, nil
}

func (l *link) write(ctx context.Context) {
	for {
		select {
		case frame := <-l.outbox:
			if l.ws.Write(ctx, websocket.MessageBinary, frame) != nil {
				return // the socket is now closed, so receive fails too
			}
		case <-ctx.Done():
			return
		}
	}
}

// send queues a frame without waiting, from any goroutine.
func (l *link) send(frame []byte) error {
	select {
	case l.outbox <- frame:
		return nil
	default:
		return fault.New(ErrOffline, "too much is already waiting to be sent")
	}
}

func (l *link) receive(ctx context.Context) ([]byte, error) {
	_, frame, err := l.ws.Read(ctx)
	return frame, err
}

func (l *link) close() { _ = l.ws.CloseNow() } // it fails only if the socket is closed already
