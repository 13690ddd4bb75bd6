package raw

// Word reads 8 bytes as a little-endian number. Wasm is little-endian, and its loads need no alignment.
func Word(p Pointer) uint64 { return *As[uint64](p) }

// equalBlocks returns the length of some prefix that is the same at a and b, close to the longest. The loop is unrolled,
// because in wasm a jump costs as much as comparing several words.
func equalBlocks(a, b Pointer, size uintptr) uintptr {
	const block = 128
	i := uintptr(0)
	for ; i+block <= size; i += block {
		x, y := As[[16]uint64](a.Add(i)), As[[16]uint64](b.Add(i))
		first := (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3]) | (x[4] ^ y[4]) | (x[5] ^ y[5]) | (x[6] ^ y[6]) | (x[7] ^ y[7])
		second := (x[8] ^ y[8]) | (x[9] ^ y[9]) | (x[10] ^ y[10]) | (x[11] ^ y[11]) | (x[12] ^ y[12]) | (x[13] ^ y[13]) | (x[14] ^ y[14]) | (x[15] ^ y[15])
		if first|second != 0 {
			if first == 0 {
				i += block / 2
			}
			break
		}
	}
	return i
}
