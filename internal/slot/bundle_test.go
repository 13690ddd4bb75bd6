package slot_test

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

func sampleBundle(t testing.TB) *slot.Bundle {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.chunk(2)))
	b, err := r.Gather(t.Context())
	ok(t, err)
	b.Version = ""
	return b
}

func TestExportNamesEveryCutAndNoticesEveryChange(t *testing.T) {
	b := sampleBundle(t)
	for form, data := range map[string][]byte{"file": b.Encode(nil), "text": []byte(b.Text(nil))} {
		payload := len(bytes.TrimSuffix(data, []byte(":ENDSAVE")))
		for i := 3; i < len(data); i++ {
			got, err := slot.DecodeBundle(data[:i], nil)
			if i >= payload && reflect.DeepEqual(got, b) {
				continue // only the end mark is cut
			}
			if !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("%s cut at %d: %v", form, i, err)
			}
			changed := bytes.Clone(data)
			changed[i] ^= 1
			if got, err = slot.DecodeBundle(changed, nil); err == nil {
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
	a.Envelope.Label = sampleBundle(t).Text(nil)
	data, err := archive.Binary.Encode(nil, a, archive.Env{})
	ok(t, err)
	if slot.IsBundle(data) || slot.IsBundle([]byte(`{"cairn": 1, "label": "CAIRNSAVE:"}`)) {
		t.Error("it is taken for an export")
	}
}

// FuzzExport gives each blob's section any contents, under the right checksums.
func FuzzExport(f *testing.F) {
	sections, err := wire.Sections(sampleBundle(f).Encode(nil), "\x89SLOT\r\n\x1a", "NHB", nil)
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
			b, err := slot.DecodeBundle(data, nil)
			if err != nil {
				continue
			}
			s, err := b.Mount(t.Context(), slot.Formats{})
			ok(t, err)
			if st, _, err := s.Salvage(t.Context()); err == nil && !st.Fresh() {
				ok(t, st.Archive.Validate(archive.Env{}))
			} else if err != nil && !slot.Unreadable(err) {
				t.Fatal(err)
			}
		}
	})
}
