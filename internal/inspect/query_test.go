package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

var sampleQueries = map[string]string{
	"": "1 2 4v2 6", "Position": "1 2 4v2", "!Position": "6", "Burning": "2 4v2", "Unused": "", "Likes": "1",
	"example.com/game.Health": "4v2", "game.Health.HP == 0": "4v2", "`example.com/game.Dead`": "4v2",
	"Health.HP < 10 && !Dead": "", "Health.HP<10&&Dead": "4v2", "not Dead AND (Burning or Likes)": "1 2", "Dead || Name && Burning": "2 4v2",
	"Health.HP != 5": "4v2", "!(Health.HP == 5)": "1 2 4v2 6", "10 > Health.HP": "4v2", "Health.HP = 0": "4v2",
	"Position.X == 0.1": "2", "Position.X >= -3 && Position.Y < 1e-8": "4v2", "Position.X < Position.Y": "1 2 4v2",
	"Health.HP < Health.Max": "4v2", "Burning.Left > Position.X": "2 4v2", "Burning > 5": "2", "Odds.Debt < Health.HP": "4v2",
	"Unit.State == Idle": "2", "Unit.State == 1": "1", `Unit.State != "Idle"`: "1", "Unit.State > Idle": "1",
	"Unit.Kind == house": "1", `Unit.Kind == "oak"`: "", "Unit.Kind == none": "2", "Unit.Kind": "1", "Unit.Kind == nil": "2",
	"Unit.Target == 4v2": "1", "Unit.Target == 4": "", "Unit.Target != none": "1 2", "ChildOf == 1": "2", "Likes == 4v2": "1", "Likes.Value < 0": "1",
	"id == 4": "4v2", "id == 4v1": "", "id == 4v2": "4v2", "id > 2": "4v2 6", "id != 2 && id <= 4": "1 4v2", "id == 3": "",
	"Unit.Items[0].ID == 7": "1", "Unit.Items[1]": "", "Unit.Items[*].Count == 2": "1", "Unit.Items.Count > 1": "1", "Unit.Items == nil": "2",
	"len(Unit.Items) == 0": "2", "len(Name) > 3": "2", "len(Unit.Skills)": "1", "Unit.Skills.art < 0": "1", `Unit.Skills["mining"] == 3`: "1",
	"Unit.Skills[*] == 3": "1", "Unit.Skills[#0] == -1": "1", "Unit.Skills != nil": "1 2",
	"Unit.Weapon == Sword": "1", "Unit.Weapon.Fists": "", "Unit.Weapon.Sword.Edge == 0.7": "1", "Unit && !Unit.Weapon": "2",
	`Name == "Ada"`: "1", `Name == 'ada'`: "", `Name > "B"`: "2", `Name ~ "AD"`: "1", "Name ~ zoË": "2", `Name !~ "ad"`: "2", `Name == "Zo\u00eb \"Z\""`: "2",
	`"MINING"`: "1", `"hous"`: "1", `"z" || "ada"`: "1 2", `Unit ~ "art"`: "1", `!"a"`: "2 4v2 6",
	"Odds.On": "none", "!Odds.On": "", "Odds.Seed == 18446744073709551615": "none", "Odds.Seed == 18446744073709551614": "", "Odds.Seed == 0xffffffffffffffff": "none",
	"Odds.Debt == -9007199254740993": "none", "Odds.Debt < -9007199254740993": "", "Odds.On && Dead": "4v2", "Odds.On == false || Dead": "4v2",
	"Odds.Floats[0] == 0": "none", "Odds.Floats[2] == NaN": "none", "Odds.Floats[1] > 0": "", "Odds.Floats[1] != 0": "none", "Odds.Floats < -1e999": "none",
	"Odds.Floats[3] == -Inf": "none", "Odds.Large.Imag == -4": "none", "Odds.Chain.Next.Next == nil": "none", `Odds.Raw == "\xff\x00"`: "none",
}

func TestQueriesFindWhatTheySay(t *testing.T) {
	w := sample()
	for query, want := range sampleQueries {
		if ids, err := w.Query(t.Context(), query); err != nil || list(ids) != want {
			t.Errorf("%s: [%s], %v; want [%s]", query, list(ids), err, want)
		}
	}
}

