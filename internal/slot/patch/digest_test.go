package patch_test

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// documentedDigest follows docs/patches.md to the letter.
func documentedDigest(a *archive.Archive) uint64 {
	const step, odd = 0x9e3779b97f4a7c16, 0xbf58476d1ce4e5b9
	term := func(w, key uint64) uint64 {
		x := (w ^ w>>29) * key
		y := (x ^ x>>32) * 0xd6e8feb86659fd93
		return y ^ y>>32
	}
	derive := func(key, n uint64) uint64 { return term(term(n+1, odd)+key, odd) | 1 }
	length := func(n int, key uint64) uint64 { return term(uint64(n), key-step) }
	words := func(data []byte, key uint64) (sum uint64) {
		for i := 0; 8*i < len(data); i++ {
			var w [8]byte
			copy(w[:], data[8*i:])
			sum += term(binary.LittleEndian.Uint64(w[:]), key+uint64(i)*step)
		}
		return sum
	}
	sum := term(a.Tick, derive(1, 0))
	for i, key := range a.Prefabs {
		sum += term(xxhash.Sum64String(key), derive(3, uint64(i)))
	}
	for _, t := range a.Tables {
		table := derive(5, uint64(t.Role))
		for _, c := range t.Columns {
			table = derive(table, xxhash.Sum64String(c.Schema.Name))
		}
		var ids []byte
		for _, id := range t.IDs {
			ids = binary.LittleEndian.AppendUint64(ids, uint64(id))
		}
		sum += length(len(t.IDs), table) + words(ids, derive(table, 0))
		for i, c := range t.Columns {
			column, size := derive(table, uint64(i+1)), c.Schema.Type.Size()
			if size >= 0 && size < 128 {
				sum += words(c.Data, column)
				continue
			}
			for row := range t.IDs {
				sum += words(c.Row(row), derive(column, uint64(row)))
				if size < 0 {
					sum += length(len(c.Row(row)), derive(column, uint64(row)))
				}
			}
		}
	}
	return sum
}

func TestDigestIsTheDocumentedOneOnEveryPlatform(t *testing.T) {
	if got := patch.Digest(cells(t, "uint8", []byte{10}, []byte{20}, []byte{30}), nil); got != 0x335f6a2221d3b76d {
		t.Errorf("the digest of the manual's example is %#x", got)
	}
	for seed := range uint64(50) {
		a := archivetest.Random(seed)
		if got, want := patch.Digest(a, nil), documentedDigest(a); got != want {
			t.Errorf("seed %d: got %x, want %x", seed, got, want)
		}
	}
}

// Sums are apt to miss values that swap places, and products the highest bits.
func TestDigestTellsApartEveryPlacingOfTwoBits(t *testing.T) {
	a := cells(t, "[12]uint8", make([]byte, 12), make([]byte, 12), make([]byte, 12), make([]byte, 12))
	data := a.Tables[0].Columns[0].Data
	seen := map[uint64]bool{}
	for i := range 8 * len(data) {
		for j := range i + 1 {
			data[i/8] |= 1 << (i % 8)
			data[j/8] |= 1 << (j % 8)
			digest := patch.Digest(a, nil)
			if seen[digest] {
				t.Fatalf("bits %d and %d give a digest that others gave", i, j)
			}
			seen[digest] = true
			clear(data)
		}
	}
}

func TestAPatchOnTheWrongStateFailsToVerify(t *testing.T) {
	shadow := patch.NewShadow(cells(t, "uint8", []byte{1}, []byte{2}))
	p, _ := shadow.Diff(nil, cells(t, "uint8", []byte{1}, []byte{3}), patch.Options{})
	player := patch.NewPlayer(cells(t, "uint8", []byte{9}, []byte{2}))
	if err := player.Apply(p); err != nil {
		t.Fatal(err)
	}
	if err := player.Verify(shadow.Digest(nil)); !errors.Is(err, archive.ErrCorrupt) {
		t.Fatalf("got %v", err)
	}
}
