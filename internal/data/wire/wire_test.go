package wire_test

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

const magic = "TESTING\n"

func frame(tags string, payload []byte, pause func()) []byte {
	f := wire.Framer{Pause: pause}
	f.Open(magic)
	for _, tag := range []byte(tags) {
		f.Begin(tag)
		f.Bulk(payload)
		f.End()
	}
	return f.Close()
}

func TestLaterFormatsAreSkippedOrTooNew(t *testing.T) {
	if sections, err := wire.Sections(frame("AxA", []byte("hi"), nil), magic, "A", nil); err != nil || len(sections) != 2 || string(sections[1].Payload) != "hi" {
		t.Errorf("with a skippable section: %v, %v", sections, err)
	}
	later := frame("A", nil, nil)
	later[8] += 2
	binary.LittleEndian.PutUint64(later[20:], xxhash.Sum64(later[:20]))
	for _, data := range [][]byte{frame("AX", nil, nil), later} {
		if _, err := wire.Sections(data, magic, "A", nil); !errors.Is(err, fault.ErrTooNew) {
			t.Errorf("got %v, want too new", err)
		}
	}
}

func TestLongWorkPausesAndGivesTheSameSums(t *testing.T) {
	pauses := 0
	pause := func() { pauses++ }
	data := frame("A", make([]byte, 1<<20), pause)
	writing := pauses
	_, err := wire.Sections(data, magic, "A", pause)
	if err != nil || writing < 8 || pauses-writing < 8 || string(data) != string(frame("A", make([]byte, 1<<20), nil)) {
		t.Errorf("%d and %d pauses, %v", writing, pauses-writing, err)
	}
}

func TestReaderRefusesWhatIsNotCanonicalOrNotJustified(t *testing.T) {
	for want, c := range map[string]struct {
		data string
		read func(*wire.Reader)
	}{
		"malformed":        {"\x80\x00", func(r *wire.Reader) { r.Uvarint() }},
		"cut short":        {"\x80", func(r *wire.Reader) { r.Uvarint() }},
		"neither 0 nor 1":  {"\x02", func(r *wire.Reader) { r.Bool() }},
		"out of range":     {"\x05", func(r *wire.Reader) { r.Int(4) }},
		"2 items":          {"\x02abc", func(r *wire.Reader) { r.Count(2) }},
		"filler":           {"\x02\x01", func(r *wire.Reader) { r.Len(0) }},
		"left over":        {"ab", func(r *wire.Reader) { r.Take(1) }},
		"8 bytes are need": {"ab", func(r *wire.Reader) { r.Uint(8); r.Bool() }},
	} {
		r := &wire.Reader{Data: []byte(c.data)}
		if c.read(r); !errors.Is(r.End(), fault.ErrCorrupt) || !strings.Contains(r.Err.Error(), want) {
			t.Errorf("got %v, want %q", r.Err, want)
		}
	}
}
