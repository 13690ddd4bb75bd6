// Package socket carries a [replica.Feed] to its mirrors over WebSockets, and the players' commands back.
//
//   - On the server: [NewServer] returns an http.Handler. [Accept] names the commands that clients may
//     send, and the game's loop calls [Server.Receive] before each tick and [Server.Send] after it.
//   - On a client, natively or in a browser: [Dial] connects, and connects again whenever it must. The
//     game's loop calls [Client.Receive] before each tick, and [Send] sends a command.
//
// The frames are described in docs/replication.md.
package socket

import (
	"errors"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/replica"
)

// The errors of a [Receipt] and of a [Status], for errors.Is. They may also be [replica.ErrUpdate].
var (
	// ErrRefused means that the server did not take a command, or a connection.
	ErrRefused = errors.New("the server refused")
	// ErrOffline means that there is no connection. A command that was already on its way may or may
	// not have been carried out.
	ErrOffline = errors.New("the server cannot be reached")
	// ErrUndone means that the server went back to an earlier world before the command was durable.
	ErrUndone = errors.New("the server went back before the command was saved")
)

// A browser cannot set the headers of a WebSocket, so the token travels as a second subprotocol.
// Unlike a query string, that does not end up in the logs of proxies.
const (
	protocol    = "cairn.replica.1"
	tokenPrefix = "bearer."
)

// Each frame is one binary WebSocket message, whose first byte is its kind.
const (
	frameHeartbeat = 'H' // both ways; it has no content
	framePiece     = 'P' // to the client: a part of a feed's message, of which more follows
	frameMessage   = 'M' // to the client: a feed's message, or its last part
	frameReceipt   = 'R' // to the client: a command's number, its tick, an outcome and a reason
	frameDenial    = 'D' // to the client: why the connection ends
	frameApplied   = 'A' // to the server: how many more messages the client has applied
	frameCommand   = 'C' // to the server: a number, whether a receipt is wanted, and the command
)

const (
	// window is how many messages the server sends beyond those that the client has applied. It bounds
	// what waits in a client that has stopped ticking, such as a hidden tab.
	window = 32
	// pieceBytes is the most of a message that one frame holds. Large messages go in pieces, so that
	// both sides can tell a slow connection from a dead one.
	pieceBytes = 64 << 10
	// maxReceipts is how many commands of one connection may wait for their receipts.
	maxReceipts = 1024

	heartbeatEvery = 5 * time.Second
	// silence is how long either side waits for a frame before it takes the other for dead.
	silence = 30 * time.Second
)

// An outcome is what became of a command.
type outcome uint8

const (
	outcomeHandled outcome = iota // its tick ran, on a server that saves nothing
	outcomeDurable
	outcomeRefused
	outcomeUndone
	outcomeMismatch // the two sides are of releases whose types do not fit
)

// A Receipt says what became of a command.
type Receipt struct {
	_ struct{} // so that fields can be added

	Tick    uint64 // the server's tick that handled the command
	Durable bool   // that tick is saved; this is false only with an error, or on a server without a slot
	Err     error
}

// readReceipt reads the content of a receipt's frame.
func readReceipt(content []byte) (number uint64, receipt Receipt, err error) {
	r := wire.Reader{Data: content}
	number = r.Uvarint()
	receipt.Tick = r.Uvarint()
	switch outcome(r.Uint(1)) {
	case outcomeHandled:
	case outcomeDurable:
		receipt.Durable = true
	case outcomeUndone:
		receipt.Err = ErrUndone
	case outcomeMismatch:
		receipt.Err = fault.New(replica.ErrUpdate, "the server cannot read the command: %s", string(r.Data))
	default:
		receipt.Err = fault.New(ErrRefused, "the server refused the command: %s", string(r.Data))
	}
	return number, receipt, r.Err
}
