package govalue

import (
	"slices"
	"unsafe"
)

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// View returns the memory of n values of a plain type.
func (p *Plan) View(base unsafe.Pointer, n int) []byte { return bytesAt(base, n*int(p.size)) }

// block is how many values are moved step by step before going on, so that they stay in the cache.
const block = 256

// gather appends the encodings of n values of a flat type.
func (p *Plan) gather(dst []byte, base unsafe.Pointer, n int) []byte {
	if p.Plain() {
		return append(dst, p.View(base, n)...)
	}
	at := len(dst)
	dst = slices.Grow(dst, n*p.Min)[:at+n*p.Min]
	for first := 0; first < n; first += block {
		to := at + first*p.Min
		for i := range p.steps {
			s := &p.steps[i]
			stride(unsafe.Pointer(&dst[to]), uintptr(p.Min), unsafe.Add(base, uintptr(first)*p.size+s.offset), p.size, s.size, min(block, n-first))
			to += s.size
		}
	}
	return dst
}

// Scatter fills the saved parts of n values of a flat type from their encodings.
func (p *Plan) Scatter(base unsafe.Pointer, data []byte, n int) {
	data = data[:n*p.Min]
	if p.Plain() {
		copy(p.View(base, n), data)
		return
	}
	for first := 0; first < n; first += block {
		from := first * p.Min
		for i := range p.steps {
			s := &p.steps[i]
			stride(unsafe.Add(base, uintptr(first)*p.size+s.offset), p.size, unsafe.Pointer(&data[from]), uintptr(p.Min), s.size, min(block, n-first))
			from += s.size
		}
	}
}

// stride copies n runs of size bytes, which hold no pointers and lie the given distances apart.
func stride(dst unsafe.Pointer, dstGap uintptr, src unsafe.Pointer, srcGap uintptr, size, n int) {
	switch {
	case size == 1:
		strideEnds[[1]byte](dst, dstGap, src, srcGap, 0, n)
	case size <= 4:
		strideEnds[[2]byte](dst, dstGap, src, srcGap, size-2, n)
	case size <= 8:
		strideEnds[[4]byte](dst, dstGap, src, srcGap, size-4, n)
	case size <= 16:
		strideEnds[[8]byte](dst, dstGap, src, srcGap, size-8, n)
	default:
		for i := range uintptr(n) {
			copy(bytesAt(unsafe.Add(dst, i*dstGap), size), bytesAt(unsafe.Add(src, i*srcGap), size))
		}
	}
}

// strideEnds copies each run as two words that may overlap: one at its start and one at tail.
func strideEnds[W any](dst unsafe.Pointer, dstGap uintptr, src unsafe.Pointer, srcGap uintptr, tail, n int) {
	for i := range uintptr(n) {
		to, from := unsafe.Add(dst, i*dstGap), unsafe.Add(src, i*srcGap)
		*(*W)(to) = *(*W)(from)
		*(*W)(unsafe.Add(to, tail)) = *(*W)(unsafe.Add(from, tail))
	}
}
