package jsontext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Floats are most of the time that a JSON save takes. From 1e-6 to 1e15, where a game's numbers are, the
// shortest digits follow from one exact 128-bit product, in about a third of strconv's time.

var powersOf5 = func() (p [23]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 5 * p[i-1]
	}
	return p
}()

// appendPlain is strconv.AppendFloat(b, f, 'f', -1, 64), for a size of f from 1e-6 up to 1e15.
func appendPlain(b []byte, f float64) []byte {
	raw := math.Float64bits(f)
	mantissa := raw & (1<<52 - 1)
	exponent := 1075 - int(raw>>52&0x7ff) // f is (2^52 + mantissa) / 2^exponent
	if whole := int64(f); float64(whole) == f {
		return strconv.AppendInt(b, whole, 10)
	} else if mantissa == 0 { // its two neighbours are at different distances
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	}
	// At this many places, neighbouring floats are between 1 and 10 units apart. So the decimals that
	// read back as f include the nearest unit, and at most one multiple of ten, which is the shortest.
	places := exponent*315653>>20 + 1
	gap := powersOf5[places]
	shift := uint(exponent-places) & 63
	high, low := bits.Mul64(1<<52|mantissa, gap)
	units := high<<(64-shift) | low>>shift
	rest := low & (1<<shift - 1)
	last := units % 10
	switch below := last<<shift + rest; {
	case 2*below < gap:
		units -= last
	case 2*(10<<shift-below) < gap:
		units += 10 - last
	case 2*rest+units&1 > 1<<shift:
		units++
	}

	var digits [24]byte
	binary.LittleEndian.PutUint64(digits[0:], zeros|units/1e16%10<<56|units/1e17<<48)
	binary.LittleEndian.PutUint64(digits[8:], eightDigits(units/1e8%1e8))
	binary.LittleEndian.PutUint64(digits[16:], eightDigits(units%1e8))
	point := len(digits) - places
	from, to := min(6, point-1), len(digits)
	for from < point-1 && digits[from] == '0' {
		from++
	}
	for digits[to-1] == '0' {
		to--
	}
	if f < 0 {
		b = append(b, '-')
	}
	return append(append(append(b, digits[from:point]...), '.'), digits[point:to]...)
}

const zeros = 0x3030303030303030

// eightDigits returns the text of n, first digit lowest. It halves the lanes of one word three times.
func eightDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	upper := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := upper | (fours-100*upper)<<16
	upper = twos * 103 >> 10 & 0x000f000f000f000f
	return zeros | upper | (twos-10*upper)<<8
}
