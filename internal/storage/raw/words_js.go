package raw

// Word reads 8 bytes as a little-endian number. Wasm is little-endian, and its loads need no alignment.
func Word(p Pointer) uint64 { return *As[uint64](p) }

// equalBlocks returns the length of some prefix that is the same at a and b, close to the longest. The loop is unrolled,
// because in wasm a jump costs as much as comparing several words.
func equalBlocks(a, b Pointer, size uintptr) uintptr {
	const block = 128
	i := uintptr(0)
	for ; i+block <= size; i += block {
		x, y := As[[16]uint64](Add(a, i)), As[[16]uint64](Add(b, i))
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

// Append appends n bytes of memory. In wasm every copy of a slice leaves the compiled code, which takes longer than
// moving a few words does.
func Append(dst []byte, p Pointer, n int) []byte {
	const short = 32
	at := len(dst)
	if n > short || n == 0 || at+n > cap(dst) {
		return append(dst, Bytes(p, n)...)
	}
	dst = dst[:at+n]
	to, size := Of(&dst[at]), uintptr(n)
	switch {
	case n >= 8:
		for i := uintptr(0); i < size-8; i += 8 {
			*As[uint64](Add(to, i)) = Word(Add(p, i))
		}
		*As[uint64](Add(to, size-8)) = Word(Add(p, size-8))
	case n >= 4:
		*As[uint32](to) = *As[uint32](p)
		*As[uint32](Add(to, size-4)) = *As[uint32](Add(p, size-4))
	default:
		*As[byte](to) = *As[byte](p)
		*As[byte](Add(to, size/2)) = *As[byte](Add(p, size/2))
		*As[byte](Add(to, size-1)) = *As[byte](Add(p, size-1))
	}
	return dst
}
