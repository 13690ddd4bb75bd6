package raw

import "math/bits"

// Mismatch returns the offset of the first byte in which two pieces of memory differ, or their size.
func Mismatch(a, b Pointer, size uintptr) uintptr {
	i := equalBlocks(a, b, size)
	for ; i+8 <= size; i += 8 {
		if difference := Word(Add(a, i)) ^ Word(Add(b, i)); difference != 0 {
			return i + uintptr(bits.TrailingZeros64(difference)/8)
		}
	}
	for i < size && *As[byte](Add(a, i)) == *As[byte](Add(b, i)) {
		i++
	}
	return i
}

// Equal reports whether two pieces of memory hold the same bytes.
func Equal(a, b Pointer, size uintptr) bool { return Mismatch(a, b, size) == size }

// EqualBytes is bytes.Equal, which in wasm goes byte by byte.
func EqualBytes(a, b []byte) bool {
	return len(a) == len(b) && (len(a) == 0 || Equal(Of(&a[0]), Of(&b[0]), uintptr(len(a))))
}
