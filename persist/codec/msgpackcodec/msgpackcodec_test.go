package msgpackcodec_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
)

// tree reads data as any program would, with the library's generic reader.
func tree(t *testing.T, data []byte) map[string]any {
	top, rest, err := msgp.ReadMapStrIntfBytes(data, nil)
	if err != nil || len(rest) > 0 {
		t.Fatalf("%d bytes are left; error %v", len(rest), err)
	}
	return top
}

func TestAnyArchiveSurvivesAChainOfFormats(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			a := archivetest.Random(seed)
			data := archivetest.RoundTrip(t, msgpackcodec.Codec, a)
			if tree(t, data); data[0]&0xf0 != 0x80 || !bytes.HasPrefix(data[1:], []byte("\xa5cairn\x01")) || jsoncodec.Codec.Detect(data) {
				t.Fatalf("it starts with %q", data[:8])
			}
			for _, codec := range []archive.Codec{jsoncodec.Codec, msgpackcodec.Codec, archive.Binary} {
				var err error
				if a, err = codec.Decode(archivetest.RoundTrip(t, codec, a), archive.Env{}); err != nil {
					t.Fatal(err)
				}
			}
			archivetest.Equal(t, a, archivetest.Random(seed))
		})
	}
}

func TestAnotherProgramReadsItAndWritesItBack(t *testing.T) {
	top := tree(t, archivetest.RoundTrip(t, msgpackcodec.Codec, archivetest.Sample()))
	first := top["entities"].([]any)[0].(map[string]any)
	odds := top["resources"].(map[string]any)["game.Odds"].(map[string]any)
	got := []any{first["id"], first["game.Position"], odds["Seed"], odds["Small"], odds["Raw"], odds["Bytes"]}
	want := []any{"1", map[string]any{"X": 1.5, "Y": 2.0}, uint64(math.MaxUint64), []any{float32(1), float32(2)}, []byte{255, 0}, []byte{0, 255}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}

	// Its keys now come in any order, and its numbers in other forms.
	first["game.Position"], odds["Small"], top["tick"] = map[string]any{"X": float32(1.5), "Y": 2}, []any{1.0, uint8(2)}, 600.0
	data, err := msgp.AppendMapStrIntf(nil, top)
	if err != nil {
		t.Fatal(err)
	}
	a, err := msgpackcodec.Codec.Decode(data, archive.Env{})
	if err != nil || !msgpackcodec.Codec.Detect(data) {
		t.Fatalf("not recognised, or error %v", err)
	}
	archivetest.Equal(t, a, archivetest.Sample())
}

func TestEveryCutIsRecognisedAndNamed(t *testing.T) {
	data := archivetest.RoundTrip(t, msgpackcodec.Codec, archivetest.Sample())
	for n := 2; n < len(data); n++ {
		_, err := msgpackcodec.Codec.Decode(data[:n], archive.Env{})
		if !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "cut short") || !msgpackcodec.Codec.Detect(data[:n]) {
			t.Fatalf("cut to %d bytes: not recognised, or error %v", n, err)
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	sample := string(archivetest.RoundTrip(t, msgpackcodec.Codec, archivetest.Sample()))
	for _, c := range []struct {
		data   string
		limits archive.Limits
		kind   error
		want   string
	}{
		{data: "\x81\xa5cairn\x03", kind: archive.ErrTooNew, want: "format version 3"},
		{data: sample + "\x00", kind: archive.ErrCorrupt, want: "1 stray bytes"},
		{data: strings.Replace(sample, "\xa2HP", "\xa2hp", 1), kind: archive.ErrCorrupt, want: `entity 4v2: game.Health: there is no field "hp"; the nearest is "HP"`},
		{data: "\x82\xa5cairn\x01\xa4tick\xd4\x01\x00", kind: archive.ErrCorrupt, want: "byte 13: damaged: 0xd4 starts an extension type"},
		{data: "\x82\xa5cairn\x01\xa8entities\xdd\xff\xff\xff\xff", kind: archive.ErrCorrupt, want: "cut short"},
		{data: "\x82\xa5cairn\x01\xa8entities" + strings.Repeat("\x91", 1<<20), kind: archive.ErrLimit, want: "Depth"},
		{data: sample, limits: archive.Limits{Bytes: 100}, kind: archive.ErrLimit, want: "Bytes"},
		{data: sample, limits: archive.Limits{Entities: 3}, kind: archive.ErrLimit, want: "Entities"},
	} {
		if _, err := msgpackcodec.Codec.Decode([]byte(c.data), archive.Env{Limits: c.limits}); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(archivetest.RoundTrip(f, msgpackcodec.Codec, archivetest.Sample()))
	for seed := range uint64(20) {
		f.Add(archivetest.RoundTrip(f, msgpackcodec.Codec, archivetest.Random(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a := archivetest.Survives(t, msgpackcodec.Codec, data, archive.Env{}); a != nil {
			archivetest.RoundTrip(t, msgpackcodec.Codec, a)
		}
	})
}
