// Package replica keeps copies of a server's world in its players' worlds. It does no I/O: package socket,
// below it, carries the messages over WebSockets, and any other ordered and reliable transport can.
//
//   - On the server: [NewFeed] with what to [Share], a [Peer] from [Feed.Join] for each player, and
//     [Peer.Next] after each tick.
//   - On a client: [NewMirror], and [Mirror.Apply] for each message.
//
// Nothing is marked, and there is no schema to write: the feed compares the world with what it saw last,
// and types are matched by name and shape as in a load. The messages are described in docs/replication.md.
package replica

import (
	"errors"

	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// The errors of [Mirror.Apply], for errors.Is. A message may also give archive.ErrCorrupt or
// archive.ErrLimit. After any of them the world is as it was.
var (
	// ErrUpdate means that the two sides are of releases whose types or messages do not fit together.
	// Trying again does not help.
	ErrUpdate = exchange.ErrUpdate
	// ErrOutOfStep means that a message does not follow from what the mirror holds. A new [Peer] mends
	// that, since its first message has the whole world.
	ErrOutOfStep = errors.New("the message does not follow from what the mirror holds")
)
