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

// costsAtMost checks that the patch from old to now is right, and has at most limit bytes.
func costsAtMost(t *testing.T, limit int, old, now *archive.Archive) patch.Result {
	t.Helper()
	shadow, player := patch.NewShadow(old.Clone()), patch.NewPlayer(old.Clone())
	shadow.Digest(nil)
	p, result := shadow.Diff(nil, now, patch.Options{})
	if err := player.Apply(p); err != nil {
		t.Fatal(err)
	}
	archivetest.Equal(t, player.Archive(), now)
	if err := player.Verify(shadow.Digest(nil)); err != nil {
		t.Fatal(err)
	}
	if len(p) > limit {
		t.Errorf("the patch has %d bytes, and should have at most %d", len(p), limit)
	}
	if result.Cost != player.Cost() {
		t.Errorf("the shadow expects a cost of %d, and the player finds %d", result.Cost, player.Cost())
	}
	return result
}

func random(seed uint64, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(b)
	return b
}

// grids returns bytes such as games hold in bulk.
func grids(n int) map[string][]byte {
	r := rand.New(rand.NewPCG(1, 0))
	few, sparse, records := random(2, n), make([]byte, n), make([]byte, n)
	for i := range few {
		few[i] %= 4
	}
	for range n / 100 {
		sparse[r.IntN(n)] = byte(1 + r.IntN(3))
	}
	for i := 0; i+20 <= n; i += 20 {
		binary.LittleEndian.PutUint32(records[i:], uint32(i/20))
		records[i+8] = 100
	}
	return map[string][]byte{"random": random(1, n), "four tiles": few, "sparse": sparse, "records": records}
}

func TestAnEditInALargeRowCostsAboutItsOwnSize(t *testing.T) {
	const n = 400_000
	entry := random(3, 20)
	edits := []struct {
		name  string
		limit int
		edit  func([]byte) []byte
	}{
		{"one tile", 20, func(b []byte) []byte { b[n/2] ^= 9; return b }},
		{"tiles far apart", 32, func(b []byte) []byte { b[5] ^= 9; b[n/2] ^= 9; b[n-1] ^= 9; return b }},
		{"appended", 50, func(b []byte) []byte { return append(b, entry...) }},
		{"inserted", 70, func(b []byte) []byte { return slices.Insert(b, 1000, entry...) }},
		{"removed", 50, func(b []byte) []byte { return slices.Delete(b, 1000, 1020) }},
		{"removed, then inserted far away", 80, func(b []byte) []byte {
			return slices.Delete(slices.Insert(b, n-3000, entry...), 1000, 1020)
		}},
		{"inserted, then removed far away", 80, func(b []byte) []byte {
			return slices.Insert(slices.Delete(b, n-3000, n-2980), 1000, entry...)
		}},
		{"a long stretch removed", 50, func(b []byte) []byte { return slices.Delete(b, 1000, 51_000) }},
		{"a long stretch inserted, and one removed", 2400, func(b []byte) []byte {
			return slices.Insert(slices.Delete(b, n-9000, n-4000), 1000, random(4, 2000)...)
		}},
		{"fifty removed", 50 * 20, func(b []byte) []byte {
			for at := n - 4000; at > 0; at -= n / 50 {
				b = slices.Delete(b, at, at+20)
			}
			return b
		}},
	}
	for kind, grid := range grids(n) {
		for _, e := range edits {
			t.Run(kind+"/"+e.name, func(t *testing.T) {
				if kind == "sparse" && e.limit > 2000 {
					e.limit *= 3 // among zeros, a shift of kilobytes is found only after a while
				}
				now := e.edit(slices.Clone(grid))
				costsAtMost(t, e.limit, cells(t, "string", text(grid)), cells(t, "string", text(now)))
				if len(now) == n {
					array := "[" + strconv.Itoa(n) + "]uint8"
					costsAtMost(t, e.limit, cells(t, array, grid), cells(t, array, now))
				}
			})
		}
	}
}

// This is what compaction meets: many commits' worth of changes to one map.
func TestManyEntriesPutInAndTakenOutCostAboutTheirOwnSize(t *testing.T) {
	for _, changes := range []int{1, 20, 600} {
		r := rand.New(rand.NewPCG(uint64(changes), 0))
		account := func(id int) []byte {
			entry := binary.LittleEndian.AppendUint64(nil, uint64(id))
			entry = binary.LittleEndian.AppendUint64(entry, uint64(r.IntN(3)*100))
			return append(entry, 1, 0, 0, 0)
		}
		var accounts [][]byte
		for id := range 10_000 {
			accounts = append(accounts, account(id))
		}
		encode := func() *archive.Archive {
			slices.SortFunc(accounts, bytes.Compare)
			return cells(t, "string", text(bytes.Join(accounts, nil)))
		}
		old := encode()
		for i := range changes {
			accounts[r.IntN(len(accounts))] = account(10_000 + 7*i)
		}
		costsAtMost(t, 20+changes*45, old, encode())
	}
}

