//go:build !js

package socket

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// A connection is one client's socket, with a goroutine that reads it and one that writes it. They meet the
// world's goroutine only at channels of fixed sizes, which bounds what a client can cost.
type connection struct {
	ws     *websocket.Conn
	name   string
	config *Config
	ctx    context.Context
	end    context.CancelCauseFunc // the cause is nil unless the client misbehaved

	inbox   chan command
	replies chan []byte
	// There is one buffer for messages. The world's goroutine takes it from idle and puts it into messages,
	// and the writer hands it back.
	idle, messages chan []byte
	unapplied      atomic.Int64 // messages that were sent, and that the client has not yet applied

	allowance float64 // how many commands the client may send now
	counted   time.Time
}

// A command is as it arrived, not yet decoded.
type command struct {
	number       uint64
	wantsReceipt bool
	data         []byte
}

const (
	// commandHeader is the most bytes that a frame has before its command.
	commandHeader = 12
	// maxSkipped is the most of an oversized frame that is read and dropped. Past that the client is.
	maxSkipped = 16 << 20
)

func newConnection(ws *websocket.Conn, name string, config *Config) *connection {
	c := &connection{
		ws:        ws,
		name:      name,
		config:    config,
		inbox:     make(chan command, config.CommandsPerSecond),
		replies:   make(chan []byte, maxReceipts+config.CommandsPerSecond),
		idle:      make(chan []byte, 1),
		messages:  make(chan []byte, 1),
		allowance: float64(config.CommandsPerSecond),
		counted:   time.Now(),
	}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	c.idle <- nil
	ws.SetReadLimit(int64(config.MaxCommandBytes) + maxSkipped)
	return c
}

// run serves the connection until it ends. It returns an error only if the client misbehaved.
func (c *connection) run() error {
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.write()
		c.end(nil)
	}()
	c.end(c.read())
	<-written
	if cause := context.Cause(c.ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// reply queues a receipt, from any goroutine.
func (c *connection) reply(number, tick uint64, result outcome, reason string) {
	select {
	case c.replies <- appendReceipt(nil, number, tick, result, reason):
	default:
		c.end(errors.New("it sends commands faster than it reads the answers"))
	}
}

// read returns nil when the connection ends, or how the client misbehaved.
func (c *connection) read() error {
	for {
		frame, whole, ok := c.readFrame()
		if !ok {
			return nil
		}
		if err := c.handle(frame, whole); err != nil {
			return err
		}
	}
}

// readFrame returns the next frame, or just its start if it is larger than any command may be.
func (c *connection) readFrame() (frame []byte, whole, ok bool) {
	ctx, cancel := context.WithTimeout(c.ctx, silence)
	defer cancel()
	_, r, err := c.ws.Reader(ctx)
	if err != nil {
		return nil, false, false
	}
	frame, err = io.ReadAll(io.LimitReader(r, int64(commandHeader+c.config.MaxCommandBytes+1)))
	if err != nil {
		return nil, false, false
	}
	if len(frame) <= commandHeader+c.config.MaxCommandBytes {
		return frame, true, true
	}
	_, err = io.Copy(io.Discard, r)
	return frame, false, err == nil
}

func (c *connection) handle(frame []byte, whole bool) error {
	r := wire.Reader{Data: frame}
	switch kind := r.Uint(1); kind {
	case frameHeartbeat:
	case frameApplied:
		if c.unapplied.Add(-int64(r.Int(window))) < 0 {
			return errors.New("it claims to have applied messages that were not sent")
		}
	case frameCommand:
		received := command{number: r.Uvarint(), wantsReceipt: r.Bool()}
		received.data = r.Data
		if r.Err == nil {
			c.offer(received, whole)
		}
	default:
		return fmt.Errorf("it sent a frame of the unknown kind %d", kind)
	}
	if r.Err != nil {
		return fmt.Errorf("it sent a damaged frame: %w", r.Err)
	}
	return nil
}

// offer passes a command on to the world's goroutine, if it is within the limits.
func (c *connection) offer(received command, whole bool) {
	refuse := func(format string, args ...any) {
		c.reply(received.number, 0, outcomeRefused, fmt.Sprintf(format, args...))
	}
	if !c.withinRate() {
		refuse("more than %d commands were sent in a second", c.config.CommandsPerSecond)
		return
	}
	if !whole || len(received.data) > c.config.MaxCommandBytes {
		refuse("it is larger than %d bytes", c.config.MaxCommandBytes)
		return
	}
	select {
	case c.inbox <- received:
	default:
		refuse("the server is not taking commands at the moment")
	}
}

// withinRate counts one command against an allowance that refills steadily, up to a second's worth.
func (c *connection) withinRate() bool {
	now, rate := time.Now(), float64(c.config.CommandsPerSecond)
	c.allowance = min(c.allowance+now.Sub(c.counted).Seconds()*rate, rate)
	c.counted = now
	if c.allowance < 1 {
		return false
	}
	c.allowance--
	return true
}

// write returns when the connection ends.
func (c *connection) write() {
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	for {
		var err error
		select {
		case message := <-c.messages:
			err = c.writeMessage(message)
		case frame := <-c.replies:
			err = c.writeReply(frame)
		case <-heartbeat.C:
			err = c.writeFrame([]byte{frameHeartbeat})
		case <-c.ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

// writeReply lets a waiting message go first, so that a receipt does not overtake the command's effect.
func (c *connection) writeReply(frame []byte) error {
	select {
	case message := <-c.messages:
		if err := c.writeMessage(message); err != nil {
			return err
		}
	default:
	}
	return c.writeFrame(frame)
}

func (c *connection) writeMessage(message []byte) error {
	frame := make([]byte, 0, 1+min(len(message), pieceBytes))
	for rest := message; len(rest) > 0; {
		kind, n := byte(frameMessage), len(rest)
		if n > pieceBytes {
			kind = framePiece
			n = pieceBytes
		}
		frame = append(frame[:0], kind)
		frame = append(frame, rest[:n]...)
		if err := c.writeFrame(frame); err != nil {
			return err
		}
		rest = rest[n:]
	}
	if cap(message) > pieceBytes {
		message = nil // the first message is a whole world, and later ones need far less room
	}
	c.idle <- message
	return nil
}

func (c *connection) writeFrame(frame []byte) error {
	ctx, cancel := context.WithTimeout(c.ctx, silence)
	defer cancel()
	return c.ws.Write(ctx, websocket.MessageBinary, frame)
}

// maxReason is the longest explanation that a frame holds, in bytes.
const maxReason = 1000

func appendReceipt(dst []byte, number, tick uint64, result outcome, reason string) []byte {
	dst = append(dst, frameReceipt)
	dst = binary.AppendUvarint(dst, number)
	dst = binary.AppendUvarint(dst, tick)
	dst = append(dst, byte(result))
	return append(dst, shortened(reason)...)
}

func shortened(reason string) string { return reason[:min(len(reason), maxReason)] }
