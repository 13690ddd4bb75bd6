package bevy_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

// realWorld reads a power grid that github.com/chengts95/rustpower saved. Those files are under
// another licence, and are kept outside the repository.
func realWorld(t *testing.T, name string) *archive.Archive {
	t.Helper()
	data, err := os.ReadFile("../../../../shared/data/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s, from github.com/chengts95/rustpower, is not part of this repository: %v", name, err)
	}
	if err != nil || !bevy.Codec.Detect(data) || manifest.TOML.Detect(data) || manifest.ZIP.Detect(data) {
		t.Fatalf("it is not recognised as bevy_archive's alone: %v", err)
	}
	a, err := bevy.Codec.Decode(data, archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	archivetest.RoundTrip(t, manifest.TOML, a)
	archivetest.RoundTrip(t, parquetcodec.Codec, a)
	return a
}

func count(a *archive.Archive, name string) (n int) {
	for _, t := range a.Tables {
		for _, c := range t.Columns {
			if c.Schema.Name == name {
				n += len(t.IDs)
			}
		}
	}
	return n
}

func TestARealManifestWithOneEntity(t *testing.T) {
	if got, want := describe(realWorld(t, "tt.toml")), "vm_pu {min float64, max float64}\n"+`7 vm_pu {"min": 0.9, "max": 1.1}`+"\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARealManifest(t *testing.T) {
	a := realWorld(t, "test_system.toml")
	got := [...]int{a.Len(), len(a.Schemas), count(a, "BusID"), count(a, "LineParams"), count(a, "trafo"), count(a, "Slack")}
	if want := [...]int{471, 22, 118, 173, 13, 1}; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
	if slack, name := a.Schema("Slack").Type.String(), a.Schema("Name").Type.String(); slack != "{}" || name != "string" {
		t.Errorf("Slack is %s, and Name is %s", slack, name)
	}
}

func TestARealArrowZIP(t *testing.T) {
	a := realWorld(t, "pegase9241_parquet.zip")
	roles := map[archive.Role]int{}
	for _, table := range a.Tables {
		roles[table.Role]++
	}
	// Of its 12 tables two are empty, and three have the same components as each other.
	if got, want := [...]int{a.Len(), roles[archive.Component], roles[archive.Resource], count(a, "BusID")}, [...]int{38957, 8, 2, 9241}; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
	for name, want := range map[string]string{"Slack": "{}", "p_mw": "float64", "PFCommonData": "{f_hz float64, sbase float64, wbase float64}"} {
		if got := a.Schema(name).Type.String(); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
