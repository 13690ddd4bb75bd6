package all_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

// A sparse tag is the smallest row that a table can have, so the reader's own memory for it counts most.
func TestTablesFullOfSparseTagsAreReadWithinTheLimitsThatTheyWereWrittenIn(t *testing.T) {
	const tags = 20
	a := worldOf(func(d *draft) { d.spawn(room/8/(tags+1), d.tags(archive.Sparse, tags)...) })
	env := archive.Env{Limits: archive.Limits{Bytes: a.Size() * 3 / 2}}
	for _, codec := range []archive.Codec{manifest.TOML, parquetcodec.Codec} {
		got, err := codec.Decode(must(codec.Encode(nil, a, env)), env)
		if err != nil {
			t.Fatalf("%s: %v", codec.Name(), err)
		}
		got.Envelope = a.Envelope
		archivetest.Equal(t, got, a)
	}
}

func TestARowThatIsRepeatedLateInALongTableIsRefused(t *testing.T) {
	text := csv("schemas.A = {role = 'command', type = 'bool'}", "command", "id,A\n"+fill("@,1\n", 200_000)+"20000,1\n")
	_, err := manifest.TOML.Decode([]byte(text), archive.Env{})
	if !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "this place in the queue is also in an earlier row") {
		t.Errorf("got %v", err)
	}
}
