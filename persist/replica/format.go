package replica

import (
	"encoding/binary"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// A message is laid out as follows. Numbers are varints unless they have a width.
//
//	message: magic, version u8, stream u64, follows, number, tick, [types], entity*, 0, prefabs, hash u64
//	entity:  how far its index is past the one before, counting from -1; then part+
//	part:    tag, and what its action needs
//	tag:     position of the type << 3 | action << 1 | 1 on the entity's last part
//
// A message that follows number 0 has the whole world, and only that has the list of types. Index 0 is
// no entity: it holds the resources and the state of prefabs.
const (
	magic   = "\x89R"
	version = 1

	hashBytes = 8
)

// An action is what a part of a message does.
type action uint64

const (
	actionSet      action = iota // the row follows, after its length if that can vary
	actionEdit                   // a count of edits follows, and each edit after its length
	actionRemove                 // nothing follows
	actionPresence               // the tag holds one of the next two constants in place of a type
)

const (
	presenceArrive = iota // the generation follows, and then all that the entity has
	presenceLeave
)

const (
	// largeRow is the size from which a changed row is sent as edits. A mirror keeps the bytes of such
	// rows, since its own values may be of other types, or changed by the game.
	largeRow = 128
	// maxEdits is how many edits of one row a feed keeps for the peers that are behind.
	maxEdits = 64
)

// A header places a message in its stream.
type header struct {
	stream  uint64 // random; it tells apart the messages of different feeds and peers
	follows uint64 // the number of the message before
	number  uint64
	tick    uint64
}

func (h header) whole() bool { return h.follows == 0 }

func (h header) appendTo(dst []byte) []byte {
	dst = append(dst, magic...)
	dst = append(dst, version)
	dst = wire.AppendUint(dst, h.stream, 8)
	dst = binary.AppendUvarint(dst, h.follows)
	dst = binary.AppendUvarint(dst, h.number)
	return binary.AppendUvarint(dst, h.tick)
}

// seal appends the hash of the message that starts at dst[start].
func seal(dst []byte, start int) []byte {
	return wire.AppendUint(dst, wire.Hash(dst[start:], nil), hashBytes)
}

// openMessage verifies a message, and returns its header and a reader of what follows that.
func openMessage(message []byte) (header, *wire.Reader, error) {
	if len(message) < len(magic)+1+hashBytes {
		return header{}, nil, fault.Corrupt("the message is cut short, at %d bytes", len(message))
	}
	if string(message[:len(magic)]) != magic {
		return header{}, nil, fault.Corrupt("it is not a message from a feed")
	}
	// Every version ends in this hash, so that damage is never taken for a later release.
	end := len(message) - hashBytes
	if wire.Hash(message[:end], nil) != wire.Uint(message[end:]) {
		return header{}, nil, fault.Corrupt("the message is damaged or cut short: its hash is wrong")
	}
	r := &wire.Reader{Data: message[len(magic):end]}
	if v := r.Uint(1); v != version {
		return header{}, nil, fault.New(ErrUpdate, "the message is of version %d, and this game reads version %d; update the game", v, version)
	}
	h := header{stream: r.Uint(8), follows: r.Uvarint(), number: r.Uvarint(), tick: r.Uvarint()}
	if h.number <= h.follows {
		r.Corrupt("message %d cannot follow message %d", h.number, h.follows)
	}
	return h, r, r.Err
}
