package patch_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A game is a world of entities that are spawned, despawned, edited and moved between tables at random.
type game struct {
	*rand.Rand
	schemas []*archive.Schema
	tables  [][]entity // by the set of components, a bit for each
	prefabs []string
	lastID  archive.ID
}

type entity struct {
	id     archive.ID
	values [][]byte // for each schema, whether or not the entity has it
}

func newGame(t testing.TB, seed uint64) *game {
	g := &game{Rand: rand.New(rand.NewPCG(seed, 0))}
	for i, expr := range []string{"[13]uint8", "[203]uint8", "string", "string", "{}"} {
		schema, err := archive.NewSchema("C"+strconv.Itoa(i), archive.Component, 0, expr)
		if err != nil {
			t.Fatal(err)
		}
		g.schemas = append(g.schemas, schema)
	}
	g.tables = make([][]entity, 1<<len(g.schemas))
	for range 30 {
		g.spawn()
	}
	return g
}

// noise returns bytes that are random, nearly all zero, or repeating.
func noise(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	style, period := r.IntN(3), 1+r.IntN(30)
	for i := range b {
		switch {
		case style == 1 && r.IntN(20) > 0:
		case style == 2 && i >= period:
			b[i] = b[i-period]
		default:
			b[i] = byte(r.Uint32())
		}
	}
	return b
}

// mutate returns a copy of b with a few overwrites, insertions, removals and repeats.
func mutate(r *rand.Rand, b []byte) []byte {
	b = slices.Clone(b)
	for range 1 + r.IntN(4) {
		at := r.IntN(len(b) + 1)
		n := min(r.IntN([]int{2, 20, 600}[r.IntN(3)]), len(b)-at)
		switch r.IntN(4) {
		case 0:
			copy(b[at:], noise(r, n))
		case 1:
			b = slices.Insert(b, at, noise(r, r.IntN(300))...)
		case 2:
			b = slices.Delete(b, at, at+n)
		case 3:
			b = slices.Insert(b, r.IntN(len(b)+1), slices.Clone(b[at:at+n])...)
		}
	}
	return b
}

func (g *game) someTable() int { return []int{0, 7, 15, 14, 31, g.IntN(32)}[g.IntN(6)] }

func (g *game) spawn() {
	g.lastID++
	e := entity{id: g.lastID}
	for _, size := range []int{13, 203, g.IntN(20), g.IntN(3000), 0} {
		e.values = append(e.values, noise(g.Rand, size))
	}
	table := g.someTable()
	g.tables[table] = append(g.tables[table], e)
}

func (g *game) step() {
	for range g.IntN([]int{2, 6, 60}[g.IntN(3)]) {
		table := g.someTable()
		rows := g.tables[table]
		if len(rows) == 0 || g.IntN(8) == 0 {
			g.spawn()
			continue
		}
		row := g.IntN(len(rows))
		e := rows[row]
		column := g.IntN(4)
		value := mutate(g.Rand, e.values[column])
		if size := g.schemas[column].Type.Size(); size >= 0 {
			value = append(value, make([]byte, size)...)[:size]
		}
		e.values[column] = value
		if g.IntN(3) == 0 {
			rows[row] = rows[len(rows)-1]
			g.tables[table] = rows[:len(rows)-1]
			if other := g.someTable(); g.IntN(2) == 0 {
				g.tables[other] = append(g.tables[other], e)
			}
		}
	}
	if g.IntN(4) == 0 {
		g.prefabs = append(g.prefabs, strconv.FormatUint(g.Uint64(), 36))
	}
}

func (g *game) archive() *archive.Archive {
	a := &archive.Archive{Tick: g.Uint64() >> g.IntN(64), Schemas: slices.Clone(g.schemas), Prefabs: slices.Clone(g.prefabs)}
	for set, rows := range g.tables {
		t := &archive.Table{}
		for _, e := range rows {
			t.IDs = append(t.IDs, e.id)
		}
		for i, schema := range g.schemas {
			if set&(1<<i) == 0 {
				continue
			}
			c := archive.Column{Schema: schema}
			for _, e := range rows {
				if schema.Type.Size() < 0 {
					c.Append(text(e.values[i]))
				} else {
					c.Append(e.values[i])
				}
			}
			t.Columns = append(t.Columns, c)
		}
		a.Tables = append(a.Tables, t)
	}
	return withFree(a, g.lastID)
}

