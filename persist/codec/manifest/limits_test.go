package manifest_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

// zipped takes names and contents, alternating.
func zipped(files ...string) string {
	var out strings.Builder
	z := zip.NewWriter(&out)
	for ; len(files) > 0; files = files[2:] {
		w, _ := z.Create(files[0])
		fmt.Fprint(w, files[1])
	}
	_ = z.Close()
	return out.String()
}

func TestAPathCannotLeaveTheFolder(t *testing.T) {
	env := archive.Env{ReadFile: func(name string) ([]byte, error) {
		t.Errorf("%q was read", name)
		return []byte(units), nil
	}}
	for _, path := range []string{"../u.csv", "a/../../u.csv", `..\u.csv`, "/u.csv", `C:\u.csv`, "c:u.csv", `\\host\u.csv`, "file:///u.csv", ".. /u.csv", "", "."} {
		text := strings.Replace(mod, `"units.csv"`, "'"+path+"'", 1)
		_, inFolder := manifest.TOML.Decode([]byte(text), env)
		_, inZIP := manifest.ZIP.Decode([]byte(zipped("m/cairn.toml", text, "u.csv", units)), env)
		for _, err := range []error{inFolder, inZIP} {
			if !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "line 15, column 8: the path") {
				t.Errorf("%q: got %v", path, err)
			}
		}
	}
}

func TestLimitsApplyToEveryPart(t *testing.T) {
	padding := strings.Repeat("\n", 6000)
	for name, c := range map[string]struct {
		codec       archive.Codec
		text, units string
	}{
		"the manifest":       {manifest.TOML, mod + padding + padding, units},
		"a file":             {manifest.TOML, mod, units + padding + padding},
		"files together":     {manifest.TOML, mod + "[[tables]]\nfile = 'units.csv'", "id" + padding},
		"a member":           {manifest.ZIP, zipped("cairn.toml", mod, "units.csv", units+padding+padding), ""},
		"members together":   {manifest.ZIP, zipped("cairn.toml", mod+padding, "units.csv", units+padding), ""},
		"an index":           {manifest.TOML, mod, "id\n1001"},
		"the highest index":  {manifest.TOML, strings.Replace(mod, "highest = 3", "highest = 1001", 1), units},
		"new entities":       {manifest.TOML, mod, "id\n" + strings.Repeat("new\n", 998)},
		"decoded rows":       {manifest.TOML, mod, "id,Pos.X,Pos.Y\n" + strings.Repeat("new,0,0\n", 900)},
		"nested TOML":        {manifest.TOML, "cairn = " + strings.Repeat("[", 400) + strings.Repeat("]", 400), ""},
		"a long dotted key":  {manifest.TOML, strings.Repeat("a.", 400) + "a = 1", ""},
		"the name of a game": {manifest.TOML, "game = '" + strings.Repeat("x", 99) + "'\n" + mod, units},
	} {
		env := folder{"units.csv": c.units}.env()
		env.Limits = archive.Limits{Bytes: 10_000, Entities: 1000, Depth: 10, Name: 50}
		if _, err := c.codec.Decode([]byte(c.text), env); !errors.Is(err, archive.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := manifest.ZIP.Encode(nil, archivetest.Sample(), archive.Env{Limits: archive.Limits{Bytes: 2000}}); !errors.Is(err, archive.ErrLimit) {
		t.Errorf("a ZIP that could not be read back: got %v", err)
	}
}

func TestALaterVersionOrAnUnlinkedFormatIsNotDamage(t *testing.T) {
	if _, err := manifest.TOML.Decode([]byte("novel = true\ncairn = 3"), archive.Env{}); !errors.Is(err, archive.ErrTooNew) {
		t.Errorf("got %v", err)
	}
	_, err := manifest.ZIP.Decode(archivetest.RoundTrip(t, parquetcodec.Codec, archivetest.Sample()), archive.Env{})
	if !errors.Is(err, persist.ErrCodec) || !strings.Contains(err.Error(), "parquetcodec.Format") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedZIPIsRefusedOrTheSame(t *testing.T) {
	want := archivetest.Sample()
	data := archivetest.RoundTrip(t, manifest.ZIP, want)
	for i := 0; i < len(data); i += 13 {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		for _, damaged := range [][]byte{flipped, data[:i]} {
			if a := archivetest.Survives(t, manifest.ZIP, damaged, archive.Env{}); a != nil {
				archivetest.Equal(t, a, want)
			}
		}
	}
}

// survives also checks that whatever was read can be written.
func survives(t *testing.T, codec archive.Codec, data []byte, env archive.Env) {
	if bytes.Contains(bytes.ToLower(data), []byte("parquet")) {
		return // which is rightly refused as not linked
	}
	if a := archivetest.Survives(t, codec, data, env); a != nil {
		archivetest.RoundTrip(t, codec, a)
	}
}

func fuzzCodec(f *testing.F, codec archive.Codec) {
	f.Add(archivetest.RoundTrip(f, codec, archivetest.Sample()))
	f.Fuzz(func(t *testing.T, data []byte) { survives(t, codec, data, archive.Env{}) })
}

func FuzzTOML(f *testing.F) { fuzzCodec(f, manifest.TOML) }
func FuzzJSON(f *testing.F) { fuzzCodec(f, manifest.JSON) }
func FuzzZIP(f *testing.F)  { fuzzCodec(f, manifest.ZIP) }

// fuzzTable replaces one file of the sample.
func fuzzTable(f *testing.F, format manifest.Format) {
	files, codec := folder{}, manifest.New(manifest.Tables(format))
	text, err := codec.Encode(nil, archivetest.Sample(), files.env())
	if err != nil {
		f.Fatal(err)
	}
	for name, data := range files {
		f.Add(name, data)
	}
	f.Fuzz(func(t *testing.T, name, data string) {
		changed := maps.Clone(files)
		changed[name] = data
		survives(t, codec, text, changed.env())
	})
}

func FuzzCSV(f *testing.F)         { fuzzTable(f, manifest.CSV) }
func FuzzMessagePack(f *testing.F) { fuzzTable(f, manifest.MessagePack) }
