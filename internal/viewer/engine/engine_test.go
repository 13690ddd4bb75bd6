package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A client is a page with a save open.
type client struct {
	t      testing.TB
	engine *Engine
	save   message.Save
	output []byte // that came with the last result
}

var served = message.Source{Kind: "served"}

func serving(t testing.TB, s store.Store) *client {
	return &client{t: t, engine: New(Config{Formats: formats.Light(), Outputs: formats.LightOutputs(), Served: inspect.FromStore(s, nil, viewerworld.Slot, formats.Light())})}
}

func openVillage(t testing.TB) (*client, *viewerworld.Game) {
	saves := mem.New()
	game := viewerworld.Open(t, saves)
	game.Play(10)
	c := serving(t, saves)
	c.save = ask[message.Save](c, message.Request{Op: "open", Source: served})
	return c, game
}

func openArchive(t testing.TB, a *archive.Archive) *client {
	data, err := archive.Binary.Encode(nil, a, archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	c := serving(t, mem.New())
	source := message.Source{Kind: "files", Files: []message.File{{Name: "a.cairn", Size: len(data)}}}
	if failure := c.send(t.Context(), message.Request{Op: "open", Source: source}, data, &c.save); failure.Code != "" {
		t.Fatal(failure)
	}
	return c
}

// send reads replies with another JSON parser than wrote them.
func (c *client) send(ctx context.Context, r message.Request, input []byte, result any) message.Failure {
	c.t.Helper()
	if r.Moment.Save == "" {
		r.Moment.Save = c.save.ID
	}
	request := line("", r)
	text, output := c.engine.Serve(ctx, request[len(`{"":`):len(request)-1], input, func([]byte) {})
	reply := struct {
		Result any
		Error  message.Failure
	}{Result: result}
	if err := json.Unmarshal(text, &reply); err != nil {
		c.t.Fatalf("%s: %v in %s", r.Op, err, text)
	}
	c.output = output
	return reply.Error
}

func ask[T any](c *client, r message.Request) (result T) {
	c.t.Helper()
	if failure := c.send(c.t.Context(), r, nil, &result); failure.Code != "" {
		c.t.Fatalf("%+v: %+v", r, failure)
	}
	return result
}

func (c *client) refuses(r message.Request, code, text string) message.Failure {
	c.t.Helper()
	failure := c.send(c.t.Context(), r, nil, new(any))
	if failure.Code != code || !strings.Contains(failure.Message, text) {
		c.t.Errorf("%+v: %+v, want %s with %q", r, failure, code, text)
	}
	return failure
}

func TestPositionsInAQueryCountAsJavaScriptDoes(t *testing.T) {
	c, _ := openVillage(t)
	const before = `Name.Text == "é😀" || ` // 22 units, 25 bytes
	if f := c.refuses(message.Request{Op: "rows", Query: before + "Helth"}, "query", "Helth"); f.From != 22 || f.To != 27 {
		t.Errorf("the fault is at %d to %d", f.From, f.To)
	}
	got := ask[message.Completions](c, message.Request{Op: "complete", Query: before + "Hea || Job", Cursor: 25})
	if got.From != 22 || got.To != 25 || got.Items[0].Text != "Health" {
		t.Errorf("got %+v", got)
	}
}

func TestFollowingGivesANewSaveAndLeavesTheOldOneAsItWas(t *testing.T) {
	c, game := openVillage(t)
	if same := ask[message.Save](c, message.Request{Op: "follow", Source: served}); same.ID != c.save.ID {
		t.Error("a slot that did not change was read again")
	}
	game.Play(1)
	next := ask[message.Save](c, message.Request{Op: "follow", Source: served})
	for id, want := range map[string]string{c.save.ID: "10", next.ID: "11"} {
		if got := ask[message.Summary](c, message.Request{Op: "summary", Moment: message.Moment{Save: id}}); got.Tick != want {
			t.Errorf("tick %s, want %s", got.Tick, want)
		}
	}
	for range c.engine.slots.most {
		ask[message.Save](c, message.Request{Op: "open", Source: served})
	}
	c.refuses(message.Request{Op: "summary"}, "expired", "")
}

func TestEditsBelongToTheRequestThatCarriesThem(t *testing.T) {
	c, _ := openVillage(t)
	var edits []message.Edit
	texts := []string{"50", "1", "2", "3", "4", "5", "6", "7"}
	for _, text := range texts[1:] {
		edits = append(edits, message.Edit{Op: "set", Entity: "3", Path: "Health.HP", Text: text})
	}
	for _, n := range []int{1, 2, 7, 3, 6, 5, 4, 0, 1} { // more than are cached
		r := message.Request{Op: "literal", Entity: "3", Path: "Health.HP", Moment: message.Moment{Edits: edits[:n]}}
		if got := ask[message.Literal](c, r); got.Text != texts[n] {
			t.Errorf("after %d edits: %s", n, got.Text)
		}
	}
	c.refuses(message.Request{Op: "edit", Moment: message.Moment{Edits: []message.Edit{{Op: "set", Entity: "3", Path: "Job", Text: "King"}}}}, "failed", "King")
	c.refuses(message.Request{Op: "export", Format: ".parquet.zip"}, "heavy", "")
}

// slow makes reading take long enough to be reported.
type slow struct{ store.Store }

func (s slow) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	time.Sleep(progressInterval)
	return s.Store.Get(ctx, name)
}

