package archive_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestBinaryKeepsEveryArchive(t *testing.T) {
	for seed := range uint64(200) {
		archivetest.RoundTrip(t, archive.Binary, archivetest.Random(seed))
	}
}

// small has a table of each role but prefab state, and is built here so that its file never changes.
func small(t *testing.T) *archive.Archive {
	a := &archive.Archive{
		Game: "small", GameVersion: 2, Tick: 300, Prefabs: []string{"house"},
		Envelope: archive.Envelope{Lineage: 5, Seq: 6, Hash: 7, Time: 8, Label: "Day 9", Earlier: []archive.Earlier{{Lineage: 4, Pinned: true}}},
	}
	add := func(name string, role archive.Role, expr string, ids []archive.ID, rows ...string) {
		s, err := archive.NewSchema(name, role, 1, expr)
		if err != nil {
			t.Fatal(err)
		}
		c := archive.Column{Schema: s}
		for _, row := range rows {
			c.Append([]byte(row))
		}
		a.Schemas, a.Tables = append(a.Schemas, s), append(a.Tables, &archive.Table{Role: role, IDs: ids, Columns: []archive.Column{c}})
	}
	add("A", archive.Component, "{On bool, Kind prefab}", []archive.ID{1, archive.NewID(3, 2)}, "\x01\x01\x00\x00\x00", "\x00\x00\x00\x00\x00")
	add("B", archive.Sparse, "map[uint8]string", []archive.ID{1}, "\x03\x01\x01a\x02\x00")
	add("C", archive.Relation, "{Target entity}", []archive.ID{1}, "\x09\x00\x00\x00\x00\x00\x00\x00")
	add("D", archive.Resource, "union{X int8}", []archive.ID{0}, "\x01\xff")
	add("E", archive.Command, "{}", []archive.ID{0, 1}, "", "")
	a.Tables = append(a.Tables, &archive.Table{Role: archive.Free, IDs: []archive.ID{archive.NewID(2, 1)}})
	return a
}

// Players' saves have this format, so a difference is never a reason to rewrite the file.
func TestFormatOneDoesNotChange(t *testing.T) {
	got := archivetest.RoundTrip(t, archive.Binary, small(t))
	want, err := os.ReadFile("testdata/format1.cairn")
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %x\nwant %x, %v", got, want, err)
	}
}

