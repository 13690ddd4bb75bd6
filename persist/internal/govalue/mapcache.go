package govalue

import (
	"bytes"
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// largeMap is the number of entries from which sorting costs more than remembering its result.
const largeMap = 32

// A MapCache holds the sorted encodings of the large maps that were met lately. The zero value is ready for use.
type MapCache struct {
	current, last map[mapContents][]byte
	added         int // the bytes of those in current that are not from last
}

// mapSeed keeps anything outside the process from choosing two maps with one hash.
var mapSeed = rand.Uint64()

// mapContents tells maps apart, whatever the order of their entries.
type mapContents struct {
	plan    *Plan
	entries int
	encoded bool   // the entries were hashed as encoded, and not as they are in memory
	sum     uint64 // of the hashes of the entries
}

// Forget drops the maps that were not met since it last did so, if more than some bytes have been added meanwhile. After
// reading a whole world, the caller allows none.
func (c *MapCache) Forget(allowed int) {
	if allowed > 0 && c.added <= allowed {
		return
	}
	c.current, c.last = c.last, c.current
	clear(c.current)
	c.added = 0
}

// find returns the sorted encoding of a map, or nil if that is not known.
func (c *MapCache) find(contents mapContents) []byte {
	if sorted := c.last[contents]; sorted != nil {
		c.put(contents, sorted)
	}
	return c.current[contents]
}

func (c *MapCache) keep(sorted []byte, contents mapContents) {
	c.put(contents, bytes.Clone(sorted))
	c.added += len(sorted)
}

func (c *MapCache) put(contents mapContents, sorted []byte) {
	if c.current == nil {
		c.current = map[mapContents][]byte{}
	}
	c.current[contents] = sorted
}

// mix adds a word to a hash. Each step can be undone, so two values that differ in one word never collide.
func mix(h, word uint64) uint64 {
	h = (h ^ word) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>32) * 0x94d049bb133111eb
	return h ^ h>>29
}

// finish makes the hash of an entry fit to be summed. One mix does too little with the high bits of the last word, such
// as a sign, so that changes to two entries could cancel.
func finish(h uint64) uint64 { return mix(h, mapSeed) }

// hash adds the saved parts of a shallow value to a hash.
func (p *Plan) hash(h uint64, v raw.Pointer) uint64 {
	for i := range p.steps {
		s := &p.steps[i]
		if s.op == opString {
			h = hashText(h, *raw.As[string](raw.Add(v, s.offset)))
		} else {
			h = hashMemory(h, raw.Add(v, s.offset), uintptr(s.size))
		}
	}
	return h
}

func hashText(h uint64, text string) uint64 {
	return hashMemory(mix(h, uint64(len(text))), raw.TextData(text), uintptr(len(text)))
}

// hashMemory is for short pieces, on which a call of a library's hash costs more than the hashing.
func hashMemory(h uint64, p raw.Pointer, size uintptr) uint64 {
	if size < 8 {
		var word uint64
		for i := range size {
			word = word<<8 | uint64(*raw.As[byte](raw.Add(p, i)))
		}
		return mix(h, word)
	}
	for i := uintptr(0); i < size-8; i += 8 {
		h = mix(h, raw.Word(raw.Add(p, i)))
	}
	return mix(h, raw.Word(raw.Add(p, size-8)))
}
