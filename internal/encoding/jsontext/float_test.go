package jsontext

import (
	"math"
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
