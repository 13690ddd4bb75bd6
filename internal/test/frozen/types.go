package frozen

import (
	"math/big"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

type numbers struct {
	Bools [2]bool
	I8    [2]int8
	I16   [2]int16
	I32   [2]int32
	I64   [4]int64
	Int   int
	U8    uint8
	U16   uint16
	U32   uint32
	U64   uint64
	Uint  uint
	F32   [9]float32
	F64   [9]float64
	NaN32 float32
	NaN64 float64
	C64   complex64
	C128  complex128
	Moods [3]mood
}

type texts struct {
	Plain, Empty, Awkward, Bytes, Formula, Null string
	Größe                                       string
	Raw, NoRaw, EmptyRaw                        []byte
	Hash                                        [4]byte
}

type shapes struct {
	position
	Nil, Empty   []int32
	Nested       [][]string
	Units        []struct{}
	None         [0]string
	NilMap       map[string]int8
	EmptyMap     map[string]int8
	ByName       map[string]int8
	ByNumber     map[int16]string
	ByFloat      map[float64]bool
	ByPoint      map[position][]uint8
	ByMood       map[mood]struct{}
	ByEntity     map[ecs.Entity]ecs.Prefab
	NilPointer   *int8
	Pointer      *int8
	PointerToNil **int8
	Tree         *tree
	Pair         pair[string, pair[uint8, bool]]
	Items        []item
	Any          any
	Living, Dead ecs.Entity
	secret       uint16
	Skipped      func() `cairn:"-"`
}

// library has the types that are saved otherwise than by their fields.
type library struct {
	Times    [4]time.Time
	Place    *time.Location
	Span     time.Duration
	Int      *big.Int
	Rat      *big.Rat
	Float    *big.Float
	PCG      rand.PCG
	ChaCha   *rand.ChaCha8
	Rand     *rand.Rand
	Binary   netip.Addr
	Gob      gobbed
	Text     spelled
	Encoding celsius
}

type mood uint8

const (
	calm  mood = 0
	angry mood = 7
)

type tree struct {
	Leaf     int8
	Branches []tree
	Next     *tree
}

type pair[A, B any] struct {
	First  A
	Second B
}

type item interface{ isItem() }

type (
	sword struct{ Edge float32 }
	gold  int64
	sack  struct{ Items []item }
)

func (*sword) isItem() {}
func (gold) isItem()   {}
func (sack) isItem()   {}

type gobbed struct{ text string }

func (g gobbed) GobEncode() ([]byte, error) { return []byte(g.text), nil }

func (g *gobbed) GobDecode(data []byte) error {
	g.text = string(data)
	return nil
}

type spelled struct{ n int }

func (s spelled) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(s.n)), nil }

func (s *spelled) UnmarshalText(text []byte) (err error) {
	s.n, err = strconv.Atoi(string(text))
	return err
}

// celsius is saved through persist.Encoding.
type celsius struct{ tenths int }

type (
	position struct{ X, Y float64 }
	name     string
	locked   struct{}
	origin   struct {
		Kind    ecs.Prefab
		Builder ecs.Entity
	}
	burning struct{ Left int16 }
	chosen  struct{}
	owns    struct{ Since uint32 }
	likes   struct{ Much float32 }
	follows struct{}
	diary   struct {
		Day   int64
		Notes string
	}
	price struct{ Gold uint32 }
	move  struct {
		Who ecs.Entity
		X   float64
	}
	say struct{ Words string }

	// These are the mod's, and so unknown to a game without it.
	aura struct {
		Colour string
		From   ecs.Entity
	}
	haunts struct{ Nights uint8 }
	curse  struct{ Left []uint16 }
)