// withFree makes a valid, by giving it a free list with the indices up to last that no entity has.
func withFree(a *archive.Archive, last archive.ID) *archive.Archive {
	free := &archive.Table{Role: archive.Free}
	for id := archive.ID(1); id <= last; id++ {
		if !slices.ContainsFunc(a.Tables, func(t *archive.Table) bool { return slices.Contains(t.IDs, id) }) {
			free.IDs = append(free.IDs, id)
		}
	}
	a.Tables = append(a.Tables, free)
	a.Sort()
	return a
}

func text(b []byte) []byte { return append(binary.AppendUvarint(nil, uint64(len(b))), b...) }

// hints are true, since they come from comparing two states, but also name some rows that are unchanged.
type hints map[[2]int][]patch.Range

func (h hints) Changed(table, column int) ([]patch.Range, bool) {
	rows, known := h[[2]int{table, column}]
	return rows, known
}

func hintsBetween(r *rand.Rand, old, now *archive.Archive) hints {
	h := hints{}
	for i, t := range now.Tables {
		at, found := slices.BinarySearchFunc(old.Tables, t, (*archive.Table).Compare)
		for column := patch.IDs; column < len(t.Columns); column++ {
			var rows []patch.Range
			for row := 0; found && row < min(len(t.IDs), len(old.Tables[at].IDs)); row++ {
				same := t.IDs[row] == old.Tables[at].IDs[row]
				if column != patch.IDs {
					same = bytes.Equal(t.Columns[column].Row(row), old.Tables[at].Columns[column].Row(row))
				}
				if !same || r.IntN(5) == 0 {
					rows = append(rows, patch.Range{From: row, To: row + 1})
				}
			}
			if r.IntN(4) > 0 {
				h[[2]int{i, column}] = rows
			}
		}
	}
	return h
}

func TestPlayerAndDigestFollowTheShadow(t *testing.T) {
	for seed := range uint64(60) {
		g := newGame(t, seed)
		states := []*archive.Archive{g.archive()}
		shadow, player := patch.NewShadow(states[0].Clone()), patch.NewPlayer(states[0].Clone())
		for step := range 25 {
			last := states[len(states)-1]
			g.step()
			now := g.archive()
			if g.IntN(5) == 0 {
				now = states[g.IntN(len(states))] // a rewind
			}
			states = append(states, now)

			var o patch.Options
			if g.IntN(2) == 0 {
				o.Hints = hintsBetween(g.Rand, last, now)
			}
			whole := g.IntN(12) == 0
			if whole {
				shadow.Forget()
			}
			var p []byte
			format := 2
			if g.IntN(5) == 0 && len(now.Prefabs) >= len(last.Prefabs) && slices.Equal(last.Prefabs, now.Prefabs[:len(last.Prefabs)]) {
				format = 1
				p, _ = shadow.Advance([]byte("x"), now)
			} else {
				p, _ = shadow.Diff([]byte("x"), now, o)
			}
			p = p[1:]
			if patch.Tick(p) != now.Tick || patch.Format(p) != format || patch.IsWhole(p) != whole {
				t.Fatalf("seed %d, step %d: the patch starts with % x", seed, step, p[:min(len(p), 12)])
			}
			if err := player.Apply(p); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			clear(p) // the player must not have kept any of it

			if err := archivetest.Diff(shadow.Archive(), now); err != nil {
				t.Fatalf("seed %d, step %d: the shadow: %v", seed, step, err)
			}
			if got, want := shadow.Digest(nil), documentedDigest(now); got != want {
				t.Fatalf("seed %d, step %d: the digest is %x, not %x", seed, step, got, want)
			}
			if step%4 == 0 { // in between, the player's rows stay loose
				archivetest.Equal(t, player.Archive(), now)
				if err := player.Verify(shadow.Digest(nil)); err != nil {
					t.Fatalf("seed %d, step %d: %v", seed, step, err)
				}
			}
		}
	}
}