func TestLongWorkReportsProgressAndCanBeCancelled(t *testing.T) {
	saves := mem.New()
	viewerworld.Open(t, saves).Play(3)
	c := serving(t, slow{saves})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var progress string
	reply, _ := c.engine.Serve(ctx, []byte(`{"op":"open","source":{"kind":"served"}}`), nil, func(line []byte) {
		progress = string(line)
		cancel()
	})
	if !strings.HasPrefix(progress, `{"progress":{"label":"Verifying"`) || !strings.Contains(string(reply), "context canceled") {
		t.Errorf("progress %s, reply %s", progress, reply)
	}
	c.refuses(message.Request{Op: "fly"}, "failed", "no operation") // the engine is free again
}

// Everything that a page can click on is asked for, in worlds with every kind of type and name.
func TestEveryViewOfARandomWorldCanBeShown(t *testing.T) {
	for seed := range uint64(20) {
		a := archivetest.Random(seed)
		if seed == 0 {
			a = archivetest.Sample()
		}
		a.Envelope = archive.Envelope{}
		c := openArchive(t, a)
		for _, op := range []string{"summary", "suspects", "tree", "csv"} {
			ask[any](c, message.Request{Op: op, Limit: 100})
		}
		parts := ask[message.Resources](c, message.Request{Op: "resources"}).Parts
		for _, prefab := range ask[message.Prefabs](c, message.Request{Op: "prefabs"}).Prefabs {
			parts = append(parts, prefab.Parts...)
			ask[any](c, message.Request{Op: "rows", Query: prefab.Query})
		}
		rows := ask[message.Rows](c, message.Request{Op: "rows", Limit: 5})
		if rows.Total != a.Len() {
			t.Errorf("seed %d: %d rows for %d entities", seed, rows.Total, a.Len())
		}
		for _, row := range rows.Rows {
			parts = append(parts, ask[message.Entity](c, message.Request{Op: "entity", Entity: row.ID}).Parts...)
			ask[any](c, message.Request{Op: "references", Entity: row.ID, Limit: 10})
		}
		for _, part := range parts {
			c.unfold(part.Entity, part.Value, 3)
		}
		for _, f := range ask[message.Fields](c, message.Request{Op: "fields"}).Fields {
			ask[any](c, message.Request{Op: "rows", Sort: f.Key, Limit: 1})
			ask[any](c, message.Request{Op: "map", X: f.Key, Y: f.Key, Color: f.Key, Width: 100, Height: 100})
			c.checkHistogram(f.Key)
		}
		ask[any](c, message.Request{Op: "export", Format: ".cairn"})
		back, err := archive.Binary.Decode(c.output, archive.Env{})
		if err != nil || back.Digest(archive.Env{}) != a.Digest(archive.Env{}) {
			t.Errorf("seed %d: the export differs: %v", seed, err)
		}
	}
}

// unfold checks that a value's path leads to it again, and that its editor's text sets it to itself.
func (c *client) unfold(entity string, v message.Value, depth int) {
	c.t.Helper()
	again := ask[message.Value](c, message.Request{Op: "value", Entity: entity, Path: v.Path})
	if again.Text != v.Text || again.Count != v.Count || len(again.Children) != min(v.Count, valuePage) {
		c.t.Fatalf("%s of %s is %+v, and by its path %+v", v.Path, entity, v, again)
	}
	own := ask[message.Literal](c, message.Request{Op: "literal", Entity: entity, Path: v.Path})
	edited := message.Moment{Edits: []message.Edit{{Op: "set", Entity: entity, Path: v.Path, Text: own.Text}}}
	if got := ask[message.Changes](c, message.Request{Op: "changes", Moment: edited, Against: &message.Moment{Save: c.save.ID}, Limit: 1}); (got.Total > 0) != own.Lossy && own.Text != "NaN" { // which has many encodings
		c.t.Errorf("setting %s of %s to its own text %+v makes the changes %+v", v.Path, entity, own, got.Changes)
	}
	for _, child := range again.Children[:min(len(again.Children), 3, depth*3)] {
		c.unfold(entity, child, depth-1)
	}
}

func FuzzServe(f *testing.F) {
	c, _ := openVillage(f)
	ops := slices.Concat(slices.Collect(maps.Keys(aboutSaves)), slices.Collect(maps.Keys(aboutWorlds)))
	for _, op := range ops {
		f.Add(`{"op":"` + op + `","moment":{"save":"ID","at":"3","edits":[{"op":"spawn"}]},"query":"Health","entity":"3","path":"Bag.Items",` +
			`"x":"Position.X","y":"Position.Y","offset":9223372036854775807,"limit":-1,"cursor":-1,"width":-5,"bounds":{"left":1e308,"right":-1e308},` +
			`"source":{"files":[{"name":"a","size":-1}]},"toggled":["9999"]}`)
	}
	f.Fuzz(func(t *testing.T, request string) {
		reply, _ := c.engine.Serve(t.Context(), []byte(strings.ReplaceAll(request, "ID", c.save.ID)), nil, func([]byte) {})
		if !json.Valid(reply) || strings.Contains(string(reply), "a fault of its own") {
			t.Fatalf("%s", reply)
		}
	})
}
