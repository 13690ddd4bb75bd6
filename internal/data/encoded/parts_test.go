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
		v, r := archivetest.Decode(ty, row), wire.Reader{Data: append(bytes.Clone(row), 7)}
		if again, skipped := v.Append(nil), encoded.Skip(&r, ty); !bytes.Equal(again, row) || !bytes.Equal(skipped, row) {
			t.Fatalf("%s: %x came back as %x, and was skipped as %x", ty, row, again, skipped)
		}
	})
}

func TestRemappingARowIsRemappingItsTree(t *testing.T) {
	to := func(ref uint64) uint64 { return ^ref }
	var remap func(v *archivetest.Value)
	remap = func(v *archivetest.Value) {
		if v.Type.Kind == archive.Entity && v.Bits != 0 {
			v.Bits = to(v.Bits)
		}
		for i := range v.Elems {
			remap(&v.Elems[i])
		}
	}
	m := encoded.Remapper{Kind: archive.Entity, To: to}
	eachRow(func(ty *archive.Type, row []byte) {
		v := archivetest.Decode(ty, row)
		remap(&v)
		if m.Row(ty, row); !bytes.Equal(row, v.Append(nil)) {
			t.Fatalf("%s: got %x, want %x", ty, row, v.Append(nil))
		}
	})
}

func TestThePartsOfARowAreThoseOfItsTree(t *testing.T) {
	var compare func(r *wire.Reader, v *archivetest.Value)
	compare = func(r *wire.Reader, v *archivetest.Value) {
		p, count := encoded.Enter(r, v.Type), 0
		if (p.Len < 0) != v.Nil {
			t.Fatalf("%s: its length is %d, and nil is %v", v.Type, p.Len, v.Nil)
		}
		for ; p.Next(); count++ {
			index, isKey := count, false
			switch v.Type.Kind {
			case archive.Map:
				index, isKey = count/2, count%2 == 0
			case archive.Union:
				index = int(v.Bits)
			default:
			}
			part := &v.Elems[count]
			if p.Type != part.Type || p.Index != index || p.IsKey != isKey {
				t.Fatalf("%s: part %d is %+v", v.Type, count, p)
			}
			inner := wire.Reader{Data: encoded.Skip(r, p.Type)}
			compare(&inner, part)
		}
		if count != len(v.Elems) {
			t.Fatalf("%s: got %d parts, want %d", v.Type, count, len(v.Elems))
		}
	}
	eachRow(func(ty *archive.Type, row []byte) {
		compare(&wire.Reader{Data: row}, new(archivetest.Decode(ty, row)))
	})
}