func TestAFaultInAQueryIsPointedAt(t *testing.T) {
	w := sample()
	for _, c := range [][3]string{
		{"Helth.HP < 10", "Helth", "this save has nothing named Helth; the nearest is Health"},
		{"game.Helth.HP", "game.Helth", "this save has nothing named game.Helth; the nearest is game.Health"},
		{"Dead && Health.hp < 10", "hp", "Health has no field hp; the nearest is HP"},
		{"Health.HP < Health.Mx", "Mx", "Health has no field Mx; the nearest is Max"},
		{"Health < 10", "Health", "Health is of type {HP int32, Max int32}; compare a field, such as Health.HP"},
		{"Dead == true", "Dead", "Dead is a tag; write Dead or !Dead"},
		{"Unit.State == Walkin", "Walkin", "the enum has no member Walkin; the nearest is Walking"},
		{"Unit.Kind == hose", "hose", `this save has no prefab "hose"; the nearest is house`},
		{"Unit.Kind < oak", "<", "Unit.Kind is of type prefab, which has no order; use == or !="},
		{"Name == Ada", "Ada", "the field is text; put Ada in quotes"},
		{"Health.HP < 1o", "1o", `"1o" is not a number`},
		{"Health.HP == Name", "==", "Health.HP is of type int32, and cannot be compared with Name, which is of type string"},
		{`Health ~ "a"`, "Health", "Health holds no text: it is of type {HP int32, Max int32}"},
		{"Odds.Floats[4] == 0", "[4]", "Odds.Floats has 4 elements, counted from 0"},
		{"Move", "Move", "Move is a command; a query looks at entities and resources"},
		{"Health.HP <", "", "a name or a value is missing at the end"},
		{"(Dead || Name", "(", "this ( is never closed"},
		{"Dead)", ")", "this ) closes nothing"},
		{"Dead Name", "Name", "expected && or || or a comparison here"},
		{"Dead & Name", "&", "expected && or || or a comparison here"},
		{`Name == "Ada`, `"Ada`, "this quote is never closed"},
		{strings.Repeat("!", 300) + "Dead", "!", "the query is nested too deeply"},
	} {
		_, err := w.Query(t.Context(), c[0])
		if e, ok := errors.AsType[*inspect.SyntaxError](err); !ok || c[0][e.Start:e.End] != c[1] || e.Message != c[2] {
			t.Errorf("%s: %#v", c[0], err)
		}
	}
}

var operators = map[string]func(int) bool{
	"==": func(c int) bool { return c == 0 }, "!=": func(c int) bool { return c != 0 },
	"<": func(c int) bool { return c < 0 }, "<=": func(c int) bool { return c <= 0 },
	">": func(c int) bool { return c > 0 }, ">=": func(c int) bool { return c >= 0 },
}

var edges = map[string][]string{
	"int32":   {"-2147483648", "-1", "16777217"},
	"float32": {"-1", "0.5", "16777216"},
	"int8":    {"-128", "-1", "0", "127"},
	"uint16":  {"0", "255", "65535"},
	"int64":   {"-9223372036854775808", "-9223372036854775807", "-9007199254740993", "-1", "0", "9007199254740992", "9007199254740993", "9223372036854775807"},
	"uint64":  {"0", "9007199254740993", "9223372036854775807", "9223372036854775808", "18446744073709551614", "18446744073709551615"},
	"float64": {"-9223372036854775808", "-0.5", "0", "9007199254740992", "9223372036854775808", "18446744073709551616"},
}

func exactOrder(a, b string) int {
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y)
}

func TestIntegersCompareExactlyWithAnyNumber(t *testing.T) {
	constants := []string{"-1e40", "-9223372036854775809", "-128.5", "-0.0", "1e-30", "1e3", "126.99999999999999999999", "9007199254740992.5", "18446744073709551614.5", "1e400"}
	for _, values := range edges {
		constants = append(constants, values...)
	}
	for kind, values := range edges {
		if strings.HasPrefix(kind, "float") {
			continue
		}
		w := column(kind, values...)
		for _, constant := range constants {
			for op, holds := range operators {
				var want []archive.ID
				for i, v := range values {
					if holds(exactOrder(v, constant)) {
						want = append(want, archive.ID(i+1))
					}
				}
				if got := must(w.Query(t.Context(), "V "+op+" "+constant)); !slices.Equal(got, want) {
					t.Errorf("%s %s %s: %v, want %v of %v", kind, op, constant, got, want, values)
				}
			}
		}
	}
}

func TestFieldsOfAnyNumericKindsCompareExactly(t *testing.T) {
	for left, lefts := range edges {
		for right, rights := range edges {
			var rows []string
			var orders []int
			for _, a := range lefts {
				for _, b := range rights {
					rows, orders = append(rows, fmt.Sprintf(`{"A": %s, "B": %s}`, a, b)), append(orders, exactOrder(a, b))
				}
			}
			w := column("{A "+left+", B "+right+"}", rows...)
			for op, holds := range operators {
				got := must(w.Query(t.Context(), "V.A "+op+" V.B"))
				for i, order := range orders {
					if slices.Contains(got, archive.ID(i+1)) != holds(order) {
						t.Errorf("%s %s %s is wrong for %s", left, op, right, rows[i])
					}
				}
			}
		}
	}
}

func TestNaNIsOnlyUnequalToAnotherField(t *testing.T) {
	for _, tail := range [][2]string{{"", ""}, {", S string", `, "S": ""`}} { // rows of fixed and of variable size
		w := column("{A float32, B float64"+tail[0]+"}", `{"A": "NaN", "B": "NaN"`+tail[1]+"}", `{"A": 1, "B": "NaN"`+tail[1]+"}", `{"A": -0.0, "B": 0`+tail[1]+"}")
		for op, want := range map[string]string{"==": "3", "!=": "1 2", "<": "", "<=": "3", ">": "", ">=": "3"} {
			if got := list(must(w.Query(t.Context(), "V.A "+op+" V.B"))); got != want {
				t.Errorf("%s%s: %s", op, tail[0], got)
			}
		}
	}
}

func TestLogicAgreesWithGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]int, 190) // 0 is an entity without V
	rows := make([]string, len(values))
	for i := range values {
		if values[i] = random.IntN(8); values[i] > 0 {
			rows[i] = fmt.Sprint(values[i])
		}
	}
	var expr func(depth int) (string, func(int) bool)
	expr = func(depth int) (string, func(int) bool) {
		if n := random.IntN(8); depth == 0 {
			return fmt.Sprint("V < ", n), func(v int) bool { return v > 0 && v < n }
		}
		a, f := expr(random.IntN(depth))
		b, g := expr(depth - 1)
		c, h := expr(0)
		if random.IntN(2) == 0 {
			return "(" + a + " || !" + b + " && " + c + ")", func(v int) bool { return f(v) || !g(v) && h(v) }
		}
		return "(not " + a + " and " + b + " or " + c + ")", func(v int) bool { return !f(v) && g(v) || h(v) }
	}
	for i := range 200 {
		n := len(rows) - i%130 // across the ends of the words of a set
		query, holds := expr(3)
		var want []archive.ID
		for i, v := range values[:n] {
			if holds(v) {
				want = append(want, archive.ID(i+1))
			}
		}
		if got := must(table(archive.Role(i%2), "V", "int8", rows[:n]...).Query(t.Context(), query)); !slices.Equal(got, want) {
			t.Fatalf("%s: %v, want %v", query, got, want)
		}
	}
}

func TestCompletionOffersWhatFits(t *testing.T) {
	w := sample()
	for typed, want := range map[string]string{
		"He|": "Health", "Dead && !un|": "Dead && !Unit, Dead && !Unused", "Health.|": "Health.HP, Health.Max", "Health.m|ax < 3": "Health.Max < 3",
		"Unit.Items.c|": "Unit.Items.Count", "len(Unit.Sk|": "len(Unit.Skills", "Unit.State == |": "Unit.State == Idle, Unit.State == Walking",
		`Unit.Kind != "ho|`: `Unit.Kind != "house"`, `Unit.Kind == "o|"`: `Unit.Kind == "oak", Unit.Kind == "house"`, "Unit.Weapon==s|": "Unit.Weapon==Sword, Unit.Weapon==Fists",
		"Health.HP < 3 |": "Health.HP < 3 &&, Health.HP < 3 ||", "Health.HP < Hea|": "Health.HP < Health", `"He|`: "", "Nope.|": "",
	} {
		cursor := strings.LastIndex(typed, "|")
		query := typed[:cursor] + typed[cursor+1:]
		start, end, choices := w.Complete(query, cursor)
		var got []string
		for _, c := range choices {
			got = append(got, query[:start]+c.Text+query[end:])
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: %q", typed, got)
		}
	}
}

func TestLongWorkReportsProgressAndStops(t *testing.T) {
	w := column("int8", slices.Repeat([]string{"1"}, 100_000)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reports []string
	ctx = inspect.WithProgress(ctx, func(stage string, done, total int) {
		if reports = append(reports, fmt.Sprint(stage, " ", done, "/", total)); done > 0 {
			cancel()
		}
	})
	if _, err := w.Query(ctx, "V > 0"); !errors.Is(err, context.Canceled) || !slices.Equal(reports, []string{"searching 0/100000", "searching 32768/100000"}) {
		t.Errorf("%v after %q", err, reports)
	}
}

func FuzzQuery(f *testing.F) {
	for query := range sampleQueries {
		f.Add(query, uint8(0))
	}
	worlds := []*inspect.World{sample()}
	for seed := range uint64(15) {
		w := inspect.NewWorld(archivetest.Random(seed))
		worlds = append(worlds, w)
		for _, s := range w.Archive.Schemas {
			for _, p := range w.Fields(s) {
				f.Add(fmt.Sprintf("%s == %[1]s", p), uint8(seed+1))
			}
		}
	}
	f.Fuzz(func(t *testing.T, query string, world uint8) {
		w := worlds[int(world)%len(worlds)]
		if start, end, _ := w.Complete(query, len(query)*int(world)/16); start > end || end > len(query) {
			t.Fatalf("completion replaces %d to %d", start, end)
		}
		all := must(w.Query(t.Context(), ""))
		if p, err := w.Path(query); err == nil {
			for _, id := range all {
				p.Text(id, 20)
				_, _ = w.Set(id, query, "1")
			}
			must(p, p.Sort(t.Context(), slices.Clone(all), true))
		}
		w.Mentions(query)
		ids, err := w.Query(t.Context(), query)
		if err != nil {
			if e, ok := errors.AsType[*inspect.SyntaxError](err); !ok || e.Start < 0 || e.Start > e.End || e.End > len(query) {
				t.Fatalf("%#v", err)
			}
			return
		}
		if rest, err := w.Query(t.Context(), "!("+query+")"); err == nil && len(ids)+len(rest) != len(all) && list(append(ids, rest...)) != "none" {
			t.Fatalf("%v and its opposite %v are not %v", ids, rest, all)
		}
	})
}
