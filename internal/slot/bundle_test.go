package slot_test

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

func sampleBundle(t testing.TB) *slot.Bundle {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.chunk(2)))
	b, err := export.Gather(t.Context(), r.Slot)
	ok(t, err)
	for i := range b.Files {
		b.Files[i].Version = ""
	}
	slices.SortStableFunc(b.Files, func(x, y slot.File) int { return cmp.Compare(x.Number(), y.Number()) })
	return b
}

func TestExportNamesEveryCutAndNoticesEveryChange(t *testing.T) {
	b := sampleBundle(t)
	for form, data := range map[string][]byte{"file": export.Encode(b, nil), "text": []byte(export.Text(export.Encode(b, nil)))} {
		payload := len(bytes.TrimSuffix(data, []byte(":ENDSAVE")))
		for i := 3; i < len(data); i++ {
			got, err := export.Decode(data[:i], nil)
			if i >= payload && reflect.DeepEqual(got, b) {
				continue // only the end mark is cut
			}
			if !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s cut at %d: %v", form, i, err)
			}
			changed := bytes.Clone(data)
			changed[i] ^= 1
			if got, err = export.Decode(changed, nil); err == nil {
				_, err = new(slot.Formats).Decode(got.Head, archive.Env{}) // it is taken for a plain save
			}
			if !errors.Is(err, fault.ErrCorrupt) {
				t.Fatalf("%s changed at %d: %v", form, i, err)
			}
		}
	}
}

func TestSaveThatQuotesAnExportIsStillASave(t *testing.T) {
	a := diaryAt(1)
	a.Envelope.Label = export.Text(export.Encode(sampleBundle(t), nil))
	data, err := archive.Binary.Encode(nil, a, archive.Env{})
	ok(t, err)
	if slot.IsExport(data) || slot.IsExport([]byte(`{"cairn": 1, "label": "CAIRNSAVE:"}`)) {
		t.Error("it is taken for an export")
	}
}

// FuzzExport gives each blob's section any contents, under the right checksums.
func FuzzExport(f *testing.F) {
	sections, err := wire.Sections(export.Encode(sampleBundle(f), nil), "\x89SLOT\r\n\x1a", "NHB", nil)
	ok(f, err)
	for i, s := range sections {
		f.Add(uint8(i), s.Payload)
		f.Add(uint8(i), sections[(i+1)%len(sections)].Payload)
	}
	f.Add(uint8(0), []byte("CAIRNSAVE:-1:AA:ENDSAVE"))
	f.Fuzz(func(t *testing.T, at uint8, payload []byte) {
		var frame wire.Framer
		frame.Open("\x89SLOT\r\n\x1a")
		for i, s := range sections {
			if frame.Begin(s.Tag); i == int(at)%len(sections) {
				s.Payload = payload
			}
			frame.Bulk(s.Payload)
			frame.End()
		}
		for _, data := range [][]byte{frame.Close(), payload} {
			b, err := export.Decode(data, nil)
			if err != nil {
				continue
			}
			s, err := export.Mount(t.Context(), b, slot.Formats{})
			ok(t, err)
			if st, _, err := salvage(t, s); err == nil && !st.Fresh() {
				ok(t, st.Archive.Validate(archive.Env{}))
			} else if err != nil && !slot.Unreadable(err) {
				t.Fatal(err)
			}
		}
	})
}