func TestOneByteInEachOfManyRowsCostsAFewBytesARow(t *testing.T) {
	for expr, row := range map[string]func(int) []byte{
		"string":     func(i int) []byte { return text(random(uint64(i), 400)) },
		"[400]uint8": func(i int) []byte { return random(uint64(i), 400) },
		"[40]uint8":  func(i int) []byte { return random(uint64(i), 40) },
	} {
		var rows [][]byte
		for i := range 200 {
			rows = append(rows, row(i))
		}
		old := cells(t, expr, rows...)
		for _, row := range rows {
			row[len(row)-2]++
		}
		costsAtMost(t, 10+200*6, old, cells(t, expr, rows...))
	}
}

func TestRowsThatAllChangeCostLittleMoreThanThemselves(t *testing.T) {
	rows := func(seed uint64) [][]byte { return slices.Collect(slices.Chunk(random(seed, 16_000), 16)) }
	costsAtMost(t, 16_020, cells(t, "[2]float64", rows(1)...), cells(t, "[2]float64", rows(2)...))
}

func TestALargeValueIsNotRepeatedWhenItsEntityChangesPlace(t *testing.T) {
	for expr, value := range map[string]func(uint64) []byte{
		"string":      func(id uint64) []byte { return text(random(id, 3000+int(id))) },
		"[4096]uint8": func(id uint64) []byte { return random(id, 4096) },
	} {
		tag, err := archive.NewSchema("Dirty", archive.Component, 0, "{}")
		if err != nil {
			t.Fatal(err)
		}
		cell := cells(t, expr).Schemas[0]
		world := func(plain, tagged []archive.ID) *archive.Archive {
			a := &archive.Archive{Schemas: []*archive.Schema{cell, tag}, Tables: []*archive.Table{
				{IDs: plain, Columns: []archive.Column{{Schema: cell}}},
				{IDs: tagged, Columns: []archive.Column{{Schema: cell}, {Schema: tag}}},
			}}
			for _, table := range a.Tables {
				for _, id := range table.IDs {
					table.Columns[0].Append(value(uint64(id)))
				}
			}
			return withFree(a, 4)
		}
		old := world([]archive.ID{1, 2, 3, 4}, nil)
		costsAtMost(t, 40, old, world([]archive.ID{1, 4, 3}, nil)) // 2 is despawned

		tagged := world([]archive.ID{1, 4, 3}, []archive.ID{2})
		tagged.Tables[1].Columns[0].Data[100]++
		costsAtMost(t, 60, old, tagged)
		costsAtMost(t, 60, tagged, old)
	}
}

func TestCostCountsTheBytesThatShift(t *testing.T) {
	old := random(1, 100_000)
	tile, shifted := slices.Clone(old), old[1:]
	tile[9]++
	if r := costsAtMost(t, 20, cells(t, "string", text(old)), cells(t, "string", text(tile))); r.Cost > 200 {
		t.Errorf("a tile costs %d", r.Cost)
	}
	if r := costsAtMost(t, 40, cells(t, "string", text(old)), cells(t, "string", text(shifted))); r.Cost < len(old) {
		t.Errorf("a shift costs %d", r.Cost)
	}
}

func TestLongWorkPausesOften(t *testing.T) {
	const n = 2 << 20
	many := func(seed uint64, size int) [][]byte { return slices.Collect(slices.Chunk(random(seed, n), size)) }
	array := "[" + strconv.Itoa(n) + "]uint8"
	for name, states := range map[string][2]*archive.Archive{
		"a shifted row":  {cells(t, "string", text(random(1, n))), cells(t, "string", text(random(1, n)[5:]))},
		"a replaced row": {cells(t, array, random(1, n)), cells(t, array, random(2, n))},
		"narrow rows":    {cells(t, "[64]uint8", many(1, 64)...), cells(t, "[64]uint8", many(2, 64)...)},
		"new wide rows":  {cells(t, "[256]uint8", random(1, 256)), cells(t, "[256]uint8", many(2, 256)...)},
	} {
		pauses := 0
		pause := func() { pauses++ }
		check := func(work string) {
			if pauses < n/(256<<10) {
				t.Errorf("%s: %s paused %d times", name, work, pauses)
			}
			pauses = 0
		}
		shadow := patch.NewShadow(states[0].Clone())
		p, _ := shadow.Diff(nil, states[1], patch.Options{Pause: pause})
		check("Diff")
		archivetest.Equal(t, patch.Clone(states[1], pause), states[1])
		check("Clone")
		digest := shadow.Digest(pause)
		check("Digest")
		player := patch.NewPlayer(states[0])
		player.Env.Pause = pause
		if err := player.Apply(p); err != nil {
			t.Fatal(err)
		}
		check("Apply")
		if err := player.Verify(digest); err != nil {
			t.Fatal(err)
		}
		check("Verify")
	}
}

func TestDiffAllocatesNothingOnceWarm(t *testing.T) {
	g := newGame(t, 1)
	first := g.archive()
	for _, rows := range g.tables {
		for _, e := range rows {
			e.values[0][3]++
			e.values[1][100]++
			e.values[3] = mutate(g.Rand, e.values[3])
		}
	}
	second := g.archive()
	shadow := patch.NewShadow(first.Clone())
	var p []byte
	thereAndBack := func() {
		p, _ = shadow.Diff(p[:0], second, patch.Options{})
		p, _ = shadow.Diff(p[:0], first, patch.Options{})
	}
	if n := testing.AllocsPerRun(5, thereAndBack); n > 0 {
		t.Errorf("it allocates %v times", n)
	}
}
