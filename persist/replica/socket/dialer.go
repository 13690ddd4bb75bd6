package socket

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// The pause before connecting again doubles between these, until a connection lasts.
const (
	shortestPause = 200 * time.Millisecond
	longestPause  = 5 * time.Second
)

// A dialer is the goroutine of a client that connects, reads frames, and connects again.
type dialer struct {
	address string
	token   func(context.Context) (string, error)
	events  chan<- event
	limit   int // of the bytes of a message
}

// An event is what a dialer tells its client: that a session started or ended, a message, or else a receipt.
type event struct {
	started *session
	ended   error
	message []byte
	number  uint64
	receipt Receipt
}

// A session is one connection.
type session struct {
	link *link
	end  context.CancelCauseFunc
}

func (d *dialer) run(ctx context.Context) {
	pause := shortestPause
	for {
		start := time.Now()
		if !d.tell(ctx, event{ended: d.connect(ctx)}) {
			return
		}
		if time.Since(start) > longestPause {
			pause = shortestPause
		}
		// The clients of a server that restarts should not all come back at once.
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return
		}
		pause = min(2*pause, longestPause)
	}
}

// tell waits until the client has room for an event, and reports whether it took it.
func (d *dialer) tell(ctx context.Context, e event) bool {
	select {
	case d.events <- e:
		return true
	case <-ctx.Done():
		return false
	}
}

// connect runs one session, and returns why it ended.
func (d *dialer) connect(client context.Context) error {
	ctx, end := context.WithCancelCause(client)
	defer end(nil)
	watchdog := time.AfterFunc(silence, func() { end(errors.New("it has been silent for " + silence.String())) })
	defer watchdog.Stop()
	protocols, err := d.protocols(ctx)
	if err != nil {
		return err
	}
	l, err := openLink(ctx, d.address, protocols)
	if err == nil {
		defer l.close()
		d.tell(ctx, event{started: &session{link: l, end: end}})
		err = d.read(ctx, l, watchdog)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if fault.Is(err, ErrRefused, errDropped, archive.ErrLimit) {
		return err
	}
	return fault.New(ErrOffline, "the server cannot be reached: %w", err)
}

func (d *dialer) protocols(ctx context.Context) ([]string, error) {
	if d.token == nil {
		return []string{protocol}, nil
	}
	token, err := d.token(ctx)
	if err != nil {
		return nil, fault.New(ErrOffline, "there is no token to connect with: %w", err)
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
		return nil, fault.New(ErrOffline, "the token has a character that a WebSocket cannot send; encode it with base64.RawURLEncoding")
	}
	return []string{protocol, tokenPrefix + token}, nil
}

// read passes frames on to the client, until one is wrong or the link fails.
func (d *dialer) read(ctx context.Context, l *link, watchdog *time.Timer) error {
	var message []byte
	answered := time.Now()
	for {
		frame, err := l.receive(ctx)
		if err != nil {
			return err
		}
		watchdog.Reset(silence)
		// The heartbeat is answered here, so that a game that is not ticking keeps its connection.
		if time.Since(answered) >= heartbeatEvery/2 {
			answered = time.Now()
			_ = l.send([]byte{frameHeartbeat}) // a link that is full or broken shows that in other ways
		}
		if message, err = d.handle(ctx, frame, message); err != nil {
			return err
		}
	}
}

// handle takes one frame, and returns the part of a message that is still waiting for its end.
func (d *dialer) handle(ctx context.Context, frame, message []byte) ([]byte, error) {
	if len(frame) == 0 {
		return nil, errors.New("it sent an empty frame")
	}
	switch kind, content := frame[0], frame[1:]; kind {
	case framePiece:
		if len(message)+len(content) > d.limit {
			return nil, archive.Exceeded("Bytes", d.limit)
		}
		return append(message, content...), nil
	case frameMessage:
		if message != nil {
			content = append(message, content...)
		}
		d.tell(ctx, event{message: content})
		return nil, nil
	case frameReceipt:
		number, receipt, err := readReceipt(content)
		if err != nil {
			return nil, err
		}
		d.tell(ctx, event{number: number, receipt: receipt})
	case frameDenial:
		return nil, fault.New(ErrRefused, "the server refused the connection: %s", string(content))
	}
	return message, nil // a heartbeat, or a kind that a later release added
}
