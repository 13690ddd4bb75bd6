package persist_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

type (
	dreamEnum int16
	dreamPing struct {
		Pongs []dreamPong
		Self  *dreamPing
	}
	dreamPong struct {
		Pings [1]dreamPing
		Tree  *valueTree[*dreamPong]
	}
)

// A dreamer makes up types and values.
type dreamer struct {
	*rand.Rand
	variants []reflect.Type // of any
}

var dreamLeaves = []any{
	false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), uintptr(0), float32(0), 0.0,
	complex64(0), 0i, "", struct{}{}, dreamEnum(0), ecs.Entity{}, time.Time{}, valueNode{}, dreamPing{}, dreamPong{},
}

func (d *dreamer) newType(depth int) reflect.Type {
	if depth == 0 {
		return reflect.TypeOf(dreamLeaves[d.IntN(len(dreamLeaves))])
	}
	inner := d.newType(d.IntN(depth))
	switch d.IntN(7) {
	case 0:
		return reflect.SliceOf(inner)
	case 1:
		return reflect.ArrayOf(d.IntN(3), inner)
	case 2:
		return reflect.PointerTo(inner)
	case 3:
		for {
			if key := d.newType(d.IntN(depth)); key.Comparable() && (key.Kind() != reflect.Pointer || key.Elem().Size() > 0) {
				return reflect.MapOf(key, inner)
			}
		}
	case 4:
		return reflect.SliceOf(reflect.TypeFor[any]())
	}
	fields := []reflect.StructField{{Name: "Inner", Type: inner}}
	for i := range d.IntN(4) {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: d.newType(d.IntN(depth))})
	}
	return reflect.StructOf(fields)
}

// bits favours the edges of every width.
func (d *dreamer) bits() uint64 {
	return []uint64{0, 1, math.MaxUint64, 1 << 63, 1<<63 - 1, 0x7ff0 << 48, d.Uint64(), d.Uint64(), d.Uint64() >> d.IntN(64)}[d.IntN(9)]
}

func (d *dreamer) fill(v reflect.Value, depth int) {
	switch p := v.Addr().Interface().(type) {
	case *ecs.Entity:
		*p = binding.Entity(archive.NewID(1+d.Uint32N(5), d.Uint32N(2)))
		return
	case *time.Time:
		*p = time.Unix(d.Int64N(1<<40)-1<<39, d.Int64N(1e9)).In(time.FixedZone("Z", d.IntN(9999)))
		return
	}
	switch n := d.IntN(4) - 1; v.Kind() {
	case reflect.Bool:
		v.SetBool(n > 0)
	case reflect.String:
		v.SetString([]string{"", "none", "a\"\\\n\u2028é", string([]byte{byte(d.Uint32()), 0xff, 0})}[n+1])
	case reflect.Struct:
		for i := range v.NumField() {
			d.fill(v.Field(i), depth)
		}
	case reflect.Array:
		for i := range v.Len() {
			d.fill(v.Index(i), depth)
		}
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		if n >= 0 && depth > 0 {
			d.fillIndirect(v, n, depth-1)
		}
	default:
		memory, bits := dreamBytes(v), uint64(0)
		for i := range memory {
			if i%8 == 0 {
				bits = d.bits()
			}
			memory[i] = byte(bits >> (64 - 8*min(len(memory), 8) + i%8*8))
		}
	}
}

func dreamBytes(v reflect.Value) []byte {
	return reflect.SliceAt(reflect.TypeFor[byte](), v.Addr().UnsafePointer(), int(v.Type().Size())).Bytes()
}

func (d *dreamer) fillIndirect(v reflect.Value, n, depth int) {
	switch t := v.Type(); t.Kind() {
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, n, n))
		for i := range n {
			d.fill(v.Index(i), depth)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range n {
			v.SetMapIndex(d.newValue(t.Key(), depth), d.newValue(t.Elem(), depth))
		}
	case reflect.Pointer:
		v.Set(d.newValue(t.Elem(), depth).Addr())
	default:
		v.Set(d.newValue(d.variants[d.IntN(len(d.variants))], depth))
	}
}

func (d *dreamer) newValue(t reflect.Type, depth int) reflect.Value {
	v := reflect.New(t).Elem()
	d.fill(v, depth)
	return v
}

// recount is the model of equality: it tells every bit and nil from empty, and ignores addresses.
func recount(v reflect.Value) string {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	var parts []string
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time](), v.Type() == reflect.TypeFor[ecs.Entity](), kind == reflect.String:
		return fmt.Sprintf("%q", v)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, recount(v.Field(i)))
		}
	case kind <= reflect.Complex128:
		return fmt.Sprintf("%x", dreamBytes(held))
	case kind != reflect.Array && v.IsNil():
		return "nil"
	case kind == reflect.Pointer, kind == reflect.Interface:
		parts = []string{v.Elem().Type().String(), recount(v.Elem())}
	case kind == reflect.Map:
		for key, elem := range v.Seq2() {
			parts = append(parts, recount(key)+":"+recount(elem))
		}
		slices.Sort(parts)
	default:
		for i := range v.Len() {
			parts = append(parts, recount(v.Index(i)))
		}
	}
	return fmt.Sprint(parts)
}

func TestRandomTypesAndValuesRoundTripExactly(t *testing.T) {
	for seed := range uint64(300) {
		d := dreamer{Rand: rand.New(rand.NewPCG(seed, 0))}
		for len(d.variants) < 3 {
			if t := d.newType(3); !slices.Contains(d.variants, t) {
				d.variants = append(d.variants, t)
			}
		}
		// Types made at run time cannot be type arguments, so they are saved as the variants of an interface.
		declare := func(w *ecs.World) {
			persist.Enum(w, persist.Member[dreamEnum]("Low", -1), persist.Member[dreamEnum]("Zero", 0))
			binding.Reshape(w, reflect.TypeFor[any](), func(rule *govalue.Rule) {
				for i, t := range d.variants {
					rule.Variants = append(rule.Variants, govalue.Variant{Name: fmt.Sprint("V", i), Go: t})
				}
			})
		}
		var values []any
		for i := range 9 {
			values = append(values, d.newValue(d.variants[i%3], 4).Interface())
		}
		s := shelf{t, nil, archive.Binary}.empty()
		s.save(newHolder[any](declare).with(values...))
		body := s.archive().Digest(archive.Env{})

		text, err := jsoncodec.Codec.Encode(nil, s.archive(), archive.Env{})
		noError(t, err)
		viaJSON, err := jsoncodec.Codec.Decode(text, archive.Env{})
		noError(t, err)
		if viaJSON.Digest(archive.Env{}) != body {
			t.Fatalf("seed %d: the body changes on its way through JSON:\n%s", seed, text)
		}
		for _, s.codec = range []archive.Codec{archive.Binary, jsoncodec.Codec} {
			s, h := s.empty(), newHolder[any](declare)
			s.save(newHolder[any](declare).with(values...))
			s.load(h.World)
			if got, want := recount(reflect.ValueOf(h.values())), recount(reflect.ValueOf(values)); got != want || bodyDigest(t, h.World) != body {
				t.Fatalf("seed %d, %s: got\n%s\nwant\n%s", seed, s.codec.Name(), got, want)
			}
		}
	}
}
