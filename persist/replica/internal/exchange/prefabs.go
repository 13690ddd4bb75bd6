package exchange

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A PrefabList collects the prefabs that the rows of one message refer to. Rows hold the sender's own
// numbers, and the message ends with the keys of just those, so that no other key is given away.
type PrefabList struct {
	numbers []uint64
	visitor encoded.Remapper
}

// Reset empties the list. It must be called before the first use.
func (l *PrefabList) Reset() {
	l.numbers = l.numbers[:0]
	if l.visitor.To == nil {
		l.visitor = encoded.Remapper{Kind: archive.Prefab, To: l.add}
	}
}

func (l *PrefabList) add(number uint64) uint64 {
	if i, found := slices.BinarySearch(l.numbers, number); !found {
		l.numbers = slices.Insert(l.numbers, i, number)
	}
	return number
}

// Note adds the prefabs of a row.
func (l *PrefabList) Note(t *archive.Type, row []byte) {
	if t.Holds(archive.Prefab) {
		l.visitor.Row(t, row)
	}
}

// AppendTo appends a count, and then each number with its key.
func (l *PrefabList) AppendTo(dst []byte, key func(number uint64) string) []byte {
	dst = wire.AppendInt(dst, len(l.numbers))
	for _, number := range l.numbers {
		dst = binary.AppendUvarint(dst, number)
		dst = wire.AppendText(dst, key(number))
	}
	return dst
}

// PrefabKeys are the keys of a message's prefabs, by the sender's numbers.
type PrefabKeys map[uint64]string

// ReadPrefabKeys reads what [PrefabList.AppendTo] wrote.
func ReadPrefabKeys(r *wire.Reader, limits archive.Limits) PrefabKeys {
	keys := PrefabKeys{}
	for n := r.Count(3); n > 0 && r.Err == nil; n-- {
		number, key := uint64(r.Int(math.MaxInt32)), r.Text()
		if len(key) > limits.Name {
			r.Fail(archive.Exceeded("Name", limits.Name))
		}
		if key == "" || !utf8.ValidString(key) {
			r.Corrupt("%.40q cannot be the key of a prefab", key)
		}
		keys[number] = key
	}
	return keys
}
