package all_test

import (
	"errors"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestAnyFormatFollowsAnyOther(t *testing.T) {
	outputs, readers, seed := all.Outputs(), all.Formats(), uint64(0)
	for _, first := range outputs {
		for _, second := range outputs {
			seed++
			a := archivetest.Random(seed)
			for _, name := range []string{first.Ending + []string{"", ".gz", ".zst"}[seed%3], second.Ending} {
				data, err := outputs.Encode(a, name, archive.Env{})
				if err != nil {
					t.Fatalf("seed %d: %s: %v", seed, name, err)
				}
				read, err := readers.Decode(data, archive.Env{})
				if err == nil {
					a, err = read.Archive, archivetest.Diff(read.Archive, archivetest.Random(seed))
				}
				if err != nil {
					t.Fatalf("seed %d: %s: %v", seed, name, err)
				}
			}
		}
	}
}

func TestTheLightSetSaysWhenItNeedsTheRest(t *testing.T) {
	light := formats.Light()
	for _, o := range formats.LightOutputs() {
		data, err := all.Outputs().Encode(archivetest.Sample(), o.Ending, archive.Env{})
		if err != nil {
			t.Fatal(err)
		}
		_, reading := light.Decode(data, archive.Env{})
		_, writing := formats.LightOutputs().Encode(archivetest.Sample(), o.Ending, archive.Env{})
		for _, err := range []error{reading, writing} {
			if (err == nil) != (o.Codec != nil) || err != nil && !errors.Is(err, fault.ErrCodec) {
				t.Errorf("%s: %v", o.Ending, err)
			}
		}
	}
	for text, want := range map[string]error{"[[world.archetypes]]\nid = 1": fault.ErrCodec, `{"world": {"archetypes": []}}`: fault.ErrCodec, "hello": fault.ErrCorrupt, "": fault.ErrCorrupt} {
		if _, err := light.Decode([]byte(text), archive.Env{}); !errors.Is(err, want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
