package token_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

func TestIntegersAreThoseOfExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 5000 {
		text := pick("", "-") + pick("0", "1", "127", "128", "25500", "9223372036854775807", "9223372036854775808", "18446744073709551615", "18446744073709551616") +
			pick("", "", ".0", ".5", ".2500") + pick("", "", "e0", "E+2", "e-2", "e19", "e-30")
		width, signed := 1<<r.IntN(4), r.IntN(2) == 0
		exact, _ := new(big.Rat).SetString(text)
		least, past := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(8*width))
		if signed {
			least.Neg(past.Rsh(past, 1))
		}
		fits := exact.IsInt() && exact.Num().Cmp(least) >= 0 && exact.Num().Cmp(past) < 0
		bits, err := token.Numeral{Text: []byte(text)}.Int(width, signed)
		got := fmt.Sprint(bits)
		if signed {
			got = fmt.Sprint(int64(bits))
		}
		if fits != (err == nil) || fits && got != exact.Num().String() {
			t.Fatalf("%s in %d bytes, signed %t: got %s and error %v", text, width, signed, got, err)
		}
	}
}

func TestWhatIsNoNumberIsRefused(t *testing.T) {
	for _, text := range []string{"", "-", ".", "1e", "1e+", "1 ", "1,5", "--1", "1e999999999999999999999", "NaN", "inf", "0x1p4", "1_000"} {
		n := token.Numeral{Text: []byte(text)}
		if _, err := n.Int(8, true); err == nil {
			t.Errorf("%q is an integer", text)
		}
		if _, err := n.Float(8); err == nil {
			t.Errorf("%q is a float", text)
		}
	}
}

func TestBinaryNumbersChangeFormOnlyIfTheyFit(t *testing.T) {
	float := func(f float64) token.Numeral { return token.Numeral{Form: token.Float64, Bits: math.Float64bits(f)} }
	if bits, err := float(-128).Int(1, true); int64(bits) != -128 || err != nil {
		t.Errorf("got %d and error %v", int64(bits), err)
	}
	for _, f := range []float64{0.5, 1 << 64, -1, math.NaN(), math.Inf(1)} {
		if _, err := float(f).Int(8, false); err == nil {
			t.Errorf("%v is a uint64", f)
		}
	}
	for _, f := range []float64{1e39, -1e-50} {
		if _, err := float(f).Float(4); err == nil {
			t.Errorf("%v is a float32", f)
		}
	}
}
