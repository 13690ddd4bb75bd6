package frozen

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"
)

func (f facts) compare(want facts) error { return sameLines(f.lines(), want.lines()) }

func (f facts) lines() string {
	var out strings.Builder
	for key, v := range f {
		spell(&out, key, reflect.ValueOf(v))
	}
	return out.String()
}

// sameLines ignores the order of the lines.
func sameLines(got, want string) error {
	surplus := map[string]int{}
	for line := range strings.Lines(got) {
		surplus[line]++
	}
	for line := range strings.Lines(want) {
		surplus[line]--
	}
	var faults []string
	for line, n := range surplus {
		if n > 0 {
			faults = append(faults, strings.TrimSpace(line)+" (found, not expected)")
		} else if n < 0 {
			faults = append(faults, strings.TrimSpace(line)+" (expected, not found)")
		}
	}
	slices.Sort(faults)
	if faults != nil {
		return errors.New(strings.Join(faults, "\n"))
	}
	return nil
}

// spell writes a line for each part of a value. Unlike reflect.DeepEqual, it takes floats by their bits.
func spell(out *strings.Builder, path string, v reflect.Value) {
	line := func(text any) { fmt.Fprintf(out, "%s = %v\n", path, text) }
	kind := v.Kind()
	if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map, reflect.Func}, kind) && v.IsNil() {
		line("nil")
		return
	}
	if text := spellOpaque(v); text != "" {
		line(text)
		return
	}
	switch kind {
	case reflect.Pointer:
		spell(out, path+"*", v.Elem())
	case reflect.Interface:
		spell(out, fmt.Sprintf("%s.(%s)", path, v.Elem().Type()), v.Elem())
	case reflect.Struct:
		line("struct")
		for i := range v.NumField() {
			spell(out, path+"."+v.Type().Field(i).Name, v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		line(v.Len())
		for i := range v.Len() {
			spell(out, fmt.Sprintf("%s[%d]", path, i), v.Index(i))
		}
	case reflect.Map:
		line(v.Len())
		for key, elem := range v.Seq2() {
			var text strings.Builder
			spell(&text, "", key)
			spell(out, fmt.Sprintf("%s[%q]", path, &text), elem)
		}
	case reflect.Float64:
		line(fmt.Sprintf("%v, bits %016x", v, math.Float64bits(v.Float())))
	default:
		line(fmt.Sprintf("%#v", v))
	}
}

// spellOpaque returns text for a value whose fields may differ while it means the same, or that
// package reflect would widen. For any other it returns "".
func spellOpaque(v reflect.Value) string {
	if !v.CanInterface() {
		return ""
	}
	switch v := v.Interface().(type) {
	case float32:
		return fmt.Sprintf("%v, bits %08x", v, math.Float32bits(v))
	case time.Time:
		return v.Format("2006-01-02 15:04:05.000000000 -07:00:00 MST ") + v.Location().String()
	case *time.Location:
		return v.String() + time.Unix(1_720_000_000, 0).In(v).Format(" MST")
	case *big.Int, *big.Rat, netip.Addr:
		return fmt.Sprint(v)
	case *big.Float:
		return fmt.Sprint(v.Text('p', 0), v.Prec(), v.Mode())
	case *rand.ChaCha8:
		next := *v
		return fmt.Sprint(next.Uint64(), next.Uint64())
	}
	return ""
}
