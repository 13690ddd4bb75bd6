package patch

import "math/bits"

// mismatch returns the offset of the first byte in which a and b differ, or their common length.
func mismatch(a, b []byte) int {
	i := equalBlocks(a, b)
	for ; i+8 <= len(a); i += 8 {
		if x := word(a, i) ^ word(b, i); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return i
}

// commonPrefix returns the number of bytes at the start of a and b that are equal.
func (m *meter) commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	for done := 0; done < n; {
		end := min(done+step, n)
		equal := mismatch(a[done:end], b[done:end])
		m.spend(equal + itemCost)
		if done+equal < end {
			return done + equal
		}
		done = end
	}
	return n
}

// commonSuffix returns the number of bytes at the end of a and b that are equal.
func (m *meter) commonSuffix(a, b []byte) int {
	limit := min(len(a), len(b))
	n := 0
	for n+8 <= limit && word(a, len(a)-n-8) == word(b, len(b)-n-8) {
		n += 8
		m.spend(8)
	}
	for n < limit && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}

// Equal is bytes.Equal with calls of pause, which may be nil. In wasm it is also several times quicker.
func Equal(a, b []byte, pause func()) bool {
	m := meter{pause: pause}
	return len(a) == len(b) && m.commonPrefix(a, b) == len(a)
}
