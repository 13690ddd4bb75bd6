package socket

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A ClientConfig sets up a [Client]. The zero value is ready for use.
type ClientConfig struct {
	_ struct{} // so that fields can be added

	// Token, if not nil, returns what tells the server who this is. It is called on another goroutine before
	// each attempt to connect, so it can renew a token that has expired.
	Token func(context.Context) (string, error)
	// OnError is told of a refused command that asked for no receipt, and of a message that the mirror could
	// not apply. It runs inside [Client.Receive]. The default prints to standard error.
	OnError func(error)
}

// A Client keeps a mirror connected to a server. Its methods belong to the world's goroutine. None of them
// waits, so all are safe in a JavaScript callback.
type Client struct {
	mirror  *replica.Mirror
	onError func(error)
	stop    context.CancelFunc
	events  chan event

	session  *session // nil while there is no connection
	status   Status
	applied  int    // messages that the server has not yet been told of
	number   uint64 // of the last command
	receipts []expected
}

// An expected is a command whose receipt has not come yet.
type expected struct {
	number uint64
	done   func(Receipt)
}

// A Status is how a client's connection stands, as of the last [Client.Receive].
type Status struct {
	_ struct{} // so that fields can be added

	// Connected means that the mirror follows the server's world, and that commands can be sent.
	Connected bool
	// Err is why the client is not connected. It is nil during the first attempt. After [replica.ErrUpdate]
	// the client stops trying.
	Err error
}

// Dial starts to connect a mirror to the server at a ws:// or wss:// address, and returns at once.
func Dial(mirror *replica.Mirror, address string, config ClientConfig) *Client {
	ctx, stop := context.WithCancel(context.Background())
	c := &Client{mirror: mirror, onError: config.OnError, stop: stop, events: make(chan event, 2*window+maxReceipts)}
	if c.onError == nil {
		c.onError = func(err error) { println(err.Error()) }
	}
	d := &dialer{address: address, token: config.Token, events: c.events, limit: mirror.Limits().Bytes}
	go d.run(ctx)
	return c
}

// Status returns how the connection stands.
func (c *Client) Status() Status { return c.status }

// Receive applies the messages that have arrived, and hands out receipts. Call it before each tick.
func (c *Client) Receive() {
	// A callback may empty the channel, or close the client, which takes the channel away.
	for n := len(c.events); n > 0 && len(c.events) > 0; n-- {
		c.handle(<-c.events)
	}
	if c.session != nil && c.applied >= window/4 {
		frame := wire.AppendInt([]byte{frameApplied}, c.applied)
		if err := c.session.link.send(frame); err != nil {
			c.session.end(err)
		}
		c.applied = 0
	}
}

// Close ends the connection for good. The mirror stays as it is.
func (c *Client) Close() { c.finish(fault.New(ErrOffline, "the client is closed")) }

// Send sends a command to the server, once. If done is not nil, a later [Client.Receive] calls it with what
// became of the command. If Send returns an error, such as [ErrOffline], nothing was sent and done is not called.
func Send[T any](c *Client, command *ecs.Command[T], v T, done func(Receipt)) error {
	if !c.status.Connected {
		return fmt.Errorf("socket: send: %w", ErrOffline)
	}
	c.number++
	frame := binary.AppendUvarint([]byte{frameCommand}, c.number)
	frame = wire.AppendBool(frame, done != nil)
	frame, err := exchange.AppendCommand(frame, c.mirror.World(), command, &v)
	if err == nil {
		err = c.session.link.send(frame)
	}
	if err != nil {
		return fmt.Errorf("socket: send: %w", err)
	}
	if done != nil {
		c.receipts = append(c.receipts, expected{c.number, done})
	}
	return nil
}

func (c *Client) handle(e event) {
	switch {
	case e.started != nil:
		c.session = e.started
		c.applied = 0
	case e.ended != nil:
		// Once the client itself has dropped a session, its own reason is the one to show.
		if c.session != nil || !errors.Is(e.ended, errDropped) {
			c.disconnected(e.ended)
		}
	case c.session == nil: // the rest of a session that the client dropped
	case e.message != nil:
		c.apply(e.message)
	default:
		c.deliver(e.number, e.receipt)
	}
}

// errDropped ends a session whose message could not be applied. The next session starts with the whole world.
var errDropped = errors.New("the client dropped the connection")

func (c *Client) apply(message []byte) {
	err := c.mirror.Apply(message)
	switch {
	case err == nil:
		c.applied++
		c.status = Status{Connected: true}
		return
	case errors.Is(err, replica.ErrUpdate):
		c.finish(err)
	default:
		c.session.end(errDropped)
		c.disconnected(err)
	}
	c.onError(err)
}

func (c *Client) deliver(number uint64, receipt Receipt) {
	for i, e := range c.receipts {
		if e.number == number {
			c.receipts = append(c.receipts[:i], c.receipts[i+1:]...)
			e.done(receipt)
			return
		}
	}
	if receipt.Err != nil {
		c.onError(fmt.Errorf("socket: %w", receipt.Err))
	}
}

func (c *Client) finish(cause error) {
	if c.events != nil {
		c.stop()
		c.events = nil
		c.disconnected(cause)
	}
}

func (c *Client) disconnected(cause error) {
	c.session = nil
	c.status = Status{Err: cause}
	lost := c.receipts
	c.receipts = nil
	for _, e := range lost {
		e.done(Receipt{Err: fault.New(ErrOffline, "the connection ended before the server answered, so the command may or may not have been carried out")})
	}
}
