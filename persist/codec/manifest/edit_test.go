package manifest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
)

const mod = `cairn = 1
highest = 3

[schemas]
"a/game.Pos".type = "{X float64, Y float32}"
"a/game.Name".type = "string"
"a/game.Unit".type = "{State uint8(Idle=0, Walking=1), Gold int64, Foe entity, Bag []int8}"
"a/game.Boss".type = "{}"
"b/ui.Boss".type = "{}"
"a/game.Wet" = { role = "sparse", type = "int8" }
"a/game.Jump" = { role = "command", type = "int8" }
"a/game.Clock" = { role = "resource", type = "int8" }

[[tables]]
file = "units.csv"
`

const units = "id,game.Pos.X,game.Pos.Y,game.Name\n1,1.5,-2,Zoë\n2,1234.125,0.25,\"Bo; \"\"B\"\"\"\n3,0,1000,'007\n"

// load reads mod with units.csv, and any more of the manifest.
func load(csv, more string) (*archive.Archive, error) {
	return manifest.TOML.Decode([]byte(mod+more), folder{"units.csv": csv}.env())
}

func table(role, csv string) string {
	return fmt.Sprintf("[[tables]]\nrole = %q\ndata = '''\n%s'''\n", role, csv)
}

func rows(a *archive.Archive) string {
	var values jsonvalue.Encoder
	var lines []string
	for _, t := range a.Tables {
		for row, id := range t.IDs {
			line := id.String()
			if t.Role == archive.Free {
				line = "free " + line
			}
			for _, c := range t.Columns {
				line += " " + strings.TrimPrefix(c.Schema.Name, "a/game.") + string(values.Append([]byte("="), c.Schema.Type, c.Row(row)))
			}
			lines = append(lines, strings.ReplaceAll(line, `"`, ""))
		}
	}
	return strings.Join(lines, "; ")
}

