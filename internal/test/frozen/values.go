package frozen

import (
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"time"
	_ "time/tzdata" // wasm has no zone database

	"github.com/cairn-ecs/cairn/ecs"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func entity(text string) (e ecs.Entity) {
	err := e.UnmarshalText([]byte(text))
	return must(e, err)
}

func everyNumber() numbers {
	f32, f64 := math.Float32frombits, math.Float64frombits
	return numbers{
		Bools: [2]bool{true, false},
		I8:    [2]int8{math.MinInt8, math.MaxInt8},
		I16:   [2]int16{math.MinInt16, math.MaxInt16},
		I32:   [2]int32{math.MinInt32, math.MaxInt32},
		I64:   [4]int64{math.MinInt64, math.MaxInt64, 1<<53 - 1, 1<<53 + 1},
		Int:   math.MinInt32, // so that a 32-bit machine can load it
		U8:    math.MaxUint8,
		U16:   math.MaxUint16,
		U32:   math.MaxUint32,
		U64:   math.MaxUint64,
		Uint:  math.MaxUint32,
		// After the finite ones come -0, the infinities, Go's usual NaN and a quiet one with a payload.
		F32: [9]float32{0.1, math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32,
			f32(0x80000000), f32(0x7f800000), f32(0xff800000), f32(0x7fc00000), f32(0xffc01234)},
		F64: [9]float64{0.1, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64,
			f64(1 << 63), math.Inf(1), math.Inf(-1), f64(0x7ff8000000000001), f64(0xfff8000000001234)},
		NaN32: f32(0x7fc00abc),
		NaN64: f64(0xfff4000000000007), // signalling
		C64:   complex(1.5, -2.25),
		C128:  complex(math.Inf(-1), 1e-300),
		Moods: [3]mood{calm, angry, 200},
	}
}

func everyText() texts {
	var all [256]byte
	for i := range all {
		all[i] = byte(i)
	}
	return texts{
		Plain:    "cairn",
		Awkward:  " a,\"b\"\r\n'''\t\\\x00\u2028\ufeff石🪨 ",
		Bytes:    string(all[:]),
		Formula:  "=1+1",
		Null:     "null",
		Größe:    "007",
		Raw:      []byte{0, 0xff, '\n'},
		EmptyRaw: []byte{},
		Hash:     [4]byte{0xde, 0xad, 0xbe, 0xef},
	}
}

func (g *Game) everyShape() shapes {
	return shapes{
		position:     position{3, 4},
		Empty:        []int32{},
		Nested:       [][]string{nil, {}, {"", "b"}},
		Units:        make([]struct{}, 3),
		EmptyMap:     map[string]int8{},
		ByName:       map[string]int8{"": 1, "b": -2, "\xff": 3},
		ByNumber:     map[int16]string{-300: "low", 2: "two"},
		ByFloat:      map[float64]bool{0.5: true, math.NaN(): false},
		ByPoint:      map[position][]uint8{{1, 2}: {3}, {}: nil},
		ByMood:       map[mood]struct{}{angry: {}},
		ByEntity:     map[ecs.Entity]ecs.Prefab{entity("3"): g.Prefabs().Ref("oak"), entity("4"): g.Prefabs().Ref("lost"), entity("5"): {}},
		Pointer:      new(int8(0)),
		PointerToNil: new(*int8),
		Tree:         &tree{Leaf: 1, Branches: []tree{{Leaf: 2}, {Leaf: 3, Branches: []tree{}}}, Next: &tree{Leaf: 4}},
		Pair:         pair[string, pair[uint8, bool]]{"first", pair[uint8, bool]{2, true}},
		Items:        []item{nil, &sword{0.75}, (*sword)(nil), gold(-5), sack{[]item{gold(1), sack{}}}},
		Any:          "anything",
		Living:       entity("2"),
		Dead:         entity("7"), // from tick 2
		secret:       513,
	}
}

func everyLibraryType() library {
	paris := must(time.LoadLocation("Europe/Paris"))
	l := library{
		Times: [4]time.Time{
			{},
			time.Date(1969, 7, 20, 20, 17, 40, 999999999, time.UTC),
			time.Date(2024, 7, 14, 12, 0, 0, 0, paris),
			time.Date(12000, 1, 2, 3, 4, 5, 6, time.FixedZone("Odd", -(3*3600+25*60+7))),
		},
		Place:    paris,
		Span:     -90 * time.Minute,
		Int:      new(big.Int).Lsh(big.NewInt(-3), 200),
		Rat:      big.NewRat(-22, 7),
		Float:    new(big.Float).SetPrec(100).SetMode(big.ToZero).SetRat(big.NewRat(1, 3)),
		PCG:      *rand.NewPCG(1, 2),
		ChaCha:   rand.NewChaCha8([32]byte{31: 9}),
		Rand:     rand.New(rand.NewPCG(3, 4)),
		Binary:   netip.AddrFrom4([4]byte{192, 0, 2, 1}),
		Gob:      gobbed{"gob\xff"},
		Text:     spelled{-12},
		Encoding: celsius{215},
	}
	for range 5 {
		l.PCG.Uint64()
		l.ChaCha.Uint64()
		l.Rand.Uint64()
	}
	return l
}
