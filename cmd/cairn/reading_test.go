//go:build !js

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/file"
)

func TestInfoGivesTheSizeOfEachComponent(t *testing.T) {
	besideSample(t)
	var info struct {
		Game, Format   string
		Entities, Tick int
		Components     map[string]struct{ Count, Bytes int }
	}
	orPanic(0, json.Unmarshal([]byte(cairn(t, "info", "--json", "sample.cairn").stdout), &info))
	if p := info.Components["example.com/game.Position"]; info.Game != "sample" || info.Format != "binary" || info.Entities != 4 || info.Tick != 600 || p.Count != 3 || p.Bytes != 48 {
		t.Errorf("%+v", info)
	}
	text := strings.Join(strings.Fields(cairn(t, "info", "sample.cairn").stdout), " ")
	for _, want := range []string{"game sample, version 3 label Day 12 tick 600 saved 2027-01-15T08:00:00.000Z format binary entities 4", "Position component 3 48 B"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestQueryPrintsTablesLinesAndCSV(t *testing.T) {
	besideSample(t)
	query := func(args ...string) outcome { return cairn(t, append([]string{"query", "sample.cairn"}, args...)...) }
	query("Burning.Left < 5 || id == 6").is(t, 0, `
 id  Burning.Left  Dead  Health.HP  Health.Max  Position.X  Position.Y
4v2             3  yes           0          10          -3       1e-09
  6             -  -             -           -           -           -
`).says(t, "2 entities of 4")
	query("Position", "--sort", "-Position.Y", "--limit", "2", "--select", `Name,Unit.Skills["a,b"],Likes.Target`).is(t, 0, `
id  Name     Unit.Skills["a,b"]  Likes[*].Target
 2  Zoë "Z"                   -  -
 1  Ada                       -  [2, 4v2]
`).says(t, "the first 2 shown")
	query("Dead", "--json").is(t, 0, `{"id": "4v2", "components": {"example.com/game.Dead": {}, "example.com/game.Health": {"HP": 0, "Max": 10}, `+
		`"example.com/game.Position": {"X": -3, "Y": 1e-09}, "example.com/game.Burning": {"Left": 3}}}`+"\n")
	query("Unit", "--json", "--select", "Unit.State,Likes.Target,Odds.Seed").is(t, 0, `
{"id": "1", "Unit.State": "Walking", "Likes[*].Target": ["2", "4v2"], "Odds.Seed": "18446744073709551615"}
{"id": "2", "Unit.State": "Idle", "Odds.Seed": "18446744073709551615"}
`)
	query("Name", "--csv", "--select", "Position").is(t, 0, "id,Position.X,Position.Y\n1,1.5,2\n2,0.1,20\n")
	query("--count").is(t, 0, "4\n")
	query("Unused").is(t, 0, "").says(t, "0 entities of 4")
	query("Dead && Helth.HP < 1").is(t, 2, "").says(t, "the nearest is Health\n  Dead && Helth.HP < 1\n          ^^^^^\n")
	query("--sort", "Health.hp").is(t, 2, "").says(t, "--sort: Health has no field hp")
	query("Health.HP", "<", "1").is(t, 2, "").says(t, "put quotes around")
}

func TestATableTooWideForATerminalBecomesRecords(t *testing.T) {
	w := inspect.NewWorld(archivetest.Sample())
	for width, want := range map[int]string{
		30: "id  Position.X  Position.Y\n 1         1.5           2\n 2         0.1          20\n",
		20: "id          1\nPosition.X  1.5\nPosition.Y  2\n\nid          2\nPosition.X  0.1\nPosition.Y  20\n",
	} {
		var screen strings.Builder
		c := &console{ctx: t.Context(), out: bufio.NewWriter(&screen), width: width}
		l := listing{console: c, w: w, ids: []archive.ID{1, 2}, chosen: []*inspect.Path{orPanic(w.Path("Position"))}}
		if orPanic(l.table()); c.out.Flush() != nil || screen.String() != want {
			t.Errorf("in %d columns:\n%s", width, &screen)
		}
	}
}

func TestSchemaShowsAFieldOnEachLine(t *testing.T) {
	besideSample(t)
	cairn(t, "schema", "sample.cairn", "Health", "Dead", "Unit").is(t, 0, `
component example.com/game.Health (version 2) {
  HP int32
  Max int32
}

component example.com/game.Dead {}

component example.com/game.Unit {
  State uint8(Idle=0, Walking=1)
  Kind prefab
  Target entity
  Items []{
    ID uint32
    Count uint16
  }
  Skills map[string]int8
  Weapon union{
    Sword {
      Edge float32
    }
    Fists {}
  }
}
`)
	var schemas map[string]struct{ Role, Type string }
	orPanic(0, json.Unmarshal([]byte(cairn(t, "schema", "sample.cairn", "--json").stdout), &schemas))
	if s := schemas["example.com/game.Burning"]; len(schemas) != 13 || s.Role != "sparse" || s.Type != "{Left int16}" {
		t.Error(schemas)
	}
}

func TestDiffExitsWithOneForADifference(t *testing.T) {
	besideSample(t)
	w := orPanic(inspect.NewWorld(archivetest.Sample()).Set(1, "Unit.Items[0].Count", "9"))
	putArchive(t, "b.cairn", orPanic(orPanic(w.Despawn(6)).Add(2, orPanic(w.Schema("Dead")))).Archive)
	cairn(t, "diff", "sample.cairn", "sample.cairn").is(t, 0, "")
	cairn(t, "diff", "sample.cairn", "b.cairn").is(t, 1, "~ 1 Unit.Items[0].Count: 2 -> 9\n+ 2 Dead: {}\n- 6 (despawned)\n").says(t, "3 differences")
	cairn(t, "diff", "sample.cairn", "b.cairn", "--json", "--limit", "1").
		is(t, 1, `{"kind":"changed","subject":"1","path":"Unit.Items[0].Count","old":"2","new":"9"}`+"\n").says(t, "more than 1")
	cairn(t, "diff", "-q", "sample.cairn", "b.cairn").is(t, 1, "")
	cairn(t, "diff", "sample.cairn", "c.cairn").is(t, 2, "").says(t, "c.cairn: there is no such save")
	cairn(t, "diff", "sample.cairn").is(t, 2, "").says(t, "give a second save")
}

func TestVerifyTellsSuspectsFromDamage(t *testing.T) {
	besideSample(t)
	const report = `
dangling: 2 Unit.Target refers to 3, which is not alive
not-finite: resource Odds.Floats[1] is NaN
not-finite: and 2 more
sample.cairn is sound: tick 600, 4 entities; 4 suspects
`
	cairn(t, "verify", "sample.cairn", "--limit", "1").is(t, 0, report)
	cairn(t, "verify", "sample.cairn", "--limit", "1", "--strict").is(t, 1, report)
	text := cairn(t, "convert", "sample.cairn", "-", "--as", "json").stdout
	for name, edited := range map[string]bool{`"Ada"`: false, `"Eve"`: true} {
		putFile(t, "a.json", []byte(strings.Replace(text, `"Ada"`, name, 1)))
		if got := cairn(t, "verify", "a.json"); got.code != 0 || strings.Contains(got.stdout, "edited: ") != edited {
			t.Errorf("%s: %+v", name, got)
		}
	}
	whole := orPanic(os.ReadFile("sample.cairn"))
	for _, cut := range []int{0, 5, 100, len(whole) - 1} {
		putFile(t, "cut.cairn", whole[:cut])
		var verdict struct {
			OK     bool
			Damage []string
		}
		got := cairn(t, "verify", "--json", "cut.cairn")
		if orPanic(0, json.Unmarshal([]byte(got.stdout), &verdict)); got.code != 1 || verdict.OK || len(verdict.Damage) != 1 {
			t.Errorf("cut at %d: %+v", cut, got)
		}
		cairn(t, "info", "cut.cairn").is(t, 1, "").says(t, "cairn: cut.cairn: ")
	}
}

func TestALiveSlotIsReadAndLeftAsItWas(t *testing.T) {
	s := openShop(t, 7)
	const slot = "saves/shop.cairn"
	orPanic(0, os.Symlink(slot, "link"))
	before := folderState()
	for _, arg := range []string{slot, "saves", "link"} {
		cairn(t, "query", arg, "Till").is(t, 0, "Till.Gold  -20\n")
	}
	cairn(t, "query", slot, "Till", "--json", "--tick", "2").is(t, 0, `{"resources": {"shop.Till": {"Gold": 30}}}`+"\n")
	cairn(t, "info", slot, "--tick", "8").is(t, 2, "").says(t, "the newest is 7")
	const changes = "~ world tick: 2 -> 3\n~ resource Till.Gold: 30 -> 20\n~ 1 Stock.Count: 4 -> 6\n"
	cairn(t, "diff", slot, "--from", "2", "--to", "3").is(t, 1, changes)
	cairn(t, "log", slot, "--tick", "3").is(t, 0, changes)
	cairn(t, "log", slot, "--first", "Till.Gold < 0").is(t, 0, "tick 6\n")
	cairn(t, "log", slot, "--first", "Stock >= 5").is(t, 0, "tick 3: 1\n")
	cairn(t, "log", slot, "--first", "Stock > 99").is(t, 0, "").says(t, "at none of the")
	cairn(t, "log", slot, "--field", "Stock").is(t, 2, "").says(t, "--entity")
	for want, args := range map[string][]string{`{"tick":7,`: {"--json"}, "  14": {"--entity", "1", "--field", "Stock.Count"}, `"value":"-20"}`: {"--field", "Till.Gold", "--json"}, "7  20": {}} {
		lines := strings.Split(strings.TrimSpace(cairn(t, append([]string{"log", slot}, args...)...).stdout), "\n")
		if len(lines) < 8 || !strings.Contains(lines[len(lines)-1], want) {
			t.Errorf("log %q ends without %q: %q", args, want, lines)
		}
	}
	if got := cairn(t, "verify", slot); got.code != 0 || !strings.Contains(got.stdout, "is sound: tick 7, 1 entity, 1 checkpoint, ") {
		t.Errorf("%+v", got)
	}
	if after := folderState(); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
	s.tick(t)
	cairn(t, "query", slot, "Till").is(t, 0, "Till.Gold  -30\n")
}

func TestReadingKeepsUpWithAGameThatFolds(t *testing.T) {
	s, done := openShop(t, 1, persist.KeepHistory(1)), make(chan struct{})
	go func() {
		defer close(done)
		for i := range 40 {
			if s.tick(t); i%4 == 0 {
				orPanic(s, s.slot.Save(t.Context()))
			}
		}
	}()
	for playing := true; playing; {
		select {
		case <-done:
			playing = false
		default:
		}
		if got := cairn(t, "verify", "saves/shop.cairn"); got.code != 0 {
			t.Errorf("%+v", got)
		}
	}
}

func TestALogThatIsKeptApartNeedsItsFlag(t *testing.T) {
	openShop(t, 3, persist.WithLog(file.New("log")))
	cairn(t, "query", "saves/shop.cairn", "Till").is(t, 2, "").says(t, "with --log")
	cairn(t, "query", "saves/shop.cairn", "Till", "--log", "lgo").is(t, 2, "").says(t, "lgo is not a folder")
	if info := cairn(t, "info", "saves/shop.cairn", "--log", "log"); !strings.Contains(info.stdout, "history") {
		t.Errorf("the history in the second store is not shown:\n%s", info.stdout)
	}
	cairn(t, "convert", "saves/shop.cairn", "whole.cairn", "--log", "log").is(t, 0, "")
	if gold := shopGold(t, "whole.cairn"); gold != 20 {
		t.Error(gold)
	}
}

func TestASaveIsKnownByItsContentUnderAnyName(t *testing.T) {
	openShop(t, 3)
	export := orPanic(persist.ExportText(t.Context(), file.New("saves"), "shop.cairn"))
	for _, name := range []string{"export.json", ".hidden", "12:30 ?.cairn"} {
		putFile(t, name, []byte(export))
		cairn(t, "query", name, "Till", "--tick", "1").is(t, 0, "Till.Gold  40\n")
	}
	var out bytes.Buffer
	if code := run(t.Context(), []string{"query", "-", "Till"}, strings.NewReader(export), &out, &out); code != 0 || out.String() != "Till.Gold  20\n" {
		t.Errorf("exit %d: %s", code, &out)
	}
	cairn(t, "info", orPanic(filepath.Glob("saves/*.wal.*"))[0]).is(t, 2, "").says(t, "give its slot, saves/shop.cairn")
}

func TestLimitsNameTheirFlags(t *testing.T) {
	besideSample(t)
	for _, ending := range []string{".cairn", ".json.gz", ".msgpack.zst", ".toml", ".zip", ".parquet"} {
		cairn(t, "convert", "sample.cairn", "s"+ending).is(t, 0, "")
		for flag, value := range map[string]string{"--max-bytes": "300", "--max-entities": "5", "--max-depth": "2", "--max-name": "8"} {
			cairn(t, "info", "s"+ending, flag, value).is(t, 2, "").says(t, "exceeds "+flag)
		}
		cairn(t, "query", "s"+ending, "--count", "--max-bytes", "2GiB").is(t, 0, "4\n")
	}
	cairn(t, "info", "s.cairn", "--max-bytes", "0").is(t, 2, "").says(t, "a limit is a positive number")
}

func TestTextFromASaveCannotSteerATerminal(t *testing.T) {
	besideSample(t)
	const evil = "\x1b]0;x\a\r\u009b\u202e\x7f"
	w := orPanic(inspect.NewWorld(archivetest.Sample()).Set(1, "Name", evil+"\xff"))
	w = orPanic(w.Set(2, "Name", evil))
	a := w.Archive.Clone()
	a.Game, a.Envelope.Label, a.Prefabs[2] = evil, evil, evil
	a.Schemas = append(a.Schemas, orPanic(archive.NewSchema("z"+evil, archive.Component, 0, "{\"\u009b\" int8}")))
	putArchive(t, "evil.cairn", a)
	for _, args := range [][]string{{"info"}, {"query"}, {"schema"}, {"log"}, {"diff", "sample.cairn"}} {
		for _, form := range [][]string{nil, {"--json"}} {
			got := cairn(t, append(append(args, "evil.cairn"), form...)...)
			if text := strings.ReplaceAll(got.stdout+got.stderr, "\n", ""); strings.ContainsAny(text, "\x1b\a\r\u009b\u202e\x7f") || !utf8.ValidString(text) || !strings.Contains(text, `\u202e`) {
				t.Errorf("%s %s: %q", args, form, text)
			}
		}
	}
	cairn(t, "schema", "evil.cairn", "y"+evil).is(t, 2, "").says(t, `the nearest is `+"`"+`z\x1b]0;x\a\r\u009b\u202e\x7f`)
}

func TestAPasswordStaysOutOfUsageErrors(t *testing.T) {
	const address = "postgres://ann:hunter2@localhost/db#slot"
	for _, args := range [][]string{{address}, {"info", "a", address}, {"info", "a", "--tick=" + address}} {
		if got := cairn(t, args...); got.code != 2 || strings.Contains(got.stderr, "hunter2") {
			t.Errorf("%+v", got)
		}
	}
}

func TestAnInterruptedCommandLeavesNoOutput(t *testing.T) {
	besideSample(t)
	before := folderState()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = inspect.WithProgress(ctx, func(stage string, _, _ int) {
		if stage == "writing" {
			cancel()
		}
	})
	var out bytes.Buffer
	if code := run(ctx, []string{"convert", "sample.cairn", "x.json"}, nil, &out, &out); code != 2 || out.String() != "cairn: interrupted\n" || folderState() != before {
		t.Errorf("exit %d: %s%s", code, &out, folderState())
	}
}

func TestTheMeterWaitsThenShowsAndClearsItsLine(t *testing.T) {
	var screen bytes.Buffer
	m := meter{to: &screen, next: time.Now().Add(time.Hour)}
	m.show("reading", 0, 0)
	m.next = time.Time{}
	m.show("sorting", 1, 4)
	m.clear()
	if want := "\r\\ sorting 25%\r             \r"; screen.String() != want {
		t.Errorf("%q", &screen)
	}
}