func inUTF16(s string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

func TestCSVFromASpreadsheetLoadsAsTheCleanFile(t *testing.T) {
	want, err := load(units, "")
	if err != nil {
		t.Fatal(err)
	}
	if got := rows(want); got != `1 Name=Zoë Pos={X: 1.5, Y: -2}; 2 Name=Bo; \B\ Pos={X: 1234.125, Y: 0.25}; 3 Name=007 Pos={X: 0, Y: 1000}` {
		t.Fatalf("got %s", got)
	}
	for name, c := range map[string]struct{ csv, more string }{
		"BOM and CRLF":   {"\ufeff" + strings.ReplaceAll(units, "\n", "\r\n"), ""},
		"a fence":        {"```csv\n" + units + "```\n", ""},
		"notes first":    {"#Notes," + strings.NewReplacer("\n1,", "\na,1,", "\n2,", "\n,2,", "\n3,", "\n# c,3,").Replace(units), ""},
		"UTF-16":         {inUTF16(units), ""},
		"a code page":    {strings.Replace(units, "ë", "\xeb", 1), `encoding = "windows-1252"`},
		"German":         {"Einheiten;;;\n;;;\nNAME;pos.y;ID;Pos.X\nZoë;-2,00;1;1,5\n;;;\n\"Bo; \"\"B\"\"\";0,25;2;1.234,125\n007;1E+03;3;0\n;;;\n", ""},
		"a given mark":   {"id;Pos.X;Pos.Y;Name\n1;1,5;-2;Zoë\n2;1234,125;0,25;\"Bo; \"\"B\"\"\"\n3;0;1.000;007\n", `decimal = ","`},
		"tabs and notes": {"id\t# why\ta/game.Pos.X\tPos.Y\tName\t\n1\tfirst\t1.5\t−2\tZoë\t\n\tsee above\t\t\t\t\n2.0\t\t1,234.125\t.25\tBo; \"B\"\n3\t\t0\t1,000\t'007", ""},
	} {
		got, err := load(c.csv, c.more)
		if err == nil {
			err = archivetest.Diff(got, want)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHandEditsJustWork(t *testing.T) {
	for _, c := range []struct{ name, csv, more, want string }{
		{"rows added", "id,Name\n1,a\nnew,b\n2,c\n3,d\n5,e\n", "", "1 Name=a; 2 Name=c; 3 Name=d; 5 Name=e; 6 Name=b; free 4"},
		{"a free id taken", "id\n1\n2v1\n", table("free", "id\n3v1\n2v1\n"), "1; 2v1; free 3v1"},
		{"a component on some rows", "id,Name,game.Boss,Wet\n1,a,x,\n2,,FALSE,4\n3,c,,\n", "", "2; 1 Boss={} Name=a; 3 Name=c; 2 Wet=4"},
		{
			"the last entity removed, with what is attached and referred to", "id,Unit.State,Unit.Gold,Unit.Foe,Unit.Bag\n1,Idle,1e3,3,\n2,1,0,,[1]\n",
			table("sparse", "id,Wet\n3,1\n1,2\n"),
			"1 Unit={State: Idle, Gold: 1000, Foe: 3, Bag: null}; 2 Unit={State: Walking, Gold: 0, Foe: null, Bag: [1]}; 1 Wet=2; free 3v1",
		},
		{"a second table of the same components", "id,Name\n2,a\n", table("component", "Name,id\nb,1\nc,3\n"), "2 Name=a; 1 Name=b; 3 Name=c"},
		{"commands removed and added", "id\n1\n2\n3\n", table("command", "id,Jump\nnew,9\n7,8\n2,7\n"), "1; 2; 3; none Jump=7; 1 Jump=8; 2 Jump=9"},
	} {
		if a, err := load(c.csv, c.more); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := rows(a); got != c.want {
			t.Errorf("%s: got\n%s, want\n%s", c.name, got, c.want)
		}
	}
}

func TestMistakesGiveTheirPlaceAndARemedy(t *testing.T) {
	const unit = "id,Unit.State,Unit.Gold,Unit.Foe,Unit.Bag\n"
	for _, c := range []struct{ csv, more, want string }{
		{"id,game.Unit.Glod\n", "", `units.csv: line 1, column 4: there is no column "game.Unit.Glod"; the nearest is "game.Unit.Gold"`},
		{"id,Psoition.X\n", "", `the nearest is "game.Pos.X"`},
		{"id,Boss\n", "", "write game.Boss or ui.Boss"},
		{"id,Pos.X\n", "", `line 1, column 4: the column "game.Pos.Y" is missing; add it, or remove every column of a/game.Pos`},
		{"id,Name,game.Name\n", "", `line 1, column 9: the column "game.Name" occurs twice`},
		{"id,Clock\n", "", `move it to a table with role = "resource"`},
		{"Name\na\n", "", "units.csv: line 1, column 1: it has no header"},
		{"id,Name,\n1,a,b\n", "", "line 2, column 5: this cell is under no column"},
		{"id,Name\n1,a\n\n1v2,b\n", "", "units.csv: line 4, column 1: id: the index 1 is also at units.csv, line 2, column 1"},
		{"id\n1\n", table("component", "id\n2\n1\n"), "line 21, column 1: id: the index 1 is also at units.csv, line 2, column 1"},
		{"id\n0\n", "", "start at 1"},
		{"id,Pos.X,Pos.Y\n1,2,3\n,2,3\n", "", "line 3, column 1: id: it is empty; write new"},
		{"id,Pos.X,Pos.Y\nTotal,2,3\n", "", `"Total" is not an entity`},
		{"id,Pos.X,Pos.Y\n1,2,\n", "", "line 2, column 5: Pos.Y: it is empty"},
		{"id,Pos.X,Pos.Y\n1,2,1e39\n", "", "does not fit float32"},
		{"id;Pos.X;Pos.Y\n1;1.234;0,5\n", "", `line 2, column 3: Pos.X: "1.234" is ambiguous`},
		{"id,Pos.X,Pos.Y\n1,01-May,0\n", "", "made a date of it"},
		{"id,Wet\n1,128\n", "", "128 does not fit int8, which holds -128 to 127"},
		{"id,game.Boss\n1,maybe\n", "", "neither true nor false"},
		{"id,Name\n1,Zo\xeb\n", "", "line 2, column 5: this is not UTF-8"},
		{unit + "1,Wlaking,0,,\n", "", `line 2, column 3: Unit.State: there is no member "Wlaking"; the nearest is "Walking"`},
		{unit + "1,Idle,1.2E+17,,\n", "", "rounded by a spreadsheet"},
		{unit + "1,Idle,0,,\"[1, 300]\"\n", "", "line 2, column 11: Unit.Bag: in the cell's JSON at line 1, column 5: [1]: 300 does not fit"},
		{"id\n1\n", table("sparse", "id,Wet\n9,1\n"), "there is no entity 9"},
		{"id\n1v2\n", table("sparse", "id,Wet\n1,1\n"), "there is no entity 1; the nearest is 1v2"},
		{"id,Wet\n1,1\n", table("sparse", "id,Wet\n1,1\n"), "its a/game.Wet is also at units.csv, line 2"},
		{"id\n", table("resource", "id,Clock\n0,1\n0,2\n"), "its a/game.Clock is also at line 20"},
		{"id\n", "[[tables]]\ndata = \"id\\nx\"", "in the data at line 17, column 8: line 2, column 1: id:"},
		{"id\n", `fromat = "csv"`, `line 16, column 1: unknown key "fromat"; the nearest is "format"`},
		{"id\n", `role = "spares"`, `line 16, column 8: the role cannot be "spares"; the nearest is "sparse"`},
		{"id\n", `file = "b.csv"`, `line 16, column 1: the key "file" occurs twice`},
		{"id\n", "[schemas]", `line 16, column 2: the key "schemas" occurs twice`},
		{"id\n", `data = "id"`, "not both"},
		{"id\n", `format = csv`, "line 16, column 10"},
		{"id\n", `format = “csv”`, `line 16, column 10: unexpected '“'`},
		{"id\n", "[[tables]]", `needs a "file" or "data"`},
		{"id\n", "[[tables]]\nfile = 'b.csv'", `line 17, column 8: the file "b.csv" is missing`},
		{"id\n", "[[tables]]\nfile = 'b.xlsx'", "names no format"},
		{"id\n", "[[tables]]\nformat = 'msgpack'\ndata = '!'", "must be base64"},
	} {
		if _, err := load(c.csv, c.more); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

func TestManifestsAsPeopleLeaveThem(t *testing.T) {
	want, _ := load(units, "")
	const json = `// by hand
{"tables": [{"file": ".\\sub\\..\\units.csv"},], "highest": 3e0, "manifest": true, "cairn": 1, "schemas": {
 "a/game.Pos": {"type": "{X float64, Y float32}"}, "a/game.Name": {"type": "string"}}}`
	for _, c := range []struct {
		codec archive.Codec
		text  string
	}{
		{manifest.TOML, "\ufeff# mine\r\n" + strings.ReplaceAll(mod, "\n", "\r\n")},
		{manifest.TOML, inUTF16(strings.Replace(mod, "cairn = 1", `"cairn"=0x1`, 1))},
		{manifest.JSON, json},
		{manifest.JSON, inUTF16(json)},
		{manifest.ZIP, zipped("__MACOSX/m/._w.toml", "cairn = ", `m\units.csv`, units, "m/notes.json", "{}", "m/w.toml", mod)},
	} {
		a, err := c.codec.Decode([]byte(c.text), folder{"units.csv": units}.env())
		if err != nil || !c.codec.Detect([]byte(c.text)) || rows(a) != rows(want) {
			t.Errorf("%q is not recognised, or not read the same: %v", c.text, err)
		}
	}
}

func TestNamesThatCollideGetColumnsOfTheirOwn(t *testing.T) {
	const text = `cairn = 1
schemas = { a.type = '{b int8, "b.c" int8}', "a.b".type = "int8", ID.type = "int8", "#".type = "int8" }
[[tables]]
data = '''
id,"""#""","""ID""","""a"".b","a.""b.c""","""a.b"""
1,1,2,3,4,5
'''
`
	a, err := manifest.TOML.Decode([]byte(text), archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	if got := rows(a); got != "1 #=1 ID=2 a={b: 3, b.c: 4} a.b=5" {
		t.Errorf("got %s", got)
	}
	archivetest.RoundTrip(t, manifest.TOML, a)
}

func TestTextThatLooksLikeSomethingElseSurvives(t *testing.T) {
	const text = `cairn = 1
schemas.P = { role = "prefab-state", type = "*string" }
tables = [{ role = "prefab-state", data = "id,p\nid,P\nnew,null\n'# a,\\\"null\"" }]`
	a, err := manifest.TOML.Decode([]byte(text), archive.Env{})
	check(t, err)
	if got := fmt.Sprintf("%q %q", a.Prefabs, a.Tables[0].Columns[0].Data); got != `["id" "new" "# a"] "\x01\x01P\x00\x01\x04null"` {
		t.Errorf("got %s", got)
	}
	archivetest.RoundTrip(t, manifest.TOML, a)
}
