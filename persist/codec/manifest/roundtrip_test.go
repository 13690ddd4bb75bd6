package manifest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/store"
)

var update = flag.Bool("update", false, "rewrite testdata/sample.toml")

// A folder holds the files beside a manifest.
type folder map[string]string

func (f folder) env() archive.Env {
	return archive.Env{
		ReadFile: func(name string) ([]byte, error) {
			if data, ok := f[name]; ok {
				return []byte(data), nil
			}
			return nil, fs.ErrNotExist
		},
		WriteFile: func(name string, data []byte) error {
			if _, taken := f[name]; taken {
				return fs.ErrExist
			}
			f[name] = string(data)
			return store.CheckName(name)
		},
	}
}

func TestTheSampleIsWrittenAsInTestdata(t *testing.T) {
	got := archivetest.RoundTrip(t, manifest.TOML, archivetest.Sample())
	if *update {
		if err := os.WriteFile("testdata/sample.toml", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile("testdata/sample.toml"); string(got) != string(want) {
		t.Errorf("got\n%s\nwant\n%s%v", got, want, err)
	}
}

func TestAnyArchiveSurvivesAsStandardTOMLAndJSON(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			a := archivetest.Random(seed)
			data := archivetest.RoundTrip(t, manifest.TOML, a)
			if err := toml.Unmarshal(data, new(any)); err != nil {
				t.Fatalf("%v in\n%s", err, data)
			}
			if data = archivetest.RoundTrip(t, manifest.JSON, a); !json.Valid(data) {
				t.Fatalf("encoding/json refuses\n%s", data)
			}
		})
	}
}

func TestAChainOfConversionsGivesBackTheSameWorld(t *testing.T) {
	packed := manifest.Tables(manifest.MessagePack, func(t *archive.Table) bool { return t.Size()%3 > 0 })
	typed := manifest.Tables(parquetcodec.Format, func(t *archive.Table) bool { return t.Size()%3 > 1 })
	some := manifest.Embed(func(t *archive.Table) bool { return len(t.IDs)%2 == 0 })
	chain := []archive.Codec{
		manifest.TOML, jsoncodec.Codec, manifest.New(manifest.Tables(manifest.MessagePack), manifest.Folder(".")), archive.Binary,
		manifest.New(packed, typed, some, manifest.AsJSON()), msgpackcodec.Codec, manifest.New(packed, typed, some, manifest.Zipped(), manifest.AsJSON()),
	}
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want := archivetest.Random(seed)
			want.Envelope.Digest = want.Digest(archive.Env{})
			a := want
			for _, codec := range chain {
				env := folder{}.env()
				data, err := codec.Encode(nil, a, env)
				if err == nil {
					a, err = codec.Decode(data, env)
				}
				if err != nil {
					t.Fatalf("%s: %v", codec.Name(), err)
				}
				archivetest.Equal(t, a, want)
			}
		})
	}
}

func TestEachFormatIsClaimedByOneCodec(t *testing.T) {
	codecs := []archive.Codec{manifest.TOML, manifest.JSON, manifest.ZIP, jsoncodec.Codec, msgpackcodec.Codec, archive.Binary}
	a := archivetest.Sample()
	a.Envelope.Label = "\ncairn = 1\n\"manifest\": true"
	for _, writer := range codecs {
		data := archivetest.RoundTrip(t, writer, a)
		for _, reader := range codecs {
			if reader.Detect(data) != (reader.Name() == writer.Name()) {
				t.Errorf("%s is wrong about %s", reader.Name(), writer.Name())
			}
		}
	}
}

func TestFilesAreNamedForWhatTheyHold(t *testing.T) {
	files := folder{}
	embed := manifest.Embed(func(t *archive.Table) bool { return t.Role > archive.Sparse && t.Role < archive.Free })
	if _, err := manifest.New(embed, manifest.Folder("my/mod")).Encode(nil, archivetest.Sample(), files.env()); err != nil {
		t.Fatal(err)
	}
	want := []string{"my/mod/Dead+Health+Position.csv", "my/mod/Name+Position+Unit.csv", "my/mod/bare.csv", "my/mod/free.csv", "my/mod/sparse-Burning.csv"}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
