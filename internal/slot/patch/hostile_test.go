package patch_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func varints(numbers ...uint64) (b []byte) {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

func TestFormat2HasItsDocumentedLayout(t *testing.T) {
	got := patch.Between(nil, cells(t, "uint8", []byte{10}, []byte{20}, []byte{30}),
		cells(t, "uint8", []byte{10}, []byte{21}, []byte{30}, []byte{40}), nil)
	want := slices.Concat(
		[]byte{7, 2, 0, 0},                  // the tick, the kind, and no keys dropped or added
		[]byte{0},                           // no moves
		[]byte{1, 0, 1, 0, 4},               // one shape: the component table with schema 0 has 4 rows
		[]byte{0, 0, 1, 24, 4, 0},           // its IDs
		[]byte{0, 1, 1, 1, 21, 1, 1, 40, 0}, // its column
	)
	if !bytes.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}

	old := random(1, 100)
	got = patch.Between(nil, cells(t, "string", text(old)), cells(t, "string", text(old[2:])), nil)
	want = slices.Concat(
		[]byte{7, 2, 0, 0, 0, 0, 0, 1}, // as above, with no shapes; column 1 of table 0
		[]byte{2, 99, 1, 98, 1, 3},     // row 0 has 99 bytes, of which 98 come to offset 1 from offset 3
		[]byte{1, 0, 98, 0, 0},         // its first byte, the string's length, is overwritten
	)
	if !bytes.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAShortPatchCannotAskForMuchMemory(t *testing.T) {
	header := []byte{7, 2, 0, 0}
	big := text(make([]byte, 100_000))
	for _, c := range []struct {
		name  string
		world *archive.Archive
		body  []byte
		want  error
	}{
		{"a long row", cells(t, "string", text(nil)), varints(0, 0, 0, 1, 2, 1<<30, 0, 0, 0), archive.ErrLimit},
		{"rows without IDs", cells(t, "string", text(nil)), varints(0, 1, 0, 1, 0, 100_000), archive.ErrCorrupt},
		{"too many entities", cells(t, "{}", nil), varints(0, 1, 0, 1, 0, 1<<30), archive.ErrLimit},
		{"wide rows", cells(t, "[500000]uint8", make([]byte, 500_000)),
			append(varints(0, 1, 0, 1, 0, 300), make([]byte, 300)...), archive.ErrLimit},
		{"one value moved many times", cells(t, "string", big),
			append(varints(300), make([]byte, 300*6+1)...), archive.ErrCorrupt},
	} {
		player := patch.NewPlayer(c.world)
		player.Env.Limits.Bytes = 1 << 20
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := player.Apply(slices.Concat(header, c.body))
		runtime.ReadMemStats(&after)
		if grown := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, c.want) || grown > 1<<20 {
			t.Errorf("%s: got %v, after allocating %d bytes", c.name, err, grown)
		}
		if again := player.Apply([]byte{7, 0, 0}); !errors.Is(again, err) {
			t.Errorf("%s: the next patch gave %v", c.name, again)
		}
	}
}

func TestAWorldAtItsLimitIsAcceptedAndOneByteMoreIsNot(t *testing.T) {
	for seed := range uint64(20) {
		g := newGame(t, seed)
		old := g.archive()
		for range 5 {
			g.step()
		}
		now := g.archive()
		p := patch.Between(nil, old, now, nil)
		for limit, want := range map[int]error{max(old.Size(), now.Size()): nil, now.Size() - 1: archive.ErrLimit} {
			player := patch.NewPlayer(old.Clone())
			player.Env.Limits.Bytes = limit
			if err := player.Apply(p); !errors.Is(err, want) {
				t.Errorf("seed %d: from %d bytes to %d, with a limit of %d: %v", seed, old.Size(), now.Size(), limit, err)
			}
		}
	}
}

// survive applies bytes that may be anything.
func survive(t *testing.T, a *archive.Archive, p []byte) {
	player := patch.NewPlayer(a)
	player.Env.Limits.Bytes = 1 << 20
	for range 2 { // the second meets the rows that the first left loose
		if err := player.Apply(p); err != nil {
			if !errors.Is(err, archive.ErrCorrupt) && !errors.Is(err, archive.ErrLimit) {
				t.Fatalf("an error of no known kind: %v", err)
			}
			player.Archive()
			return
		}
	}
	patch.Digest(player.Archive(), nil)
	if player.Archive().Validate(archive.Env{}) != nil {
		return
	}
	data, _ := archive.Binary.Encode(nil, player.Archive(), archive.Env{})
	if _, err := archive.Binary.Decode(data, archive.Env{}); err != nil {
		t.Fatal("a valid result does not load: ", err)
	}
}

func TestADamagedPatchNeverPanics(t *testing.T) {
	for seed := range uint64(20) {
		g := newGame(t, seed)
		old := g.archive()
		g.step()
		g.step()
		good := patch.Between(nil, old, g.archive(), nil)
		for range 150 {
			p := slices.Clone(good)
			p[g.IntN(min(len(p), []int{60, len(p)}[g.IntN(2)]))] = []byte{0, 1, 2, 127, 255, byte(g.Uint32())}[g.IntN(6)]
			survive(t, old.Clone(), p[:len(p)-g.IntN(2)*g.IntN(len(p))])
		}
	}
}

func FuzzPlayer(f *testing.F) {
	for seed := range uint64(20) {
		a := archivetest.Random(seed)
		p, _ := patch.NewShadow(a.Clone()).Advance(nil, shuffled(rand.New(rand.NewPCG(seed, 0)), a))
		f.Add(uint8(seed), p)
		f.Add(uint8(seed+1), p[:len(p)/2])
		f.Add(uint8(seed), patch.Between(nil, a, shuffled(rand.New(rand.NewPCG(seed, 0)), a), nil))

		g := newGame(f, seed)
		old := g.archive()
		g.step()
		f.Add(uint8(seed+128), patch.Between(nil, old, g.archive(), nil))
	}
	f.Fuzz(func(t *testing.T, seed uint8, p []byte) {
		if seed < 128 {
			survive(t, archivetest.Random(uint64(seed)), p)
		} else {
			survive(t, newGame(t, uint64(seed-128)).archive(), p)
		}
	})
}

func FuzzEdit(f *testing.F) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 0))
		old := noise(r, 300)
		f.Add(old, mutate(r, old))
		f.Add(old, new(patch.Editor).Append(nil, old, mutate(r, old)))
	}
	f.Fuzz(func(t *testing.T, old, other []byte) {
		checkEdit(t, new(patch.Editor), old, other)
		if got, err := patch.ApplyEdit(nil, old, other, 1000); err == nil && len(got) > 1000 {
			t.Fatalf("an edit made %d bytes", len(got))
		}
	})
}
