package govalue

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// View returns the memory of n values of a plain type.
func (p *Plan) View(base raw.Pointer, n int) []byte { return raw.Bytes(base, n*int(p.size)) }

// block is how many values are moved step by step before going on, so that they stay in the cache.
const block = 256

// gather appends the encodings of n values of a flat type.
func (p *Plan) gather(dst []byte, base raw.Pointer, n int) []byte {
	if p.Plain() {
		return append(dst, p.View(base, n)...)
	}
	at := len(dst)
	dst = slices.Grow(dst, n*p.Min)[:at+n*p.Min]
	for first := 0; first < n; first += block {
		to := at + first*p.Min
		for i := range p.steps {
			s := &p.steps[i]
			raw.Stride(raw.Of(&dst[to]), uintptr(p.Min), raw.Add(base, uintptr(first)*p.size+s.offset), p.size, s.size, min(block, n-first))
			to += s.size
		}
	}
	return dst
}

// Scatter fills the saved parts of n values of a flat type from their encodings.
func (p *Plan) Scatter(base raw.Pointer, data []byte, n int) {
	data = data[:n*p.Min]
	if p.Plain() {
		copy(p.View(base, n), data)
		return
	}
	for first := 0; first < n; first += block {
		from := first * p.Min
		for i := range p.steps {
			s := &p.steps[i]
			raw.Stride(raw.Add(base, uintptr(first)*p.size+s.offset), p.size, raw.Of(&data[from]), uintptr(p.Min), s.size, min(block, n-first))
			from += s.size
		}
	}
}
