package jsoncodec_test

import (
	"bytes"
	"testing"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
)

func TestEveryCodecStatesFormat2WithItsEnvelope(t *testing.T) {
	a := &archive.Archive{Envelope: archive.Envelope{Lineage: 7, Format: 2, Played: 3_600_000, Branch: 4}}
	for codec, version := range map[archive.Codec]string{
		archive.Binary: "\r\n\x02\x00\x00\x00", jsoncodec.Codec: `"cairn": 2`, msgpackcodec.Codec: "\xa5cairn\x02",
		manifest.TOML: "cairn = 2", manifest.JSON: `"cairn": 2`,
	} {
		data, err := codec.Encode(nil, a, archive.Env{})
		if err != nil || !bytes.Contains(data, []byte(version)) {
			t.Fatalf("%s wrote %q, %v", codec.Name(), data, err)
		}
		back, err := codec.Decode(data, archive.Env{})
		if err != nil {
			t.Fatal(err)
		}
		if e := back.Envelope; e.Format != 2 || e.Played != 3_600_000 || e.Branch != 4 {
			t.Errorf("%s read %+v", codec.Name(), e)
		}
	}
}
