package token

import (
	"bytes"
	"errors"
	"math"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Numeral is a number as the input has it, so that nothing is rounded before its type is known.
type Numeral struct {
	Form Form
	Text []byte // for Decimal
	Bits uint64 // for the others
}

// DecimalOf returns the numeral of some text, without copying it.
func DecimalOf(text string) Numeral { return Numeral{Text: ViewBytes(text)} }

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
		if _, ok := parseDecimal(n.Text); ok && len(quoted) == len(n.Text)+2 {
			return string(n.Text)
		}
		return quoted
	}
}

// IsFloat reports whether the number is written as a float, even if its value is whole.
func (n Numeral) IsFloat() bool {
	return n.Form == Float32 || n.Form == Float64 || bytes.ContainsAny(n.Text, ".eE")
}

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

// Int returns the number as an integer of the given width in bytes, a signed one extended to 64 bits.
// It is exact: 1e3 and 1000.0 are 1000, and 1.5 is an error.
func (n Numeral) Int(width int, signed bool) (uint64, error) {
	size, negative, err := n.magnitude()
	most := uint64(math.MaxUint64) >> (64 - 8*width)
	least := uint64(0)
	name := "uint"
	if signed {
		most >>= 1
		least = most + 1
		name = "int"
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
		d, ok := parseDecimal(n.Text)
		if !ok {
			return 0, false, errSyntax
		}
		size, err = d.integer()
		return size, d.negative, err
	case n.Form == Signed && int64(n.Bits) < 0:
		return -n.Bits, true, nil
	case n.Form == Signed, n.Form == Unsigned:
		return n.Bits, false, nil
	}
	f := n.native()
	if f != math.Trunc(f) {
		return 0, false, errFraction
	}
	if math.Abs(f) >= 1<<64 {
		return 0, false, errRange
	}
	return uint64(math.Abs(f)), f < 0, nil
}

// Float returns the bits of the nearest float that is 4 or 8 bytes wide. A number that would become
// infinite or zero is an error.
func (n Numeral) Float(width int) (uint64, error) {
	if n.Form == Float32 && width == 4 || n.Form == Float64 && width == 8 {
		return n.Bits, nil
	}
	f, err := n.nearest(width)
	switch {
	case errors.Is(err, errRange):
		return 0, fault.Corrupt("%s does not fit float%d", n.String(), 8*width)
	case err != nil:
		return 0, fault.Corrupt("%s %w", n.String(), err)
	case width == 4:
		return uint64(math.Float32bits(float32(f))), nil
	}
	return math.Float64bits(f), nil
}

func (n Numeral) nearest(width int) (float64, error) {
	if n.Form != Decimal {
		f := n.native()
		narrow := float64(float32(f))
		if width == 4 && (f != 0 && narrow == 0 || !math.IsInf(f, 0) && math.IsInf(narrow, 0)) {
			return 0, errRange
		}
		return f, nil
	}
	f, err := strconv.ParseFloat(View(n.Text), 8*width)
	if err == nil && f != 0 && !math.IsNaN(f) && !math.IsInf(f, 0) && !goSyntax(n.Text) {
		return f, nil
	}
	// What is left is a true zero, a number that is out of range, or syntax that only strconv takes.
	d, ok := parseDecimal(n.Text)
	if !ok {
		return 0, errSyntax
	}
	if size, err := d.integer(); size != 0 || err != nil {
		return 0, errRange
	}
	return f, nil
}

// goSyntax reports whether a number that strconv has read is hexadecimal, or has underscores.
func goSyntax(text []byte) bool {
	_, text = cutSign(text)
	return len(text) > 1 && (text[1] == 'x' || text[1] == 'X') || bytes.IndexByte(text, '_') >= 0
}
