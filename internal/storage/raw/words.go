//go:build !js

package raw

import "encoding/binary"

// Word reads 8 bytes as a little-endian number. They need no alignment.
func Word(p Pointer) uint64 { return binary.LittleEndian.Uint64(As[[8]byte](p)[:]) }

// equalBlocks returns the length of some prefix that is the same at a and b, close to the longest.
func equalBlocks(a, b Pointer, size uintptr) uintptr {
	const block = 128
	i := uintptr(0)
	for i+block <= size && *As[[block]byte](Add(a, i)) == *As[[block]byte](Add(b, i)) {
		i += block
	}
	return i
}

// Append appends n bytes of memory.
func Append(dst []byte, p Pointer, n int) []byte { return append(dst, Bytes(p, n)...) }