func TestBetweenLeadsEitherWayAndChangesNeitherState(t *testing.T) {
	for seed := range uint64(30) {
		g := newGame(t, seed)
		first := g.archive()
		for range 10 {
			g.step()
		}
		last := g.archive()
		firstCopy, lastCopy := first.Clone(), last.Clone()
		player := patch.NewPlayer(first.Clone())
		for _, leg := range [][2]*archive.Archive{{first, last}, {last, first}} {
			if err := player.Apply(patch.Between(nil, leg[0], leg[1], func() {})); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			archivetest.Equal(t, player.Archive(), leg[1])
		}
		archivetest.Equal(t, first, firstCopy)
		archivetest.Equal(t, last, lastCopy)
	}
}

func TestEveryRoleAndKindOfValueIsBuiltAndDropped(t *testing.T) {
	for seed := range uint64(100) {
		full := archivetest.Random(seed)
		empty := full.Clone()
		empty.Tables, empty.Prefabs = nil, nil
		player := patch.NewPlayer(empty.Clone())
		for _, leg := range [][2]*archive.Archive{{empty, full}, {full, empty}} {
			if err := player.Apply(patch.Between(nil, leg[0], leg[1], nil)); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			archivetest.Equal(t, player.Archive(), leg[1])
		}
	}
}

func TestOnlyAChangeBeyondTheTickCounts(t *testing.T) {
	g := newGame(t, 1)
	last := g.archive()
	shadow := patch.NewShadow(last.Clone())
	seen := map[bool]int{}
	for step := range 200 {
		g.step()
		now := g.archive()
		last.Tick = now.Tick
		want := archivetest.Diff(last, now) != nil
		if _, result := shadow.Diff(nil, now, patch.Options{}); result.Changed != want {
			t.Fatalf("step %d: Changed is %v", step, result.Changed)
		}
		seen[want]++
		last = now
	}
	if seen[true] == 0 || seen[false] == 0 {
		t.Fatalf("the steps did not cover both cases: %v", seen)
	}
}

func TestRowsOutsideAHintAreLeftForALaterPatch(t *testing.T) {
	for _, size := range []int{3, 200} {
		expr := "[" + strconv.Itoa(size) + "]uint8"
		zero, one := make([]byte, size), bytes.Repeat([]byte{1}, size)
		old, now := cells(t, expr, zero, zero, zero), cells(t, expr, one, one, one, one)
		shadow, player := patch.NewShadow(old.Clone()), patch.NewPlayer(old.Clone())
		shadow.Digest(nil)
		onlyRow1 := hints{{0, 0}: {{From: 1, To: 2}}}
		for i, want := range []*archive.Archive{cells(t, expr, zero, one, zero, one), now} {
			p, _ := shadow.Diff(nil, now, []patch.Options{{Hints: onlyRow1}, {}}[i])
			if err := player.Apply(p); err != nil {
				t.Fatal(err)
			}
			archivetest.Equal(t, player.Archive(), want)
			if err := player.Verify(shadow.Digest(nil)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func checkEdit(t *testing.T, e *patch.Editor, old, now []byte) []byte {
	t.Helper()
	edit := e.Append(nil, old, now)
	got, err := patch.ApplyEdit([]byte("x"), old, edit, len(now))
	if err != nil || !bytes.Equal(got[1:], now) {
		t.Fatalf("an edit from %d bytes to %d gave %d: %v", len(old), len(now), len(got)-1, err)
	}
	return edit
}

func TestAnEditMakesTheNewBytesAndIsNeverMuchLonger(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var e patch.Editor
	for range 3000 {
		old := append(noise(r, r.IntN(1500)), noise(r, r.IntN(1500))...)
		now := mutate(r, old)
		edit := checkEdit(t, &e, old, now)
		if len(edit) > len(now)+len(now)/8+16 || (len(edit) == 0) != bytes.Equal(old, now) {
			t.Fatalf("an edit to %d bytes has %d", len(now), len(edit))
		}
	}
}
