package patch

import "unsafe"

// word returns the 8 bytes at offset i. Wasm is little-endian and its loads need no alignment, but the
// compiler would load byte by byte. The conversion to an array checks the bounds.
func word(b []byte, i int) uint64 { return *(*uint64)(unsafe.Pointer((*[8]byte)(b[i : i+8]))) }

func setWord(b []byte, i int, w uint64) { *(*uint64)(unsafe.Pointer((*[8]byte)(b[i : i+8]))) = w }

// equalBlocks returns the length of some prefix that a and b share, close to the longest. In wasm
// the runtime compares byte by byte. Wasm loads need no alignment, and the loop stays within both slices.
func equalBlocks(a, b []byte) int {
	p, q := unsafe.Pointer(unsafe.SliceData(a)), unsafe.Pointer(unsafe.SliceData(b))
	i, n := 0, min(len(a), len(b))
	for ; i+128 <= n; i += 128 {
		x, y := (*[16]uint64)(unsafe.Add(p, i)), (*[16]uint64)(unsafe.Add(q, i))
		if (x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3])|(x[4]^y[4])|(x[5]^y[5])|(x[6]^y[6])|(x[7]^y[7])|
			(x[8]^y[8])|(x[9]^y[9])|(x[10]^y[10])|(x[11]^y[11])|(x[12]^y[12])|(x[13]^y[13])|(x[14]^y[14])|(x[15]^y[15]) != 0 {
			break
		}
	}
	return i
}
