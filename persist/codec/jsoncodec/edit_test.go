package jsoncodec_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
)

// edit returns the sample with the first of each old text replaced by the new.
func edit(t *testing.T, pairs ...string) string {
	t.Helper()
	text := sample(t)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("the sample has no %s", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func decode(t *testing.T, text string) *archive.Archive {
	t.Helper()
	a, err := jsoncodec.Codec.Decode([]byte(text), archive.Env{})
	if err != nil || !jsoncodec.Codec.Detect([]byte(text)) {
		t.Fatalf("not recognised, or error %v", err)
	}
	return a
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// resorted is what another program writes back: minified, with every key in the order of the alphabet.
func resorted(t *testing.T, text []byte) string {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil { // every number passes through a float64
		t.Fatal(err)
	}
	data, err := json.Marshal(tree)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFilesAsPeopleLeaveThemLoadTheSame(t *testing.T) {
	clean := sample(t)
	for name, text := range map[string]string{
		"BOM":                "\ufeff" + clean,
		"UTF-16LE":           inUTF16(binary.LittleEndian, "\ufeff"+clean),
		"UTF-16BE":           inUTF16(binary.BigEndian, "\ufeff"+clean),
		"UTF-16LE, no BOM":   inUTF16(binary.LittleEndian, clean),
		"UTF-16BE, no BOM":   inUTF16(binary.BigEndian, clean),
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR and comments":    strings.ReplaceAll(clean, "\n", " // it's \"x\" ]\r"),
		"block comments":     "/* \"manifest\": {\n */" + strings.ReplaceAll(clean, "\n", "/**/\n") + "// end",
		"trailing commas":    edit(t, `"Max": 10}`, `"Max": 10,}`, `"house"]`, `"house", /* x */ ]`, "  }\n}\n", "  },\n}\n"),
		"sorted, minified":   resorted(t, []byte(clean)),
		"number forms":       edit(t, `"Gold": 120`, `"Gold": 1.2e2`, `"tick": 600`, `"tick": 6E+2`, `"Max": 10`, `"Max": 10.0`, `"X": 1.5`, `"X": 15e-1`),
		"bare 64 bits":       edit(t, `"18446744073709551615"`, `18446744073709551615`, `"-9007199254740993"`, `-9007199254740993`),
		"numbers in quotes":  edit(t, `"Edge": 0.7`, `"Edge": "0.7"`, `"Max": 10`, `"Max": "10"`),
		"ids as numbers":     edit(t, `"id": "1"`, `"id": 1`, `"Target": "3"`, `"Target": 3`),
		"enum as a number":   edit(t, `"State": "Walking"`, `"State": 1`),
		"escapes":            edit(t, `"Ada"`, `"\u0041da"`, `"HP": 0`, `"\u0048P": 0`),
		"a full name":        edit(t, `"game.Name": "Ada"`, `"example.com/game.Name": "Ada"`),
		"edges out of order": edit(t, `{"Target": "2", "Value": 0.5}, `, ``, `"Value": -1}`, `"Value": -1}, {"Target": "2", "Value": 0.5}`),
		"an entity moved":    edit(t, ",\n    {\n      \"id\": \"6\"\n    }", "", `"entities": [`, `"entities": [{"id": "6"},`),
	} {
		t.Run(name, func(t *testing.T) { archivetest.Equal(t, decode(t, text), archivetest.Sample()) })
	}
}

func TestAnyArchiveSurvivesHavingItsKeysSorted(t *testing.T) {
	for seed := range uint64(100) {
		a := archivetest.Random(seed)
		var tree any
		in := json.NewDecoder(bytes.NewReader(archivetest.RoundTrip(t, jsoncodec.Codec, a)))
		in.UseNumber()
		err := in.Decode(&tree)
		data, err2 := json.MarshalIndent(tree, "", "\t")
		if err := errors.Join(err, err2); err != nil {
			t.Fatal(err)
		}
		archivetest.Equal(t, decode(t, string(data)), a)
	}
}

func TestEntitiesAndComponentsComeAndGoByHand(t *testing.T) {
	text := sample(t)
	first := text[strings.Index(text, "    {\n      \"id\": \"1\""):strings.Index(text, "    {\n      \"id\": \"2\"")]
	for name, c := range map[string]struct{ edits, want, gone []string }{
		"an entity with a free index": {edits: []string{`"entities": [`, `"entities": [{"id": "3v1", "game.Dead": {}},`}, want: []string{`"free": ["5v1"]`}},
		"an entity past the end":      {edits: []string{`"entities": [`, `"entities": [{"id": 9},`}, want: []string{`"highest": 9, "free": ["8", "7", "5v1", "3v1"]`}},
		"an entity without an id": {
			edits: []string{`"entities": [`, `"entities": [{"game.Burning": {"Left": 1}},`},
			want:  []string{"\"id\": \"7\",\n      \"game.Burning\": {\"Left\": 1}", `"game.Burning": [4, 2, 7]`},
		},
		"an entity that others refer to": {edits: []string{first, ""}, want: []string{`"free": ["1v1", "5v1", "3v1"]`, `"Who": "1"`}, gone: []string{`"game.ChildOf": {"Target"`}},
		"the last entity, which is referred to": {
			edits: []string{`"Who": "1"`, `"Who": "6"`, ",\n    {\n      \"id\": \"6\"\n    }", ""}, want: []string{`"highest": 6, "free": ["6v1", "5v1", "3v1"]`},
		},
		"a component added":   {edits: []string{`"id": "6"`, `"id": "6", "game.Unused": {"N": 4}`}, want: []string{"\"id\": \"6\",\n      \"game.Unused\": {\"N\": 4}"}},
		"a component removed": {edits: []string{`"game.Name": "Ada",`, ""}, gone: []string{"Ada", `"tables"`}},
		"a new prefab key":    {edits: []string{`"Kind": "house"`, `"Kind": "tower"`}, want: []string{`["oak", "unused", "house", "tower"]`, `"Kind": "tower"`}},
	} {
		t.Run(name, func(t *testing.T) {
			a := decode(t, edit(t, c.edits...))
			if a.Envelope.Digest == a.Digest(archive.Env{}) {
				t.Error("the digest does not show the edit")
			}
			got := string(archivetest.RoundTrip(t, jsoncodec.Codec, a))
			for _, part := range c.want {
				if !strings.Contains(got, part) {
					t.Errorf("%s is missing from\n%s", part, got)
				}
			}
			for _, part := range c.gone {
				if strings.Contains(got, part) {
					t.Errorf("%s is still in\n%s", part, got)
				}
			}
		})
	}
}

func TestAFileWrittenFromNothingUsesTheGamesSchemas(t *testing.T) {
	game := archivetest.Sample()
	a, err := jsoncodec.Codec.Decode([]byte(`{"cairn": 1, "entities": [{"game.Name": "A"}, {"example.com/game.Name": "B"}]}`), archive.Env{Schemas: game.Schemas})
	if err != nil {
		t.Fatal(err)
	}
	if c := a.Tables[0].Columns[0]; a.Len() != 2 || c.Schema != game.Schema("example.com/game.Name") || string(c.Data) != "\x01A\x01B" {
		t.Errorf("got %d entities, and %q", a.Len(), c.Data)
	}
}

func TestAMistakeIsAnErrorWithItsPlace(t *testing.T) {
	for _, c := range [][3]string{
		{`"HP": 0`, `"Hp": 0`, `line 57, column 23: entity 4v2: game.Health: there is no field "Hp"; the nearest is "HP"`},
		{`"HP": 0`, `"HP": 0, "HP": 1`, `line 57, column 32: entity 4v2: game.Health: the field "HP" occurs twice; remove one`},
		{`"HP": 0, `, ``, `line 57, column 22: entity 4v2: game.Health: the field "HP" is missing; add it, with a value of type int32`},
		{`"HP": 0`, `"HP": 2147483648`, `line 57, column 29: entity 4v2: game.Health.HP: 2147483648 does not fit int32, which holds -2147483648 to 2147483647`},
		{`"HP": 0`, `"HP": 1.5`, `line 57, column 29: entity 4v2: game.Health.HP: 1.5 is not a whole number`},
		{`"HP": 0`, `"HP": null`, `line 57, column 29: entity 4v2: game.Health.HP: expected a whole number, and found null`},
		{`"HP": 0`, `"HP": "lots"`, `game.Health.HP: "lots" is not a number`},
		{`"HP": 0`, `"HP": 0x10`, `line 57, column 30: entity 4v2: game.Health.HP: unexpected 'x' in a number`},
		{`"HP": 0`, `"HP": `, `line 57, column 29: entity 4v2: game.Health.HP: unexpected ','; something is missing before it`},
		{`"HP": 0,`, `"HP": 0`, `line 57, column 31: entity 4v2: game.Health: unexpected '"'; a comma or colon is missing before it`},
		{`"HP": 0`, `HP: 0`, `line 57, column 23: entity 4v2: game.Health: unexpected 'H'; any word but true, false and null takes double quotes`},
		{`"HP": 0`, `'HP': 0`, `unexpected '\''; strings take straight double quotes`},
		{`"X": 1.5`, `"X": 1,5`, `line 42, column 32: entity 1: game.Position: expected a key in double quotes, and found 5`},
		{`"Count": 2`, `"Count": -2`, `entity 1: game.Unit.Items[0].Count: -2 does not fit uint16, which holds 0 to 65535`},
		{`"Edge": 0.7`, `"Edge": 1e39`, `game.Unit.Weapon.Sword.Edge: 1e39 does not fit float32`},
		{`"Edge": 0.7`, `"Edge": 1e-60`, `1e-60 does not fit float32`},
		{`"Edge": 0.7`, `"Edge": "0,7"`, `"0,7" is not a number`},
		{`{"Sword":`, `{"Swrod":`, `there is no variant "Swrod"; the nearest is "Sword"`},
		{`"State": "Idle"`, `"State": "idle"`, `game.Unit.State: there is no member "idle"; the nearest is "Idle"`},
		{`"art": -1`, `"mining": -1`, `line 43, column 134: entity 1: game.Unit.Skills: this key is also at line 43, column 120; remove one`},
		{`[[[1, -1], true]]`, `[[[1, -1], true], [[1, -1], false]]`, `game.Odds.Grid: this key is also at line 33, column 16`},
		{`"Small": [1, 2]`, `"Small": [1]`, `game.Odds.Small: this array must have a length of 2, and has 1`},
		{`"NaN:fff4000000000007"`, `"NaN:7"`, `game.Odds.Floats[2]: "NaN:7" is not a number`},
		{`"Target": "3"`, `"Target": "bob"`, `"bob" is not an entity`},
		{`"game.Dead": {},`, `"dead": {},`, `line 56, column 7: entity 4v2: "dead" is not among the "schemas"; the nearest is "game.Dead"`},
		{`"game.Dead": {},`, `"game.Dead": {}, "example.com/game.Dead": {},`, `line 56, column 24: entity 4v2: example.com/game.Dead occurs twice; remove one`},
		{`"game.Dead": {},`, `"game.Pause": {},`, `game.Pause is a command, and belongs under "commands"`},
		{`"id": "6"`, `"id": "4"`, `line 62, column 13: entity 4: the index 4 occurs twice; an entity with no "id" gets an unused one`},
		{`"id": "6"`, `"Id": "6"`, `line 62, column 7: "Id" is not among the "schemas"; the nearest is "id"`},
		{`"id": "6"`, `"id": 0`, `the indices of entities start at 1`},
		{`"Target": "2"`, `"Target": "4v2"`, `example.com/game.Likes of entity 1 has the target 4v2 twice`},
		{`"prefab": "oak"`, `"prefab": "house"`, `line 72, column 5: example.com/game.Price occurs twice for this prefab`},
		{`"game.Burning": [4`, `"game.Burn": [4`, `line 80, column 7: "game.Burn" is not among the "schemas"; the nearest is "game.Burning"`},
		{`"tick"`, `"tock"`, `line 5, column 3: unknown key "tock"; the nearest is "tick"`},
		{`"tick": 600`, `"tick": 600, "tick": 1`, `line 5, column 16: the key "tick" occurs twice`},
		{`"role": "sparse"`, `"role": "spares"`, `there is no role "spares"; the nearest is "sparse"`},
		{`{Left int16}`, `{Left int17}`, `line 8, column 48: example.com/game.Burning: bad type at character 12`},
		{`"Max": 10}`, `"Max": 10`, `line 64, column 3: found ], but the { at line 54, column 5 is still open`},
		{`"Ada"`, `"Ada`, `line 41, column 20: this string is not closed on its line`},
		{`"Ada"`, `"C:\dir"`, `line 41, column 23: this escape stands for no character`},
		{`"Ada"`, `"\ud83d"`, `this escape stands for no character`},
		{`ë`, "\xeb", `line 48, column 23: this character is not valid Unicode; save the file as UTF-8`},
		{"  }\n}\n", "  }\n}\n{}", `line 84, column 1: more text follows the end of the JSON`},
	} {
		text := edit(t, c[0], c[1])
		forms := []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " /* é */\r\n")}
		if c[0] != `ë` {
			forms = append(forms, inUTF16(binary.LittleEndian, "\ufeff"+text))
		}
		for _, form := range forms {
			_, err := jsoncodec.Codec.Decode([]byte(form), archive.Env{})
			if !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), c[2]) || !jsoncodec.Codec.Detect([]byte(form)) {
				t.Errorf("with %s:\n got %v\nwant %s", c[1], err, c[2])
				break
			}
		}
	}
}
