package archivetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Random returns a small valid archive, the same one for the same seed. A hundred seeds cover every
// kind and role, with the names, values and orders that formats tend to lose.
func Random(seed uint64) *archive.Archive {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0xca124)), a: &archive.Archive{}}
	g.header()
	g.allocate()
	var b entities.Builder
	for _, id := range g.living {
		var cells []entities.Cell
		for _, s := range g.a.Schemas {
			if s.Role == archive.Component && g.IntN(3) > 0 {
				cells = append(cells, g.cell(s))
			}
		}
		b.Spawn(id, cells...)
	}
	for _, id := range g.free {
		b.Free(id)
	}
	var commands []*archive.Schema
	for _, s := range g.a.Schemas {
		for _, id := range g.owners(s.Role) {
			b.Add(id, g.cell(s))
		}
		if s.Role == archive.Command {
			commands = append(commands, s)
		}
	}
	for i := range g.IntN(1 + 4*len(commands)) {
		b.Add(archive.ID(i), g.cell(pick(g, commands...)))
	}
	return finish(&b, g.a)
}

type generator struct {
	*rand.Rand
	a            *archive.Archive
	living, free []archive.ID
	labels       int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// some returns up to n of the choices, in any order.
func some[T any](g *generator, n int, choices ...T) []T {
	choices = slices.Clone(choices)
	g.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:min(n, len(choices))]
}

func (g *generator) header() {
	a := g.a
	a.Game = pick(g, "", "colony", `a "game"`)
	a.GameVersion = pick(g, 0, 3, math.MaxInt32)
	a.Tick = pick(g, 0, 600, g.Uint64())
	a.Scene = g.IntN(4) == 0
	if g.IntN(4) > 0 {
		a.Envelope = archive.Envelope{
			Lineage: g.Uint64(), Seq: pick(g, 0, 7, g.Uint64()), Hash: g.Uint64(), LogElsewhere: g.IntN(2) == 0,
			Time: pick(g, 0, 1_800_000_000_000, -1, g.Int64()), Label: pick(g, "", "Day 12, Río\n\"side\""),
		}
		for range g.IntN(3) {
			a.Envelope.Earlier = append(a.Envelope.Earlier, archive.Earlier{Lineage: g.Uint64(), Pinned: g.IntN(2) == 0})
		}
	}
	a.Prefabs = some(g, g.IntN(5), "house", "tree/oak", "none", "12", "=1+1", "null", "épée")
	names := some(g, g.IntN(12), "game.Position", "example.com/a/stats.Health", "example.com/b/stats.Health", "stats.Health",
		"example.com/a/game.Box[example.com/a/game.Item]", "id", "id_", "prefab", "Name", "name", "with space", "a/", "Größe", `q"uote`, "../up")
	for _, name := range names {
		role := pick(g, archive.Component, archive.Role(g.IntN(int(archive.Free))), archive.Role(g.IntN(int(archive.Free))))
		expr := pick(g, g.expr(2), g.fields(2))
		if role == archive.Relation {
			expr = pick(g, "", "[]") + pick(g, "{Target entity}", "{Target entity, Value "+expr+"}")
		}
		a.Schemas = append(a.Schemas, schema(name, role, pick(g, 0, 0, 2), expr))
	}
}

func (g *generator) allocate() {
	for _, i := range g.Perm(g.IntN(24)) {
		id := archive.NewID(uint32(i+1), pick[uint32](g, 0, 0, 1, 3, math.MaxUint32))
		if g.IntN(5) == 0 {
			g.free = append(g.free, id)
		} else {
			g.living = append(g.living, id)
		}
	}
}

// owners returns the IDs of the rows of a sparse set, relation, resource or prefab state.
func (g *generator) owners(role archive.Role) (ids []archive.ID) {
	switch role {
	case archive.Sparse, archive.Relation:
		ids = g.living
	case archive.Resource:
		return some(g, g.IntN(4), archive.ID(0))
	case archive.PrefabState:
		for i := range g.a.Prefabs {
			ids = append(ids, archive.ID(i+1))
		}
	default:
	}
	return some(g, g.IntN(len(ids)+1), ids...)
}

func (g *generator) expr(depth int) string {
	if depth == 0 || g.IntN(3) == 0 {
		if g.IntN(8) == 0 {
			return pick(g, "uint8(Idle=0, Walking=1)", `int64(Low=-9223372036854775808, "a b"=1)`, `int16("1"=0, none=2)`)
		}
		return pick(g, archive.Kind(g.IntN(int(archive.String)+1)), archive.Kind(g.IntN(int(archive.String)+1)), archive.String).String()
	}
	switch g.IntN(8) {
	case 0:
		return fmt.Sprintf("[%d]%s", g.IntN(4), g.expr(depth-1))
	case 1:
		return "[]" + g.expr(depth-1)
	case 2, 3:
		return "map[" + g.expr(g.IntN(depth)) + "]" + g.expr(depth-1)
	case 4:
		return pick(g, "*", "*", "**") + g.expr(depth-1)
	case 5:
		return "union" + g.fields(depth-1)
	case 6:
		inner := g.expr(depth - 1)
		g.labels++
		return fmt.Sprintf("#%d={Value %s, Next %s#%[1]d}", g.labels, inner, pick(g, "*", "[]"))
	}
	return g.fields(depth - 1)
}

