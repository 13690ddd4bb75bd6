// Package rules has a type for each rule about Go types. The generator, saving and copying are all held to it.
package rules

import (
	"bytes"
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"
	"unsafe"
	"weak"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

//cairn:component
type Locks struct {
	sync.Mutex
	Shared  sync.RWMutex
	Workers sync.WaitGroup
	Own     *sync.Mutex
	Many    [2]Latch
	Best    int
}

type Latch sync.RWMutex

//cairn:component
type Progress struct {
	Once  sync.Once
	Count atomic.Int64
}

//cairn:component
type Text struct {
	Log    *strings.Builder
	Buffer bytes.Buffer
}

//cairn:component
type Symbols struct {
	Name, None unique.Handle[string]
	Cell       unique.Handle[Cell]
	Counts     map[unique.Handle[string]]int
}

type Cell struct{ X, Y int }

//cairn:component
type Standard struct {
	When    time.Time
	Where   *time.Location
	Pattern *regexp.Regexp
	Address netip.Addr
	Big     *big.Int
	Dice    *rand.Rand
}

//cairn:component
type Tags struct {
	Kept    []int  `json:"kept" cairn:"was=Old, was=Older"`
	Skipped []int  `cairn:"-"`
	Run     func() `cairn:"-"`
	_       chan int
}

type Texture struct {
	Name   string
	Upload func()
}

var Grass = &Texture{Name: "grass"}

// A Sprite is saved as the name of its texture.
type Sprite struct {
	Texture *Texture
	Trail   []int
}

// A Bag is behind a pointer with an encoding, and yet every load makes a new one.
type Bag struct{ items []int }

var ErrNoMana = errors.New("no mana")

//cairn:component
type Encoded struct {
	Texture *Texture
	Layers  map[string][]*Texture
	Sprite  Sprite
	Bag     *Bag
	Failure Failure
}

type Failure interface{ error }

//cairn:component
type BadTag struct {
	Gold int `cairn:"was:Coins"`
}

//cairn:component
type Code struct {
	Run  func()
	Wake []chan int
	Raw  unsafe.Pointer
}

//cairn:component
type Process struct {
	Timer  *time.Timer
	Second *time.Timer
	Ticker *time.Ticker
	Pool   *sync.Pool
	Cond   *sync.Cond
	Map    *sync.Map
	Latest atomic.Pointer[int]
	Weak   weak.Pointer[int]
	File   *os.File
	Value  reflect.Value
}

//cairn:component
type Interfaces struct {
	Err     error
	Context context.Context
	Type    reflect.Type
}

//cairn:component
type Undeclared struct{ Level unique.Handle[int] }

// Declare makes the declarations that the types need.
func Declare(w *ecs.World) {
	persist.Interned[Cell](w)
	find := func(name string) (*Texture, error) { return map[string]*Texture{"grass": Grass}[name], nil }
	persist.Encoding(w, func(t *Texture) (string, error) { return t.Name, nil }, find)
	persist.Encoding(w,
		func(s Sprite) ([]int, error) { return s.Trail, nil },
		func(trail []int) (Sprite, error) { return Sprite{Grass, trail}, nil })
	persist.Encoding(w,
		func(b *Bag) ([]int, error) { return b.items, nil },
		func(items []int) (*Bag, error) { return &Bag{items}, nil })
	persist.Encoding(w,
		func(f Failure) (bool, error) { return f != nil, nil },
		func(failed bool) (Failure, error) { return map[bool]Failure{true: ErrNoMana}[failed], nil })
}

// NewBag returns a bag with one item.
func NewBag(item int) *Bag { return &Bag{[]int{item}} }

// First returns the place of the first item.
func (b *Bag) First() *int { return &b.items[0] }
