package encoded_test

import (
	"bytes"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func eachRow(f func(t *archive.Type, row []byte)) {
	for seed := range uint64(100) {
		for _, table := range archivetest.Random(seed).Tables {
			for _, c := range table.Columns {
				for i := range table.IDs {
					f(c.Schema.Type, c.Row(i))
				}
			}
		}
	}
}

func TestARowIsSkippedWholeAndSurvivesBeingATree(t *testing.T) {
	eachRow(func(ty *archive.Type, row []byte) {
		v, r := encoded.Decode(ty, row), wire.Reader{Data: append(bytes.Clone(row), 7)}
		if again, skipped := v.Append(nil), encoded.Skip(&r, ty); !bytes.Equal(again, row) || !bytes.Equal(skipped, row) {
			t.Fatalf("%s: %x came back as %x, and was skipped as %x", ty, row, again, skipped)
		}
	})
}

func TestRemappingARowIsRemappingItsTree(t *testing.T) {
	to := func(ref uint64) uint64 { return ^ref }
	var remap func(v *encoded.Value)
	remap = func(v *encoded.Value) {
		if v.Type.Kind == archive.Entity && v.Bits != 0 {
			v.Bits = to(v.Bits)
		}
		for i := range v.Elems {
			remap(&v.Elems[i])
		}
	}
	m := encoded.Remapper{Kind: archive.Entity, To: to}
	eachRow(func(ty *archive.Type, row []byte) {
		v := encoded.Decode(ty, row)
		remap(&v)
		if m.Row(ty, row); !bytes.Equal(row, v.Append(nil)) {
			t.Fatalf("%s: got %x, want %x", ty, row, v.Append(nil))
		}
	})
}
