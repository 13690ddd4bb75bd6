package raw

// Stride copies n runs of size bytes, which hold no pointers and lie the given distances apart.
func Stride(dst Pointer, dstGap uintptr, src Pointer, srcGap uintptr, size, n int) {
	switch {
	case size == 1:
		strideEnds[byte](dst, dstGap, src, srcGap, 0, n)
	case size <= 4:
		strideEnds[bytes2](dst, dstGap, src, srcGap, size-2, n)
	case size <= 8:
		strideEnds[bytes4](dst, dstGap, src, srcGap, size-4, n)
	case size <= 16:
		strideEnds[bytes8](dst, dstGap, src, srcGap, size-8, n)
	default:
		for i := range uintptr(n) {
			copy(Bytes(Add(dst, i*dstGap), size), Bytes(Add(src, i*srcGap), size))
		}
	}
}

// strideEnds copies each run as two words that may overlap: one at its start and one at tail.
func strideEnds[W any](dst Pointer, dstGap uintptr, src Pointer, srcGap uintptr, tail, n int) {
	for i := range uintptr(n) {
		to, from := Add(dst, i*dstGap), Add(src, i*srcGap)
		*As[W](to) = *As[W](from)
		*As[W](Add(to, uintptr(tail))) = *As[W](Add(from, uintptr(tail)))
	}
}
