// Package radix orders a million rows in a few passes, where a comparison sort would take twenty.
//
// It moves words that hold a row's position in the low half and the 32 most telling bits of its key
// in the high half. Rows that tie on those bits are then ordered among themselves.
package radix

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A Sorter orders positions by their keys. Equal keys keep their order.
type Sorter struct {
	Keys       []uint64 // by position; overwritten when there are Texts
	Texts      [][]byte // by position; if not nil, these are the keys
	Descending bool
	Pause      func() // called between passes

	spare []uint64
}

// Sort reorders positions, which must be rising and fit 32 bits.
func (s *Sorter) Sort(positions []uint64) {
	s.spare = make([]uint64, len(positions))
	if s.Texts != nil {
		s.byText(positions, 0)
	} else {
		s.byKey(positions)
	}
	for i := range positions {
		positions[i] &= math.MaxUint32
	}
}

func (s *Sorter) byKey(words []uint64) {
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, w := range words {
		key := s.Keys[uint32(w)]
		low = min(low, key)
		high = max(high, key)
	}
	if low >= high {
		return
	}
	width := bits.Len64(high - low)
	shift := max(width-32, 0)
	for i, w := range words {
		rank := s.Keys[uint32(w)] - low
		if s.Descending {
			rank = high - low - rank
		}
		words[i] = rank>>shift<<32 | w&math.MaxUint32
	}
	s.byHighHalf(words, width-shift)
	for from := 0; shift > 0 && from < len(words); {
		to := from + 1
		for to < len(words) && words[to]>>32 == words[from]>>32 {
			to++
		}
		if to-from > 1 {
			s.byKey(words[from:to])
		}
		from = to
	}
}

func (s *Sorter) byHighHalf(words []uint64, width int) {
	if len(words) < 512 {
		slices.Sort(words)
		return
	}
	const digit = 11
	from, to := words, s.spare[:len(words)]
	for shift := uint(32); shift < uint(32+width); shift += digit {
		var next [1 << digit]uint32
		for _, w := range from {
			next[w>>(shift&63)%(1<<digit)]++
		}
		sum := uint32(0)
		for i, n := range &next {
			next[i] = sum
			sum += n
		}
		for _, w := range from {
			at := &next[w>>(shift&63)%(1<<digit)]
			to[*at] = w
			*at++
		}
		from, to = to, from
		s.Pause()
	}
	copy(words, from)
}

// byText orders texts that agree before depth. A key is their next 7 bytes, then how many remain.
func (s *Sorter) byText(words []uint64, depth int) {
	if depth > 64 {
		slices.SortStableFunc(words, func(a, b uint64) int {
			if s.Descending {
				a, b = b, a
			}
			return bytes.Compare(s.Texts[uint32(a)], s.Texts[uint32(b)])
		})
		return
	}
	for _, w := range words {
		var key [8]byte
		key[7] = byte(copy(key[:], s.Texts[uint32(w)][depth:]))
		s.Keys[uint32(w)] = binary.BigEndian.Uint64(key[:])
	}
	s.byKey(words)
	for from := 0; from < len(words); {
		key, to := s.Keys[uint32(words[from])], from+1
		for to < len(words) && s.Keys[uint32(words[to])] == key {
			to++
		}
		if to-from > 1 && byte(key) == 8 {
			s.byText(words[from:to], depth+7)
		}
		from = to
	}
}
