package patch

import (
	"encoding/binary"
	"math/bits"
)

// differ compares two rows of the same length. A changed row usually differs in its first word.
func differ(a, b []byte) bool {
	if len(a) >= 8 && binary.LittleEndian.Uint64(a) != binary.LittleEndian.Uint64(b) {
		return true
	}
	return mismatch(a, b) < len(a)
}

// mismatch returns the position of the first byte in which a and b differ, or their common length.
func mismatch(a, b []byte) int {
	i := equalBlocks(a, b)
	for ; i+8 <= len(a); i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return i
}
