package token

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// LooksNumeric reports whether text starts as a number does, with a minus sign or a digit.
func LooksNumeric(text string) bool { return text != "" && (text[0] == '-' || isDigit(text[0])) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var (
	errSyntax   = errors.New("is not a number")
	errFraction = errors.New("is not a whole number")
	errRange    = errors.New("does not fit")
)

// A decimal is the text of a number, taken apart. Every text format's numbers end up here.
type decimal struct {
	negative        bool
	whole, fraction []byte // digits
	exponent        int
}

// maxExponent is far beyond any float, and keeps sums of exponents from overflowing.
const maxExponent = 1 << 27

func parseDecimal(text []byte) (d decimal, ok bool) {
	d.negative, text = cutSign(text)
	d.whole, text = cutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		d.fraction, text = cutDigits(text[1:])
	}
	if len(text) > 0 && (text[0] == 'e' || text[0] == 'E') {
		var negative bool
		var power []byte
		negative, text = cutSign(text[1:])
		power, text = cutDigits(text)
		if len(power) == 0 {
			return d, false
		}
		for _, c := range power {
			d.exponent = min(10*d.exponent+int(c-'0'), maxExponent)
		}
		if negative {
			d.exponent = -d.exponent
		}
	}
	return d, len(text) == 0 && len(d.whole)+len(d.fraction) > 0
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// integer returns the number without its sign, if it is whole and fits.
func (d *decimal) integer() (size uint64, err error) {
	places := len(d.whole) + d.exponent // digits that are still to come before the point
	for _, run := range [...][]byte{d.whole, d.fraction} {
		for _, c := range run {
			switch {
			case places > 0:
				size, err = appendDigit(size, c-'0')
			case c != '0':
				err = errFraction
			}
			if err != nil {
				return 0, err
			}
			places--
		}
	}
	for ; places > 0 && size != 0; places-- {
		if size, err = appendDigit(size, 0); err != nil {
			return 0, err
		}
	}
	return size, nil
}

func appendDigit(n uint64, digit byte) (uint64, error) {
	high, low := bits.Mul64(n, 10)
	low, carry := bits.Add64(low, uint64(digit), 0)
	if high|carry != 0 {
		return 0, errRange
	}
	return low, nil
}

// The NaNs that text formats write without their bits: those of math.NaN.
const (
	NaN32 = 0x7fc00000
	NaN64 = 0x7ff8000000000001
)

// ParseFloat is [Numeral.Float] for text that may also be one of the words for an infinity or a NaN.
func ParseFloat(text string, width int) (uint64, error) {
	sign := uint64(1) << 63
	infinity := math.Float64bits(math.Inf(1))
	nan := uint64(NaN64)
	if width == 4 {
		sign = 1 << 31
		infinity = 0x7f800000
		nan = NaN32
	}
	switch text {
	case "Infinity", "+Infinity", "Inf", "+Inf":
		return infinity, nil
	case "-Infinity", "-Inf":
		return sign | infinity, nil
	case "NaN":
		return nan, nil
	}
	if digits, ok := strings.CutPrefix(text, "NaN:"); ok {
		bits, err := strconv.ParseUint(digits, 16, 8*width)
		if err == nil && bits&^sign > infinity {
			return bits, nil
		}
	}
	return DecimalOf(text).Float(width)
}
