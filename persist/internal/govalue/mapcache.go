package govalue

import (
	"bytes"
	"hash/maphash"
)

// largeMap is the number of entries from which sorting costs more than remembering its result.
const largeMap = 32

// A MapCache holds the sorted encodings of the large maps that were met in this round and the last.
type MapCache struct {
	seed          maphash.Seed
	current, last map[mapContents][]byte
}

// mapContents tells maps apart, whatever the order of their entries.
type mapContents struct {
	plan    *Plan
	entries int
	sum     uint64 // of the hashes of the encoded entries, under a seed that nothing outside knows
}

// NextRound forgets the maps that the last round did not meet.
func (c *MapCache) NextRound() {
	if c.current == nil {
		c.seed = maphash.MakeSeed()
		c.current = map[mapContents][]byte{}
		c.last = map[mapContents][]byte{}
	}
	c.current, c.last = c.last, c.current
	clear(c.current)
}

func (c *MapCache) hash(entry []byte) uint64 { return maphash.Bytes(c.seed, entry) }

// copySorted overwrites an unsorted encoding with the sorted one, and reports whether that is known.
func (c *MapCache) copySorted(encoding []byte, contents mapContents) bool {
	sorted := c.last[contents]
	if len(sorted) != len(encoding) {
		return false
	}
	c.current[contents] = sorted
	copy(encoding, sorted)
	return true
}

func (c *MapCache) keep(sorted []byte, contents mapContents) {
	c.current[contents] = bytes.Clone(sorted)
}
