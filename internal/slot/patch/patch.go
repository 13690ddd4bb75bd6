// Package patch turns one archive into another with the same schemas: a [Shadow] writes patches and
// a [Player] applies them. Rows are compared by position, IDs included, so spawns, despawns and moves
// need no journal. A patch applies only to the very state that it was made from, and [Digest] checks
// the result.
//
// A patch of format 2 is applied in four steps, so that its size follows the change:
//
//  1. The values that moved to another row or table are set aside.
//  2. Tables are created, resized and dropped. New rows hold zeros, or nothing if their size varies.
//  3. The values that were set aside are put in their new places.
//  4. Bytes are edited. A row may first be resized and have pieces of itself copied to other
//     offsets, which covers a shift. Then runs of bytes are overwritten.
//
// Format 1 replaces whole rows. Every release reads it, and it is written to logs that must stay
// readable by release 1. The bytes of both formats are in docs/formats.md.
package patch

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// MinSize is the length of the shortest patch.
const MinSize = 3

// These are the bits of the byte that follows a patch's tick.
const (
	wholeBit   = 1 // the patch first drops every table and prefab key
	format2Bit = 2
)

// Tick returns the tick to which a patch leads.
func Tick(patch []byte) uint64 {
	r := wire.Reader{Data: patch}
	return r.Uvarint()
}

// IsWhole reports whether a patch holds a whole world, and so needs none of those before it.
func IsWhole(patch []byte) bool { return kind(patch)&wholeBit != 0 }

func kind(patch []byte) uint64 {
	r := wire.Reader{Data: patch}
	r.Uvarint()
	return r.Uint(1)
}

// wideRow is the size from which rows of a fixed size are edited and hashed one by one. It is part of
// the format.
const wideRow = 128

// byRow reports whether a column is edited and hashed row by row. Any other column, and a table's
// IDs, count as a single string of bytes.
func byRow(c *archive.Column) bool {
	size := c.Schema.Type.Size()
	return size < 0 || size >= wideRow
}

func variable(c *archive.Column) bool { return c.Schema.Type.Size() < 0 }

// idBytes returns IDs as a file holds them. That is their own memory, except on a big-endian machine,
// so a change to the bytes must be followed by storeIDs.
func idBytes(ids []archive.ID) []byte {
	if wire.LittleEndian {
		return wire.WordBytes(ids)
	}
	return wire.AppendWords(nil, ids)
}

func storeIDs(ids []archive.ID, data []byte) {
	if !wire.LittleEndian {
		wire.ReadWords(ids, data)
	}
}
