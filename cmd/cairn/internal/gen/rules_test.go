//go:build !js

package gen_test

import (
	"context"
	"io"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unique"

	"github.com/cairn-ecs/cairn/cmd/cairn/internal/gen"
	"github.com/cairn-ecs/cairn/cmd/cairn/internal/gen/testdata/rules"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A rule is one row of the table that the generator, saving and copying are held to.
type rule[T any] struct {
	fill    func(v *T)
	refused []string // the fields that the generator and saving both refuse
	// holds has what must be true of a copy by a prefab or a batch, and of a loaded value.
	holds func(original, got *T, loaded bool) map[string]bool
}

var refusedField = regexp.MustCompile(`\b([A-Z]\w*)\.(\w+)\S*: `)

// refusedFields returns the fields of a type that an error names.
func refusedFields(err error, typeName string) (fields []string) {
	if err == nil {
		return nil
	}
	for _, match := range refusedField.FindAllStringSubmatch(err.Error(), -1) {
		if match[1] == typeName {
			fields = append(fields, match[2])
		}
	}
	return fields
}

func (r rule[T]) check(t *testing.T, generated error) {
	name := reflect.TypeFor[T]().Name()
	newWorld := func() (*ecs.World, *ecs.Component[T]) {
		w := ecs.NewWorld()
		rules.Declare(w)
		return w, ecs.Register[T](w, ecs.Name(name))
	}
	t.Run(name, func(t *testing.T) {
		w, component := newWorld()
		e := w.Spawn(component.With(*new(T)))
		original := new(T)
		r.fill(original)
		component.Set(e, *original)
		verify := func(way string, got *T) {
			for fact, holds := range r.holds(original, got, way == "a load") {
				if !holds {
					t.Errorf("after %s it is not true that %s", way, fact)
				}
			}
		}

		saves := mem.New()
		saving := persist.Save(t.Context(), w, saves, "save")
		for by, err := range map[string]error{"the generator": generated, "saving": saving} {
			if got := refusedFields(err, name); !slices.Equal(got, r.refused) {
				t.Errorf("%s refuses %v, want %v: %v", by, got, r.refused, err)
			}
		}
		if r.refused == nil {
			must(t, saving)
			other, loaded := newWorld()
			_, err := persist.Load(t.Context(), other, saves, "save")
			must(t, err)
			verify("a load", loaded.Get(e))
		}

		prefab := w.Prefabs().Define("prefab", component.With(*original))
		verify("a prefab", component.Get(w.Prefabs().Spawn(prefab)))
		w.SpawnBatch(2, func(_ int, e ecs.Entity) { verify("a batch", component.Get(e)) }, component.With(*original))
	})
}

func anything[T any](_, _ *T, _ bool) map[string]bool { return nil }

func TestGeneratorSavingAndCopyingKeepOneTableOfRules(t *testing.T) {
	generated := gen.Run(t.Context(), config("testdata/rules"))
	table := []interface{ check(*testing.T, error) }{
		rule[rules.Locks]{
			fill: func(v *rules.Locks) {
				v.Own = new(sync.Mutex)
				v.Best = 7
				v.Lock()
				v.Own.Lock()
				v.Shared.RLock()
				v.Workers.Add(1)
				(*sync.RWMutex)(&v.Many[1]).Lock()
			},
			holds: func(_, got *rules.Locks, _ bool) map[string]bool {
				return map[string]bool{"all is free": reflect.DeepEqual(got, &rules.Locks{Own: new(sync.Mutex), Best: 7})}
			},
		},
		rule[rules.Progress]{
			fill: func(v *rules.Progress) { v.Once.Do(func() { v.Count.Add(3) }) },
			holds: func(_, got *rules.Progress, _ bool) map[string]bool {
				got.Once.Do(func() { got.Count.Add(1) })
				return map[string]bool{"it has run once": got.Count.Load() == 3}
			},
		},
		rule[rules.Text]{
			fill: func(v *rules.Text) {
				v.Log = new(strings.Builder)
				v.Log.WriteString("a")
				v.Buffer.WriteString("xy")
				v.Buffer.Next(1)
			},
			holds: func(original, got *rules.Text, _ bool) map[string]bool {
				got.Log.WriteString("b")
				return map[string]bool{
					"the builder goes on alone":  got.Log.String() == "ab" && original.Log.String() == "a",
					"the buffer keeps its place": got.Buffer.String() == "y",
				}
			},
		},
		rule[rules.Symbols]{
			fill: func(v *rules.Symbols) {
				v.Name = unique.Make("orc")
				v.Cell = unique.Make(rules.Cell{X: 1})
				v.Counts = map[unique.Handle[string]]int{unique.Make("orc"): 2, unique.Make("elf"): 3}
			},
			holds: func(original, got *rules.Symbols, _ bool) map[string]bool {
				return map[string]bool{
					"handles are equal": got.Name == original.Name && got.None == original.None && got.Cell == original.Cell,
					"keys are found":    got.Counts[unique.Make("elf")] == 3,
				}
			},
		},
		rule[rules.Standard]{
			fill: func(v *rules.Standard) {
				*v = rules.Standard{
					When: time.Unix(5, 0), Where: time.UTC, Pattern: regexp.MustCompile("^a+$"),
					Address: netip.MustParseAddr("fe80::1%lan"), Big: big.NewInt(9), Dice: rand.New(rand.NewPCG(1, 2)),
				}
			},
			holds: func(original, got *rules.Standard, _ bool) map[string]bool {
				got.Big.SetInt64(1)
				return map[string]bool{
					"values are equal":       got.When.Equal(original.When) && got.Where == time.UTC && got.Address == original.Address,
					"the pattern matches":    got.Pattern.MatchString("aa") && !got.Pattern.MatchString("b"),
					"the number is its own":  original.Big.Int64() == 9,
					"the dice are their own": got.Dice.Uint64() == rand.NewPCG(1, 2).Uint64(),
				}
			},
		},
		rule[rules.Tags]{
			fill: func(v *rules.Tags) { v.Kept, v.Skipped = []int{1}, []int{2} },
			holds: func(original, got *rules.Tags, loaded bool) map[string]bool {
				return map[string]bool{
					"what is saved is copied":       got.Kept[0] == 1 && &got.Kept[0] != &original.Kept[0],
					"the rest is zero or is shared": loaded && got.Skipped == nil || !loaded && &got.Skipped[0] == &original.Skipped[0],
				}
			},
		},
		rule[rules.Encoded]{
			fill: func(v *rules.Encoded) {
				*v = rules.Encoded{
					Texture: rules.Grass, Layers: map[string][]*rules.Texture{"floor": {rules.Grass}},
					Sprite: rules.Sprite{Texture: rules.Grass, Trail: []int{4}}, Bag: rules.NewBag(5), Failure: rules.ErrNoMana,
				}
			},
			holds: func(original, got *rules.Encoded, _ bool) map[string]bool {
				return map[string]bool{
					"textures are shared":   got.Texture == rules.Grass && got.Layers["floor"][0] == rules.Grass && got.Sprite.Texture == rules.Grass,
					"the sentinel is known": got.Failure == rules.ErrNoMana, //nolint:errorlint // its identity is the point
					"the trail is its own":  got.Sprite.Trail[0] == 4 && &got.Sprite.Trail[0] != &original.Sprite.Trail[0],
					"the bag is its own":    *got.Bag.First() == 5 && got.Bag.First() != original.Bag.First(),
				}
			},
		},
		rule[rules.BadTag]{fill: func(*rules.BadTag) {}, refused: []string{"Gold"}, holds: anything[rules.BadTag]},
		rule[rules.Code]{fill: func(*rules.Code) {}, refused: []string{"Run", "Wake", "Raw"}, holds: anything[rules.Code]},
		rule[rules.Process]{
			fill: func(v *rules.Process) {
				v.Timer = time.NewTimer(time.Hour)
				v.Pool = new(sync.Pool)
				v.Cond = sync.NewCond(new(sync.Mutex))
				v.Map = new(sync.Map)
				v.File = os.Stdout
				v.Latest.Store(new(1))
			},
			refused: []string{"Timer", "Second", "Ticker", "Pool", "Cond", "Map", "Latest", "Weak", "File", "Value"},
			holds: func(original, got *rules.Process, _ bool) map[string]bool {
				return map[string]bool{"all is shared": got.Timer == original.Timer && got.Pool == original.Pool &&
					got.Cond == original.Cond && got.Map == original.Map && got.File == os.Stdout && got.Latest.Load() == original.Latest.Load()}
			},
		},
		rule[rules.Interfaces]{
			fill: func(v *rules.Interfaces) {
				*v = rules.Interfaces{Err: io.EOF, Context: context.WithoutCancel(t.Context()), Type: reflect.TypeFor[int]()}
			},
			refused: []string{"Err", "Context", "Type"},
			holds: func(original, got *rules.Interfaces, _ bool) map[string]bool {
				return map[string]bool{"identities are kept": *got == *original}
			},
		},
		rule[rules.Undeclared]{
			fill:    func(v *rules.Undeclared) { v.Level = unique.Make(3) },
			refused: []string{"Level"},
			holds: func(original, got *rules.Undeclared, _ bool) map[string]bool {
				return map[string]bool{"the handle is equal": *got == *original}
			},
		},
	}
	for _, row := range table {
		row.check(t, generated)
	}
}
