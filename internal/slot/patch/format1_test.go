package patch_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// shuffled returns some tables of a, with rows that are dropped, repeated, and mixed across columns. That is
// no valid world, but patches do not care.
func shuffled(r *rand.Rand, a *archive.Archive) *archive.Archive {
	next := *a
	next.Tick, next.Tables = r.Uint64(), nil
	for _, t := range a.Tables {
		if r.IntN(5) == 0 {
			continue
		}
		length, odds := []int{1, len(t.IDs), 100, 1 + r.IntN(100)}[r.IntN(4)], []int{2, 30, 1000}[r.IntN(3)]
		pick := func(row int) int {
			if r.IntN(odds) == 0 {
				return r.IntN(len(t.IDs))
			}
			return row % len(t.IDs)
		}
		u := &archive.Table{Role: t.Role, Columns: make([]archive.Column, len(t.Columns))}
		for row := range length {
			u.IDs = append(u.IDs, t.IDs[pick(row)])
			for i, c := range t.Columns {
				u.Columns[i].Schema = c.Schema
				u.Columns[i].Append(c.Row(pick(row)))
			}
		}
		next.Tables = append(next.Tables, u)
	}
	return &next
}

func TestPlayerFollowsTheShadowInFormat1(t *testing.T) {
	for seed := range uint64(100) {
		r, source := rand.New(rand.NewPCG(seed, 0)), archivetest.Random(seed)
		shadow, player := patch.NewShadow(source.Clone()), patch.NewPlayer(source.Clone())
		for step := range 12 {
			if r.IntN(3) == 0 {
				source.Prefabs = append(slices.Clip(source.Prefabs), string(rune('A'+step)))
			}
			if r.IntN(8) == 0 { // a whole patch needs none of those before it
				shadow.Advance(nil, shuffled(r, source))
				shadow.Forget()
			}
			now := shuffled(r, source)
			p, _ := shadow.Advance([]byte("x"), now)
			if err := player.Apply(p[1:]); err != nil || patch.Tick(p[1:]) != now.Tick {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			if step%3 == 2 && player.Archive().Digest(archive.Env{}) != now.Digest(archive.Env{}) {
				t.Fatalf("seed %d, step %d: %v", seed, step, archivetest.Diff(player.Archive(), now))
			}
			now.Tick = 1
			if p, changed := shadow.Advance(nil, now); changed || len(p) != patch.MinSize {
				t.Fatalf("seed %d, step %d: the patch for no change is % x", seed, step, p)
			}
		}
	}
}

func cells(t testing.TB, expr string, rows ...[]byte) *archive.Archive {
	s, err := archive.NewSchema("Cell", archive.Component, 0, expr)
	if err != nil {
		t.Fatal(err)
	}
	table := &archive.Table{Columns: []archive.Column{{Schema: s}}}
	for i, row := range rows {
		table.IDs = append(table.IDs, archive.ID(i+1))
		table.Columns[0].Append(row)
	}
	return &archive.Archive{Tick: 7, Schemas: []*archive.Schema{s}, Tables: []*archive.Table{table}}
}

func TestFormat1HasItsDocumentedLayout(t *testing.T) {
	shadow := patch.NewShadow(cells(t, "uint8", []byte{10}, []byte{20}, []byte{30}))
	got, _ := shadow.Advance(nil, cells(t, "uint8", []byte{10}, []byte{21}, []byte{30}, []byte{40}))
	want := []byte{7, 0, 0 /* table */, 0, 1, 0, 4 /* IDs */, 0, 4, 0, 0, 0, 0, 0, 0, 0 /* Cell */, 1, 1, 21, 0, 40}
	if !bytes.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

// The comparison goes by blocks, words and bytes, and differs in wasm.
func TestOneChangedByteIsSeenAnywhereAndCostsOneRow(t *testing.T) {
	zeros := cells(t, "[13]uint8", slices.Repeat([][]byte{make([]byte, 13)}, 61)...)
	for i := range zeros.Tables[0].Columns[0].Data {
		now, player := zeros.Clone(), patch.NewPlayer(zeros.Clone())
		now.Tables[0].Columns[0].Data[i] = 0x80
		p, changed := patch.NewShadow(zeros.Clone()).Advance(nil, now)
		if err := player.Apply(p); err != nil || !changed || len(p) != 11+13 {
			t.Fatalf("byte %d: %v, and the patch % x", i, err, p)
		}
		archivetest.Equal(t, player.Archive(), now)
	}
}
