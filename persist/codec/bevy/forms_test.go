package bevy_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
)

// packed returns a MsgPackArchive of the ships, with one table.
func packed(format string, table []byte) []byte {
	entities := list{list{ordered{"Single", 0}, ordered{"Range", list{2, 3}}}}
	return pack(nil, list{entities, list{table}, ordered{"Rules", pack(nil, ordered{"seed", 9})}, format, ordered{}})
}

// snapshots hold the ships without their resource.
var snapshots = map[string]string{
	"WorldSnapshot in JSON": `{"entities":[
		{"components":[{"type":"Hull","value":{"max_hp":1.5,"crew":["Ada","Bo"]}},{"type":"Pirate"},{"type":"speed","value":7}],"id":0},
		{"components":[{"type":"speed","value":-1},{"type":"Hull","value":{"max_hp":2.0,"crew":[]}},{"type":"Pirate"}],"id":3}]}`,
	"WorldSnapshot in TOML": `[[entities]]
id = 0
[[entities.components]]
type = "Hull"
[entities.components.value]
max_hp = 1.5
crew = ["Ada", "Bo"]
[[entities.components]]
type = "Pirate"
[[entities.components]]
type = "speed"
value = 7
[[entities]]
id = 3
components = [{ type = "Hull", value = { max_hp = 2.0, crew = [] } }, { type = "Pirate" }, { type = "speed", value = -1 }]
`,
	"WorldArchSnapshot": `{"entities": [0, 2, 3], "archetypes": [{"component_types": [], "storage_types": [], "columns": [], "entities": []}, ` + shipsJSON + `]}`,
}

func TestSnapshotsGiveTheSameEntities(t *testing.T) {
	want := strings.NewReplacer("Rules {seed int64}\n", "", `none Rules {"seed": 9}`+"\n", "").Replace(ships)
	for name, text := range snapshots {
		a, err := bevy.Codec.Decode([]byte(text), archive.Env{})
		if err != nil || !bevy.Codec.Detect([]byte(text)) {
			t.Errorf("%s is not recognised or read: %v", name, err)
		} else if got := describe(a); got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}

func TestOtherListsOfEntitiesAreNotClaimed(t *testing.T) {
	for _, text := range []string{`{"entities": [{"id": "1"}]}`, `{"entities": [], "cairn": 1}`, "cairn = 1\n[[entities]]"} {
		if bevy.Codec.Detect([]byte(text)) {
			t.Errorf("%s is claimed", text)
		}
	}
}

func TestAPathFromTheWorkingFolderIsFoundBesideTheManifest(t *testing.T) {
	files := map[string]string{"tables/a.csv": shipsCSV, "a.csv": "id,speed\n1,1\n"}
	env := archive.Env{ReadFile: func(name string) ([]byte, error) {
		if !fs.ValidPath(name) {
			t.Errorf("%q was asked for", name)
		}
		if text, ok := files[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
	for _, path := range []string{"tables/a.csv", "./saves/one/tables/a.csv", "../out/tables/a.csv", "/srv/game/tables/a.csv", `C:\game\tables\a.csv`} {
		a, err := bevy.Codec.Decode(aurora("file://"+path, "csv", nil), env)
		if err != nil || describe(a) != ships {
			t.Errorf("%s gave another world, or %v", path, err)
		}
	}
	_, err := bevy.Codec.Decode(aurora("file://../b.csv", "csv", nil), env)
	if !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "within the manifest's folder") {
		t.Errorf("got %v", err)
	}
}

func TestAStrayFileDoesNotStandInForAMissingTable(t *testing.T) {
	manifest := "[world]\n[[world.archetypes]]\nsource = 'file://saves/tables/a.csv'\n[[world.archetypes]]\nsource = 'file://saves/tables/b.csv'\n"
	for _, names := range [][2]string{{"a.csv", "tables/b.csv"}, {"tables/a.csv", "b.csv"}} {
		files := fstest.MapFS{names[0]: {Data: []byte("id,speed\n1,1\n")}, names[1]: {Data: []byte("id,speed\n2,1\n")}}
		_, err := bevy.Codec.Decode([]byte(manifest), archive.Env{ReadFile: files.ReadFile})
		if want := fmt.Sprintf("%q and %q", names[0], names[1]); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
