package patch

import (
	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// The digest is a sum with a term for each word of 8 bytes, keyed by the word's table, column and
// position. A change therefore costs the words that changed, however large their row is. A word of
// zeros adds nothing, so padding is free, and lengths have terms of their own. The digest finds
// faults; it is no defence against forgery.

// keyStep is the difference between the keys of neighbouring words. It is even, so keys stay odd.
const keyStep = 0x9e3779b97f4a7c16

// term hashes a word under an odd key. Each step can be undone, so a change to one word always shows.
func term(w, key uint64) uint64 {
	w ^= w >> 29
	w *= key
	w ^= w >> 32
	w *= 0xd6e8feb86659fd93
	return w ^ w>>32
}

// derive returns the key of part n of the thing that has the given key.
func derive(key, n uint64) uint64 {
	const odd = 0xbf58476d1ce4e5b9
	return term(term(n+1, odd)+key, odd) | 1
}

// wordKey returns the key of the word at an offset in a string of bytes.
func wordKey(key uint64, offset int) uint64 { return key + uint64(offset/8)*keyStep }

// lengthTerm hashes a length as if it were the word before the first.
func lengthTerm(length int, key uint64) uint64 { return term(uint64(length), key-keyStep) }

// These are the keys from which all others are derived.
const (
	tickKey    = 1
	prefabsKey = 3
	tablesKey  = 5
)

func tableKey(t *archive.Table) uint64 {
	key := derive(tablesKey, uint64(t.Role))
	for i := range t.Columns {
		key = derive(key, xxhash.Sum64String(t.Columns[i].Schema.Name))
	}
	return key
}

// columnKey returns the key of a column of a table, or of its [IDs].
func columnKey(table uint64, column int) uint64 { return derive(table, uint64(column+1)) }

// Digest returns the digest of an archive's tick, prefab keys and tables. It is the same on every
// platform. It calls pause, which may be nil, between steps of its work.
func Digest(a *archive.Archive, pause func()) uint64 {
	m := meter{pause: pause}
	sum := hashTick(a.Tick) + hashPrefabs(a.Prefabs, 0)
	for _, t := range a.Tables {
		sum += m.hashTable(t)
	}
	return sum
}

func hashTick(tick uint64) uint64 { return term(tick, derive(tickKey, 0)) }

// hashPrefabs returns the terms of keys[from:].
func hashPrefabs(keys []string, from int) (sum uint64) {
	for i := from; i < len(keys); i++ {
		sum += term(xxhash.Sum64String(keys[i]), derive(prefabsKey, uint64(i)))
	}
	return sum
}

func (m *meter) hashTable(t *archive.Table) uint64 {
	key := tableKey(t)
	sum := lengthTerm(len(t.IDs), key)
	sum += m.hashFrom(idBytes(t.IDs), 0, columnKey(key, IDs))
	for i := range t.Columns {
		if c := &t.Columns[i]; byRow(c) {
			sum += m.hashRows(c, 0, len(t.IDs), columnKey(key, i))
		} else {
			sum += m.hashFrom(c.Data, 0, columnKey(key, i))
		}
	}
	return sum
}

// hashRows returns the terms of some rows of a column that is hashed by row.
func (m *meter) hashRows(c *archive.Column, from, to int, key uint64) (sum uint64) {
	for row := from; row < to; row++ {
		sum += m.hashRow(c.Row(row), variable(c), derive(key, uint64(row)))
	}
	return sum
}

func (m *meter) hashRow(row []byte, withLength bool, key uint64) uint64 {
	sum := m.hashFrom(row, 0, key)
	if withLength {
		sum += lengthTerm(len(row), key)
	}
	return sum
}

// hashFrom returns the terms of a string of bytes from an offset on, which is a multiple of 8.
func (m *meter) hashFrom(data []byte, from int, key uint64) (sum uint64) {
	for from < len(data) {
		to := min(from+step, len(data))
		sum += hashWords(data[from:to], wordKey(key, from))
		m.spend(to - from + itemCost)
		from = to
	}
	return sum
}

func hashWords(data []byte, key uint64) (sum uint64) {
	// Four words to a round, because a jump back costs more than the hashing in wasm.
	for len(data) >= 32 {
		words := data[:32]
		second := key + keyStep
		third := second + keyStep
		fourth := third + keyStep
		sum += term(word(words, 0), key) + term(word(words, 8), second)
		sum += term(word(words, 16), third) + term(word(words, 24), fourth)
		key = fourth + keyStep
		data = data[32:]
	}
	for len(data) >= 8 {
		sum += term(word(data, 0), key)
		key += keyStep
		data = data[8:]
	}
	return sum + term(partialWord(data), key)
}

// partialWord returns fewer than 8 bytes as a word that is padded with zeros.
func partialWord(data []byte) (w uint64) {
	for i, b := range data {
		w |= uint64(b) << (8 * i)
	}
	return w
}
