package infer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/infer"
)

// inferred returns the type of the elements of a JSON array, and their rows as JSON.
func inferred(t *testing.T, values string) (expr, rows string, err error) {
	r := jsontext.NewReader([]byte(values), archive.Env{})
	all := new(token.Trees).Read(r)
	if r.End() != nil || all.Kind != token.Array {
		return "", "", r.Err()
	}
	var s infer.Shape
	for i := range all.Elems {
		s.Add(&all.Elems[i], nil)
	}
	expr, err = s.Expr(nil)
	if err != nil {
		return "", "", err
	}
	ty, err := archive.ParseType(expr)
	if err != nil {
		return "", "", err
	}
	var texts []string
	for i := range all.Elems {
		row := s.Append(nil, &all.Elems[i])
		check := wire.Reader{Data: row}
		if encoded.Skip(&check, ty); check.End() != nil {
			t.Fatalf("row %d is not a %s: %v", i, ty, check.Err)
		}
		texts = append(texts, string((&jsonvalue.Encoder{BareIntegers: true}).Append(nil, ty, row)))
	}
	return ty.String(), "[" + strings.Join(texts, ", ") + "]", nil
}

var cases = []struct{ values, expr, rows string }{
	{`[1, -2]`, "int64", ""},
	{`[1, 18446744073709551615]`, "uint64", ""},
	{`[1, 2.5, -0.0]`, "float64", ""},
	{`[1.0, 100000000000000000000]`, "float64", `[1, 1e+20]`},
	{`[9007199254740993, 0.5]`, "union{int64 int64, float64 float64}", `[{"int64": 9007199254740993}, {"float64": 0.5}]`},
	{`[-1, 18446744073709551615]`, "union{int64 int64, uint64 uint64}", `[{"int64": -1}, {"uint64": 18446744073709551615}]`},
	{`[1e999]`, "string", `["1e999"]`},
	{`[null, null]`, "{}", `[{}, {}]`},
	{`[true, null]`, "*bool", ""},
	{`[[], null, [1]]`, "[]int64", ""},
	{`[[{}, {}], []]`, "[]{}", ""},
	{`[{"a": null, "b": []}]`, "{a *{}, b []*{}}", ""},
	{`[{"x": 1, "y": "a"}, {"y": "b", "z": [1.5], "x": 2}]`, "{x int64, y string, z []float64}", `[{"x": 1, "y": "a", "z": null}, {"x": 2, "y": "b", "z": [1.5]}]`},
	{`[{"7": {"n": 1}}, {"8": {"n": 0.5}, "10": {"n": 2}}]`, "map[string]{n float64}", `[{"7": {"n": 1}}, {"10": {"n": 2}, "8": {"n": 0.5}}]`},
	{`[{"": 1}]`, "map[string]int64", ""},
	{`["Idle", {"Walk": 2}, null]`, "union{string string, struct {Walk int64}}", `[{"string": "Idle"}, {"struct": {"Walk": 2}}, null]`},
}

func TestTheTypeHoldsEveryValue(t *testing.T) {
	for _, c := range cases {
		if c.rows == "" {
			c.rows = c.values
		}
		if expr, rows, err := inferred(t, c.values); expr != c.expr || rows != c.rows {
			t.Errorf("%s: got %s %s and error %v, want %s %s", c.values, expr, rows, err, c.expr, c.rows)
		}
	}
}

func TestKeysThatVaryWidelyMakeAMap(t *testing.T) {
	values := "["
	for i := range 20 {
		values += fmt.Sprintf(`{"item%d": 1},`, i)
	}
	if expr, _, err := inferred(t, values+"]"); expr != "map[string]int64" {
		t.Errorf("got %s and error %v", expr, err)
	}
}

func TestValuesThatNestTooDeepAreRefused(t *testing.T) {
	if _, _, err := inferred(t, strings.Repeat("[", 300)+strings.Repeat("]", 300)); !errors.Is(err, archive.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func FuzzShape(f *testing.F) {
	for _, c := range cases {
		f.Add(c.values)
	}
	f.Fuzz(func(t *testing.T, values string) { _, _, _ = inferred(t, values) })
}
