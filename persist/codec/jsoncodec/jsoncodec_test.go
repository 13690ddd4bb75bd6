package jsoncodec_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

var update = flag.Bool("update", false, "rewrite testdata/sample.json")

func TestTheSampleIsWrittenAsInTestdata(t *testing.T) {
	got := archivetest.RoundTrip(t, jsoncodec.Codec, archivetest.Sample())
	if *update {
		if err := os.WriteFile("testdata/sample.json", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := sample(t); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("testdata/sample.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnyArchiveSurvivesAsStandardJSON(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if data := archivetest.RoundTrip(t, jsoncodec.Codec, archivetest.Random(seed)); !json.Valid(data) {
				t.Fatalf("encoding/json refuses\n%s", data)
			}
		})
	}
}

func TestEveryCutIsRecognisedAndNamed(t *testing.T) {
	text := strings.TrimSpace(sample(t))
	for n := 1; n < len(text); n++ {
		data := []byte(text[:n])
		if _, err := jsoncodec.Codec.Decode(data, archive.Env{}); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "cut short") || !jsoncodec.Codec.Detect(data) {
			t.Fatalf("cut to %d bytes: not recognised, or error %v", n, err)
		}
	}
}

func TestOtherFormatsAreNotClaimed(t *testing.T) {
	for text, want := range map[string]bool{
		``: false, `{}`: false, `[{"cairn": 1}]`: false, `cairn = 1`: false, `{"name": "cairn", "x": {"cairn": 1}}`: false,
		`{"cairn": 1, "schemas": {}, "manifest": 1}`:         false,
		`{"metadata": null, "world": {"archetypes": []}}`:    false,
		`{"World": {"Entities": []}, "Types": ["cairn"]}`:    false,
		`{"cairn": 1, "game": "manifest", "x": {"manifest":`: true,
		`{"cairm": 1, "schemas": {}, "entities": []}`:        true,
		`"cairn": 1, "entities": []}`:                        true,
	} {
		if got := jsoncodec.Codec.Detect([]byte(text)); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestALaterFormatIsTooNewWhateverElseItHolds(t *testing.T) {
	if _, err := jsoncodec.Codec.Decode([]byte(`{"novelty": [1], "cairn": 3}`), archive.Env{}); !errors.Is(err, archive.ErrTooNew) {
		t.Errorf("got %v", err)
	}
}

func chain(depth int) string {
	return `{"cairn": 1, "schemas": {"L": {"type": "#1=[]#1"}}, "entities": [{"L": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}]}`
}

func TestLimitsApply(t *testing.T) {
	wide := `{"cairn": 1, "schemas": {"L": {"type": "[]int64"}}, "entities": [{"L": [` + strings.Repeat("0,", 200) + `]}]}`
	for _, c := range []struct {
		text   string
		limits archive.Limits
	}{
		{sample(t), archive.Limits{Bytes: 1000}},
		{wide, archive.Limits{Bytes: 1000}},
		{sample(t), archive.Limits{Entities: 5}},
		{sample(t), archive.Limits{Name: 10}},
		{chain(12), archive.Limits{Depth: 10}},
		{chain(1 << 20), archive.Limits{}},
		{`{"cairn": 1, "entities": [{"id": 4000000000}]}`, archive.Limits{}},
		{`{"cairn": 1, "entities": [], "allocator": {"highest": 16000000}}`, archive.Limits{}},
	} {
		if _, err := jsoncodec.Codec.Decode([]byte(c.text), archive.Env{Limits: c.limits}); !errors.Is(err, archive.ErrLimit) {
			t.Errorf("%.80s with %+v: got %v", c.text, c.limits, err)
		}
	}
}

func TestTheDeepestValueSurvives(t *testing.T) {
	archivetest.RoundTrip(t, jsoncodec.Codec, decode(t, chain(2001)))
}

func stored(t *testing.T, w *refworld.World) *archive.Archive {
	s := mem.New()
	if err := persist.Save(t.Context(), w.World, s, "world"); err != nil {
		t.Fatal(err)
	}
	data, _, _ := s.Get(t.Context(), "world")
	a, err := archive.Binary.Decode(data, archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestALargeWorldStreams(t *testing.T) {
	const n = 10_000
	a, pauses := stored(t, refworld.New(n)), 0
	data := archivetest.RoundTrip(t, jsoncodec.Codec, a)
	env := archive.Env{Pause: func() { pauses++ }}
	for name, work := range map[string]func() error{
		"Encode": func() error { _, err := jsoncodec.Codec.Encode(nil, a, env); return err },
		"Decode": func() error { _, err := jsoncodec.Codec.Decode(data, env); return err },
	} {
		if pauses = 0; work() != nil || pauses < n/200 {
			t.Errorf("%s failed, or paused only %d times", name, pauses)
		}
		if allocations := testing.AllocsPerRun(1, func() { _ = work() }); allocations > n/10 {
			t.Errorf("%s of %d entities allocated %v times", name, n, allocations)
		}
	}
}

func TestASlotFoldsIntoJSON(t *testing.T) {
	ctx, s, w := t.Context(), mem.New(), refworld.New(0)
	slot, err := persist.Open(ctx, w.World, s, "world.json", persist.WithCodec(jsoncodec.Codec))
	if err != nil {
		t.Fatal(err)
	}
	loadsTheSame := func() {
		loaded := refworld.New(0)
		if _, err := persist.Load(ctx, loaded.World, s, "world.json", persist.AlsoRead(jsoncodec.Codec)); err != nil {
			t.Fatal(err)
		}
		got, want := stored(t, loaded), stored(t, w)
		got.Envelope = want.Envelope
		archivetest.Equal(t, got, want)
	}
	for range 3 {
		w.Fill(120)
		for e := range ecs.NewQuery1(w.Position).All() {
			if e.Index()%7 == 0 {
				w.Despawn(e)
			}
		}
		if err := slot.Flush(ctx); err != nil {
			t.Fatal(err)
		}
		loadsTheSame()
	}
	if err := slot.Close(ctx); err != nil {
		t.Fatal(err)
	}
	loadsTheSame()
	if data, _, _ := s.Get(ctx, "world.json"); !json.Valid(data) || strings.Count(string(data), `"id"`) != w.Len() {
		t.Errorf("the checkpoint is not JSON with %d entities", w.Len())
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(sample(f)))
	for seed := range uint64(20) {
		f.Add(archivetest.RoundTrip(f, jsoncodec.Codec, archivetest.Random(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a := archivetest.Survives(t, jsoncodec.Codec, data, archive.Env{}); a != nil {
			archivetest.RoundTrip(t, jsoncodec.Codec, a)
		}
	})
}

// Structs of numbers are read and written without tokens. Other spacing makes the reader use tokens.
func TestStructsOfNumbersAreTheSameWithAnySpacing(t *testing.T) {
	const head = `{"cairn": 1, "schemas": {"N": {"type": "{A int8, B {C uint64, D int64}, E float32, F float64}"}}, "entities": [{"id": "1", "N": `
	read := func(value string) string {
		a, err := jsoncodec.Codec.Decode([]byte(head+value+"}]}"), archive.Env{})
		if err != nil {
			_, cause, _ := strings.Cut(err.Error(), ": ")
			return cause
		}
		archivetest.RoundTrip(t, jsoncodec.Codec, a)
		return fmt.Sprintf("%x", a.Tables[0].Columns[0].Data)
	}
	numbers := strings.Fields(`0 -0 -0.0 7 -128 127 128 -129 1.0 1.5 1. .5 - 1e2 007 0.1 16777217 9007199254740992 -9223372036854775808
		18446744073709551615 18446744073709551616 0.30000000000000004 0.000000000000000000000000001 123456789012345678901234567890`)
	for _, number := range numbers {
		for field := range 5 {
			values := []any{1, 2, 3, 4, 5}
			values[field] = number
			usual := fmt.Sprintf(`{"A": %v, "B": {"C": %v, "D": %v}, "E": %v, "F": %v}`, values...)
			if got, want := read(usual), read(strings.ReplaceAll(usual, " ", "")); got != want {
				t.Errorf("%s: got %s, want %s", usual, got, want)
			}
		}
	}
}
