package jsontext

import (
	"encoding/binary"
	"math"
)

// A plainNumber is one that is written with no exponent, as a game's numbers nearly always are. It is
// read here in one pass, which also finds its end. The tests compare the result with strconv's.
type plainNumber struct {
	length   int    // of its text; 0 if the text is no such number
	digits   uint64 // without the point
	places   int    // how many digits follow the point
	negative bool
	tooLong  bool // it has over 19 digits, so digits may have overflowed
}

// scanPlain reads the number that text starts with. A comma, a brace or a line feed must follow it.
func scanPlain(text []byte) (n plainNumber) {
	i := 0
	if len(text) > 0 && text[0] == '-' {
		n.negative = true
		i++
	}
	start, point := i, -1
	var digits uint64
	for ; i < len(text); i++ {
		if digit := text[i] - '0'; digit < 10 {
			n.tooLong = n.tooLong || digits >= 1e18
			digits = 10*digits + uint64(digit)
		} else if text[i] == '.' && point < 0 && i > start {
			point = i
			// A float has about 16 digits after its point, so those are taken eight at a time.
			for i+9 <= len(text) && digits < 1e11 && allDigits(binary.LittleEndian.Uint64(text[i+1:])) {
				digits = 1e8*digits + valueOfDigits(binary.LittleEndian.Uint64(text[i+1:]))
				i += 8
			}
		} else {
			break
		}
	}
	ended := i < len(text) && (text[i] == ',' || text[i] == '}' || text[i] == '\n')
	if !ended || i == start || point == i-1 {
		return plainNumber{}
	}
	if point >= 0 {
		n.places = i - point - 1
	}
	n.length = i
	n.digits = digits
	return n
}

// allDigits reports whether each byte of a word is a digit: its high half is 3, and still is with 6 added.
func allDigits(word uint64) bool {
	const highHalves = 0xf0f0f0f0f0f0f0f0
	return word&highHalves == zeros && (word+0x0606060606060606)&highHalves == zeros
}

// valueOfDigits undoes [eightDigits]. It joins neighbouring lanes of one word three times.
func valueOfDigits(word uint64) uint64 {
	ones := word - zeros
	twos := (10*ones + ones>>8) & 0x00ff00ff00ff00ff
	fours := (100*twos + twos>>16) & 0x0000ffff0000ffff
	return (10000*fours + fours>>32) & 0xffffffff
}

// bits returns the number as a gap holds it, or false if that takes more care.
func (n *plainNumber) bits(g *gap) (uint64, bool) {
	switch {
	case n.length == 0 || n.tooLong:
		return 0, false
	case g.float && g.width == 8:
		return n.float64Bits()
	case g.float || n.places > 0:
		return 0, false
	}
	most := uint64(math.MaxUint64) >> (64 - 8*g.width)
	if g.signed {
		most >>= 1
	}
	if n.negative {
		return -n.digits, g.signed && n.digits <= most
	}
	return n.digits, n.digits <= most
}

// powersOf10 are those that a float64 holds exactly.
var powersOf10 = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// float64Bits returns the float64 that is nearest to the number.
func (n *plainNumber) float64Bits() (uint64, bool) {
	if n.places >= len(powersOf10) {
		return 0, false
	}
	var sign uint64
	if n.negative {
		sign = 1 << 63
	}
	bits := math.Float64bits(float64(n.digits) / powersOf10[n.places])
	if n.digits < 1<<53 {
		return sign | bits, true // Both operands were exact, so the quotient was rounded only once.
	}

	// The quotient may be a unit or two off. It is mantissa / 2^exponent, and the number is
	// digits / (5^places * 2^places). Times 5^places * 2^exponent, both are integers, and one unit of the
	// mantissa is 5^places. Their difference is small, so its low 64 bits are all of it.
	const implicitBit = 1 << 52
	mantissa := bits&(implicitBit-1) | implicitBit
	exponent := 1075 - int(bits>>52)
	nearPowerOf2 := mantissa < implicitBit+4 || mantissa >= 2*implicitBit-4 // where the unit changes
	if exponent < n.places || nearPowerOf2 {
		return 0, false
	}
	unit := int64(powersOf5[n.places])
	excess := int64(n.digits<<(exponent-n.places) - mantissa*uint64(unit))
	// The unit is odd, so there are no ties.
	for ; 2*excess > unit; excess -= unit {
		bits++
	}
	for ; 2*excess < -unit; excess += unit {
		bits--
	}
	return sign | bits, true
}
