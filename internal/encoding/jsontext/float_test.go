package jsontext

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestPlainFloatsAreThoseOfStrconv(t *testing.T) {
	r, checked := rand.New(rand.NewPCG(1, 2)), 0
	check := func(f float64) {
		for _, f := range []float64{f, -f, math.Nextafter(f, 0), math.Nextafter(f, 1e30)} {
			if size := math.Abs(f); size >= 1e-6 && size < 1e15 {
				if got, want := string(appendPlain(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
					t.Fatalf("%b: got %s, want %s", f, got, want)
				}
				checked++
			}
		}
	}
	for exponent := -21; exponent < 51; exponent++ {
		check(math.Ldexp(1, exponent))
		check(math.Pow10(exponent))
		for range 500 {
			check(math.Ldexp(1+r.Float64(), exponent))
			check(math.Ldexp(1+float64(r.Uint64N(1<<20))/(1<<20), exponent)) // ties between two shortest decimals
			check(float64(r.Uint64N(1<<r.IntN(50))) / math.Pow10(r.IntN(20)))
		}
	}
	if checked < 300_000 {
		t.Fatalf("only %d floats were checked", checked)
	}
}

// checkAgainstStrconv writes a float, and reads a number, both by hand and with strconv.
func checkAgainstStrconv(t *testing.T, f float64, number string) {
	if size := math.Abs(f); size >= 1e-6 && size < 1e15 {
		if got, want := string(appendPlain(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
			t.Fatalf("%b: got %s, want %s", f, got, want)
		}
	}
	n := scanPlain([]byte(number + ","))
	if bits, ok := n.bits(&gap{float: true, width: 8}); ok {
		want, err := strconv.ParseFloat(number[:n.length], 64)
		if err != nil || bits != math.Float64bits(want) {
			t.Fatalf("%s: got %b, want %b and error %v", number, math.Float64frombits(bits), want, err)
		}
	}
	for _, width := range []int{1, 8} {
		if bits, ok := n.bits(&gap{signed: true, width: width}); ok {
			if want, err := strconv.ParseInt(number[:n.length], 10, 8*width); err != nil || int64(bits) != want {
				t.Fatalf("%s: got %d, want %d and error %v", number, int64(bits), want, err)
			}
		}
	}
}

func TestPlainNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	r, quick := rand.New(rand.NewPCG(3, 4)), 0
	const rounds = 50_000
	for range rounds {
		f := math.Ldexp(1+r.Float64(), r.IntN(60)-20)
		shortest := strconv.FormatFloat(f, 'f', -1, 64)
		checkAgainstStrconv(t, f, shortest)
		// These digits are as near as 19 can be to halfway between two floats.
		halfway := new(big.Float).SetPrec(64).SetFloat64(f)
		halfway.Add(halfway, big.NewFloat((math.Nextafter(f, 1e30)-f)/2))
		checkAgainstStrconv(t, -f, halfway.Text('g', 19))
		checkAgainstStrconv(t, f, "-"+strconv.FormatUint(r.Uint64()>>r.IntN(64), 10))
		n := scanPlain([]byte(shortest + ","))
		if _, ok := n.bits(&gap{float: true, width: 8}); ok {
			quick++
		}
	}
	if quick < rounds*9/10 {
		t.Errorf("only %d of %d numbers were read without strconv", quick, rounds)
	}
}

func FuzzPlainNumbers(f *testing.F) {
	for _, number := range []string{"0", "-0.0", "0.30000000000000004", "9007199254740993", "0.9999999999999999999", "18446744073709551616", "1.", "1e5", "128"} {
		f.Add(0.1, number)
	}
	f.Fuzz(checkAgainstStrconv)
}