func TestValidateNamesEachInconsistency(t *testing.T) {
	row := func(table int, data string) func(*archive.Archive) {
		return func(a *archive.Archive) {
			c := &a.Tables[table].Columns[0]
			c.Data, c.Ends = []byte(data), []uint32{uint32(len(data))}
		}
	}
	for want, spoil := range map[string]func(*archive.Archive){
		"schema A occurs twice or out of order": func(a *archive.Archive) { a.Schemas[0], a.Schemas[1] = a.Schemas[1], a.Schemas[0] },
		"] occurs twice or out of order":        func(a *archive.Archive) { slices.Reverse(a.Tables) },
		"has no schema":                         func(a *archive.Archive) { a.Schemas = a.Schemas[1:] },
		"no rows":                               func(a *archive.Archive) { a.Tables[5].IDs = nil },
		"cannot have these columns":             func(a *archive.Archive) { a.Tables[1].Columns = nil },
		"does not have 2 rows":                  row(0, "\x00"),
		"neither 0 nor 1":                       func(a *archive.Archive) { a.Tables[0].Columns[0].Data[5] = 2 },
		"prefab 1 of 0":                         func(a *archive.Archive) { a.Prefabs = nil },
		`"house" is empty or occurs twice`:      func(a *archive.Archive) { a.Prefabs = append(a.Prefabs, "house") },
		"not UTF-8":                             func(a *archive.Archive) { a.Game = "\xff" },
		"map are out of order":                  row(1, "\x03\x02\x00\x01\x00"),
		"left over":                             row(3, "\x00\x00"),
		"2 is out of range":                     row(3, "\x02\x00"),
		"entity 1 occurs twice":                 func(a *archive.Archive) { a.Tables[5].IDs[0] = 1 },
		"not between 1 and 3":                   func(a *archive.Archive) { a.Tables[5].IDs[0] = 4 },
		"entity 3 is not alive":                 func(a *archive.Archive) { a.Tables[1].IDs[0] = 3 },
		"entity 2v1 is not alive":               func(a *archive.Archive) { a.Tables[2].IDs[0] = archive.NewID(2, 1) },
		"one row, with ID 0":                    func(a *archive.Archive) { a.Tables[3].IDs[0] = 1 },
		"the row numbered 0":                    func(a *archive.Archive) { slices.Reverse(a.Tables[4].IDs) },
	} {
		a := small(t)
		spoil(a)
		if err := a.Validate(archive.Env{}); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDigestIsOfTheBodyAlone(t *testing.T) {
	a := small(t)
	b := a.Clone()
	b.Envelope = archive.Envelope{}
	if a.Digest(archive.Env{}) != b.Digest(archive.Env{}) {
		t.Error("the envelope changed it")
	}
	if b.Tables[3].Columns[0].Data[1]--; a.Digest(archive.Env{}) == b.Digest(archive.Env{}) {
		t.Error("a value did not change it, or the clone shares memory")
	}
}

func TestTypesPrintInOneFormAndKnowTheirSize(t *testing.T) {
	for expr, want := range map[string]string{
		" { X  float64,Y float32 }":    "{X float64, Y float32} 12 12",
		"[3]{A entity, B prefab}":      "[3]{A entity, B prefab} 36 36",
		"[0]string":                    "[0]string 0 0",
		"{A string, B int16}":          "{A string, B int16} -1 3",
		"int8(Low=-128,High=127)":      "int8(Low=-128, High=127) 1 1",
		`union{"a.B" {}, "C" *bool}`:   `union{"a.B" {}, C *bool} -1 1`,
		"#list={Rest map[bool]#list }": "#1={Rest map[bool]#1} -1 1",
	} {
		typ, err := archive.ParseType(expr)
		if err != nil {
			t.Errorf("%s: %v", expr, err)
		} else if got := fmt.Sprint(typ, typ.Size(), typ.MinSize()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for expr, want := range map[string]string{
		"": "expected a type", "int": `found "int"`, "bool bool": "character 5: expected the end", "{A bool, A bool}": "occurs twice",
		"uint8(A=256)": "fits uint8", "uint8(A=1, B=1)": "value of its own", "#1={A #1}": "contains itself", "#2": "defined once",
		"{A #1=bool}": "may have a label", "[-1]bool": "length of an array",
	} {
		if _, err := archive.ParseType(expr); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", expr, err, want)
		}
	}
}

func FuzzParseType(f *testing.F) {
	for seed := range uint64(20) {
		for _, s := range archivetest.Random(seed).Schemas {
			f.Add(s.Type.String())
		}
	}
	f.Fuzz(func(t *testing.T, expr string) {
		typ, err := archive.ParseType(expr)
		if err != nil {
			return
		}
		if again, err := archive.ParseType(typ.String()); err != nil || again.String() != typ.String() || again.Size() != typ.Size() {
			t.Fatalf("%s is read back as %v, %v", typ, again, err)
		}
	})
}

func TestIDsReadBackAsPrinted(t *testing.T) {
	for text, id := range map[string]archive.ID{"none": 0, "12": 12, "12v3": archive.NewID(12, 3), "4294967295v4294967295": 1<<64 - 1} {
		if got, err := archive.ParseID(text); got != id || err != nil || id.String() != text {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "v1", "1v", "-1", "4294967296"} {
		if _, err := archive.ParseID(text); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func ExampleParseType() {
	t, err := archive.ParseType("{Name string, Home entity}")
	if err != nil {
		panic(err)
	}
	for _, f := range t.Fields {
		fmt.Println(f.Name, f.Type.Kind, f.Type.Size())
	}
	// Output:
	// Name string -1
	// Home entity 8
}