func (g *generator) fields(depth int) string {
	var fields []string
	for _, name := range some(g, g.IntN(5), "X", "Y", "x", "HP", "id", "base64", `"a.b"`, `"two words"`, "Größe", `"\"\\"`) {
		fields = append(fields, name+" "+g.expr(depth))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (g *generator) cell(s *archive.Schema) entities.Cell {
	if s.Role != archive.Relation {
		v := g.value(s.Type, 0)
		return entities.Cell{Schema: s, Row: v.Append(nil)}
	}
	targets := some(g, 1+g.IntN(3), g.living...)
	slices.SortFunc(targets, func(a, b archive.ID) int { return int(a.Index()) - int(b.Index()) })
	v := Value{Type: s.Type}
	for _, target := range targets {
		edge := g.value(s.Edge(), 0)
		edge.Elems[0].Bits = uint64(target)
		v.Elems = append(v.Elems, edge)
	}
	if s.Type.Kind != archive.Slice {
		v = v.Elems[0]
	}
	return entities.Cell{Schema: s, Row: v.Append(nil)}
}

func (g *generator) value(t *archive.Type, depth int) Value {
	v := Value{Type: t}
	add := func(t *archive.Type) { v.Elems = append(v.Elems, g.value(t, depth+1)) }
	switch t.Kind {
	case archive.String:
		v.Text = pick(g, "", "Ada", "null", "12", "1e3", "true", " padded ", "=SUM(A1)", "'quoted", "a,b;c\t\"d\"\r\ne\\", "// /* ]}",
			"日本語 🙂\u2028\ufffd", "\x00\x1f\x7f", "\xff\xfe bad", "\xed\xa0\x80", strings.Repeat("long ", 40))
	case archive.Complex64, archive.Complex128:
		add(encoded.Part(t))
		add(encoded.Part(t))
	case archive.Struct:
		for _, f := range t.Fields {
			add(f.Type)
		}
	case archive.Array:
		for range t.Len {
			add(t.Elem)
		}
	case archive.Slice, archive.Map:
		n := pick(g, -1, 0, 1, 2, 3)
		if t.Elem.Size() >= 0 && t.Elem.Size() < 4 && t.Kind == archive.Slice && g.IntN(8) == 0 {
			n = 130 // its count takes two bytes
		}
		v.Nil = n < 0 || depth > 5
		if v.Nil {
			break
		}
		for range n {
			if t.Key != nil {
				add(t.Key)
			}
			add(t.Elem)
		}
		if t.Key != nil && !t.Key.Holds(archive.Float64) && !t.Key.Holds(archive.Pointer) {
			v.Elems = distinctKeys(v.Elems)
		}
	case archive.Pointer:
		v.Nil = depth > 5 || g.IntN(3) == 0
		if !v.Nil {
			add(t.Elem)
		}
	case archive.Union:
		n := g.IntN(len(t.Fields) + 1)
		v.Nil = n == 0
		if !v.Nil {
			v.Bits = uint64(n - 1)
			add(t.Fields[n-1].Type)
		}
	default:
		v.Bits = g.bits(t)
	}
	return v
}

func distinctKeys(elems []Value) (kept []Value) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(elems, 2) {
		if key := string(pair[0].Append(nil)); !seen[key] {
			seen[key] = true
			kept = append(kept, pair...)
		}
	}
	return kept
}

func (g *generator) bits(t *archive.Type) uint64 {
	sign := uint64(1) << (8*t.Size() - 1)
	switch t.Kind {
	case archive.Bool:
		return g.Uint64N(2)
	case archive.Prefab:
		return g.Uint64N(uint64(len(g.a.Prefabs) + 1))
	case archive.Entity:
		return uint64(pick(g, slices.Concat(g.living, g.free, []archive.ID{0, 0, archive.NewID(1000, 2)})...))
	case archive.Float32:
		return pick(g, 0, sign, 1, 0x7f800000, 0xff800000, 0x7fc00000, 0xffa00001, 0x7f7fffff, uint64(g.Uint32()), uint64(math.Float32bits(g.Float32())))
	case archive.Float64:
		return pick(g, 0, sign, 1, 0x7ff<<52, 0xfff<<52, 0x7ff8<<48|1, 0xfff4<<48|7, g.Uint64(), math.Float64bits(g.Float64()), math.Float64bits(1e18))
	default:
		if len(t.Members) > 0 && g.IntN(3) > 0 {
			return pick(g, t.Members...).Value
		}
		return pick(g, 0, 1, 42, sign, sign-1, math.MaxUint64, 1<<53+1, g.Uint64())
	}
}
