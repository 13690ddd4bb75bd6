//go:build !js

package patch

import "encoding/binary"

// word returns the 8 bytes at offset i.
func word(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8]) }

func setWord(b []byte, i int, w uint64) { binary.LittleEndian.PutUint64(b[i:i+8], w) }

// equalBlocks returns the length of some prefix that a and b share, close to the longest. The slices
// have the same length.
func equalBlocks(a, b []byte) int {
	const block = 256
	i := 0
	for i+block <= len(a) && string(a[i:i+block]) == string(b[i:i+block]) {
		i += block
	}
	return i
}
