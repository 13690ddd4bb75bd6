package token

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Numeral is a number as the input has it, so that nothing is rounded before its type is known.
type Numeral struct {
	Form Form
	Text []byte // for Decimal
	Bits uint64 // for the others
}

// A Form says how a [Numeral] is held.
type Form uint8

// The forms.
const (
	Decimal Form = iota
	Signed
	Unsigned
	Float32
	Float64
)

// String returns the number, for a message.
func (n Numeral) String() string {
	switch n.Form {
	case Signed:
		return strconv.FormatInt(int64(n.Bits), 10)
	case Unsigned:
		return strconv.FormatUint(n.Bits, 10)
	case Float32, Float64:
		return strconv.FormatFloat(n.native(), 'g', -1, 64)
	default:
		quoted := Quote(n.Text)
		if _, ok := split(n.Text); ok && len(quoted) == len(n.Text)+2 {
			return string(n.Text)
		}
		return quoted
	}
}

// IsFloat reports whether the number is written as a float, even if its value is whole.
func (n Numeral) IsFloat() bool { return n.Form >= Float32 || bytes.ContainsAny(n.Text, ".eE") }

func (n Numeral) native() float64 {
	switch n.Form {
	case Signed:
		return float64(int64(n.Bits))
	case Unsigned:
		return float64(n.Bits)
	case Float32:
		return float64(math.Float32frombits(uint32(n.Bits)))
	default:
		return math.Float64frombits(n.Bits)
	}
}

var (
	errSyntax   = errors.New("is not a number")
	errFraction = errors.New("is not a whole number")
	errRange    = errors.New("does not fit")
)

// Int returns the number as an integer of the given width in bytes, a signed one extended to 64 bits.
// It is exact: 1e3 and 1000.0 are 1000, and 1.5 is an error.
func (n Numeral) Int(width int, signed bool) (uint64, error) {
	size, negative, err := n.magnitude()
	most, least, name := uint64(math.MaxUint64)>>(64-8*width), uint64(0), "uint"
	if signed {
		most, least, name = most>>1, most>>1+1, "int"
	}
	switch {
	case err == nil && negative && size <= least:
		return -size, nil
	case err == nil && !negative && size <= most:
		return size, nil
	case err == nil || errors.Is(err, errRange):
		return 0, fault.Corrupt("%s does not fit %s%d, which holds %d to %d", n.String(), name, 8*width, -int64(least), most)
	}
	return 0, fault.Corrupt("%s %w", n.String(), err)
}

func (n Numeral) magnitude() (size uint64, negative bool, err error) {
	switch {
	case n.Form == Decimal:
		d, ok := split(n.Text)
		if !ok {
			return 0, false, errSyntax
		}
		size, err = d.integer()
		return size, d.negative, err
	case n.Form == Signed && int64(n.Bits) < 0:
		return -n.Bits, true, nil
	case n.Form < Float32:
		return n.Bits, false, nil
	}
	f := n.native()
	if f != math.Trunc(f) {
		return 0, false, errFraction
	} else if math.Abs(f) >= 1<<64 {
		return 0, false, errRange
	}
	return uint64(math.Abs(f)), f < 0, nil
}

// Float returns the bits of the nearest float that is 4 or 8 bytes wide. A number that would become
// infinite or zero is an error.
func (n Numeral) Float(width int) (uint64, error) {
	var f float64
	switch {
	case n.Form == Float32 && width == 4, n.Form == Float64 && width == 8:
		return n.Bits, nil
	case n.Form != Decimal:
		if f = n.native(); width == 4 && (f != 0 && float32(f) == 0 || !math.IsInf(f, 0) && math.IsInf(float64(float32(f)), 0)) {
			return 0, fault.Corrupt("%s does not fit float32", n.String())
		}
	default:
		// ParseFloat also takes words, hexadecimal and underscores.
		var err error
		f, err = strconv.ParseFloat(View(n.Text), 8*width)
		if err != nil || f == 0 || math.IsNaN(f) || math.IsInf(f, 0) || goSyntax(n.Text) {
			d, ok := split(n.Text)
			if !ok {
				return 0, fault.Corrupt("%s %w", n.String(), errSyntax)
			}
			if size, err := d.integer(); size != 0 || err != nil {
				return 0, fault.Corrupt("%s does not fit float%d", n.String(), 8*width)
			}
		}
	}
	if width == 4 {
		return uint64(math.Float32bits(float32(f))), nil
	}
	return math.Float64bits(f), nil
}

func goSyntax(text []byte) bool {
	_, text = sign(text)
	return len(text) > 1 && text[1]|0x20 == 'x' || bytes.IndexByte(text, '_') >= 0
}

type decimal struct {
	negative        bool
	whole, fraction []byte
	exponent        int
}

func split(text []byte) (d decimal, ok bool) {
	d.negative, text = sign(text)
	d.whole, text = digits(text)
	if len(text) > 0 && text[0] == '.' {
		d.fraction, text = digits(text[1:])
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		down, rest := sign(text[1:])
		power, rest := digits(rest)
		if len(power) == 0 {
			return d, false
		}
		for _, c := range power {
			d.exponent = min(10*d.exponent+int(c-'0'), 1<<27)
		}
		if text = rest; down {
			d.exponent = -d.exponent
		}
	}
	return d, len(text) == 0 && len(d.whole)+len(d.fraction) > 0
}

func sign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func digits(text []byte) (run, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' < 10 {
		i++
	}
	return text[:i], text[i:]
}

func (d *decimal) integer() (size uint64, err error) {
	places := len(d.whole) + d.exponent // digits that are still to come before the point
	for _, run := range [...][]byte{d.whole, d.fraction} {
		for _, c := range run {
			if places--; places >= 0 {
				if size, err = shift(size, c-'0'); err != nil {
					return 0, err
				}
			} else if c != '0' {
				return 0, errFraction
			}
		}
	}
	for ; places > 0 && size != 0; places-- {
		if size, err = shift(size, 0); err != nil {
			return 0, err
		}
	}
	return size, nil
}

func shift(n uint64, digit byte) (uint64, error) {
	high, low := bits.Mul64(n, 10)
	low, carry := bits.Add64(low, uint64(digit), 0)
	if high|carry != 0 {
		return 0, errRange
	}
	return low, nil
}
