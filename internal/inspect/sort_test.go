package inspect_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/persist/archive"
)

func sortsLikeGo[T cmp.Ordered](t *testing.T, expr string, next func() T) {
	t.Helper()
	for _, n := range []int{0, 1, 40, 5000} {
		values, rows := make([]T, n+1), make([]string, n)
		for i := range rows {
			if values[i+1] = next(); i%7 != 3 {
				rows[i] = fmt.Sprintf(`{"F": %#v}`, values[i+1])
			}
		}
		w := column("{F "+expr+"}", rows...)
		for _, descending := range []bool{false, true} {
			got := must(w.Query(t.Context(), ""))
			slices.Reverse(got)
			want := slices.Clone(got)
			slices.SortStableFunc(want, func(a, b archive.ID) int {
				if rows[a-1] == "" || rows[b-1] == "" {
					return min(len(rows[b-1]), 1) - min(len(rows[a-1]), 1)
				} else if descending {
					a, b = b, a
				}
				return cmp.Compare(values[a], values[b])
			})
			if err := must(w.Path("V")).Sort(t.Context(), got, descending); err != nil || !slices.Equal(got, want) {
				t.Errorf("%d of %s, descending %v: wrong order, %v", n, expr, descending, err)
			}
		}
	}
}

func TestSortingIsStableAndPutsTheAbsentLast(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	sortsLikeGo(t, "int8", func() int8 { return int8(r.Int()) })
	sortsLikeGo(t, "int64", func() int64 { return int64(r.Uint64()) >> r.IntN(64) })
	sortsLikeGo(t, "int64", func() int64 { return int64(r.IntN(3))<<61 | int64(r.IntN(5000)) })
	sortsLikeGo(t, "float64", func() float64 { return r.NormFloat64() * math.Pow(10, float64(r.IntN(40)-20)) })
	sortsLikeGo(t, "float32", func() float32 { return float32(r.IntN(100)) / -8 })
	sortsLikeGo(t, "string", func() string { return strings.Repeat("ab", r.IntN(45)) + strconv.Itoa(r.IntN(300))[r.IntN(2):] })
}

func TestEveryKindHasAnOrder(t *testing.T) {
	for _, c := range []struct {
		expr, want string
		rows       []string
	}{
		{"float64", "3 4 2 1", []string{`"NaN"`, `"Infinity"`, `"-Infinity"`, "0"}},
		{"prefab", "3 2 1", []string{`"oak"`, `"elm"`, "null"}},
		{"entity", "2 1", []string{`"2"`, `"1v9"`}},
		{"[]int8", "2 3 1", []string{"[1, 1]", "null", "[9]"}},
		{"string", "3 2 1", []string{`"a\u0000\u0000"`, `"a\u0000"`, `"a"`}},
		{"{}", "2 1", []string{"", "{}"}},
	} {
		w := column(c.expr, c.rows...)
		ids := must(w.Query(t.Context(), ""))
		if err := must(w.Path("V")).Sort(t.Context(), ids, false); err != nil || list(ids) != c.want {
			t.Errorf("%s: %v, %v", c.expr, ids, err)
		}
	}
}

func TestNumbersLeavesOutEntitiesThatHaveNone(t *testing.T) {
	got := map[int]float64{}
	ids := []archive.ID{archive.NewID(4, 2), 1, 2, 3, 999}
	err := must(sample().Path("Burning")).Numbers(t.Context(), ids, func(i int, x float64, _ uint64) { got[i] = x })
	if fmt.Sprint(got) != "map[0:3 2:9]" || err != nil {
		t.Error(got, err)
	}
}
