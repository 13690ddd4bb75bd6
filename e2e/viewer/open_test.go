//go:build !js

package viewer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

func write(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// drop drags files or folders from outside the browser onto the page.
func (p tab) drop(paths ...string) {
	p.t.Helper()
	p.Wait(query("main"))
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		must(chromedp.Call(p.Ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 300, Y: 300, Data: data}))
	}
}

func (p tab) shows(name, position string) {
	p.t.Helper()
	p.expect(".toolbar h1", name)
	p.expect(".facts dt + dd", "village", "3", "10", "306")
	p.expect(".position > *", "Tick 10", position)
}

func TestASaveOpensInEveryFormatByDropPickerAndPaste(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		save, _ := played(t)
		p, world := w.start(), worldIn(t, filesOf(save)...)
		endings := []string{".json.gz", ".cairn.zst"}
		for _, output := range all.Outputs() {
			endings = append(endings, output.Ending)
		}
		for _, ending := range endings {
			p.drop(write(t, "one"+ending, must(all.Outputs().Encode(world.Archive, ending, all.Formats().Env))))
			p.shows("one"+ending, "one moment, with no log")
		}
		p.show("Timeline")
		p.expect("main .empty h2", "This save has no log")

		folder := filepath.Dir(save)
		p.drop(folder)
		p.shows(filepath.Base(folder)+"/"+viewerworld.Slot, "11 of 11")
		p.press("Open")
		p.pick(filesOf(save)...)
		p.shows(viewerworld.Slot, "11 of 11")
		p.press("Open")
		p.Upload("[webkitdirectory]", folder)
		p.shows(filepath.Base(folder)+"/"+viewerworld.Slot, "11 of 11")

		p.press("Open")
		p.press("Paste an export")
		text := must(persist.ExportText(t.Context(), file.New(folder), viewerworld.Slot))
		must(chromedp.Call(p.Ctx, input.InsertText, input.InsertTextParams{Text: text}))
		p.press("Open")
		p.shows("pasted", "11 of 11")

		p.Do(chromedp.Reload())
		p.WaitText(".banner", "Choose the save again")
		for name, cause := range map[string]string{"": "empty", "\x89PNG\r\n\x1a\n": "not a"} {
			p.drop(write(t, "wrong.png", []byte(name)))
			p.Wait(`/^wrong\.png: .*` + cause + `/.test(` + query(".cause") + ".textContent)")
		}
	})
}

// damage spoils the chunk of a tick of the village, and returns its path.
func damage(t *testing.T, save string, tick int) string {
	chunk := must(filepath.Glob(save + ".wal.*"))[tick-1]
	data := must(os.ReadFile(chunk))
	data[len(data)/2] ^= 1
	if err := os.WriteFile(chunk, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return chunk
}

// holdsTick checks that a download is of a tick, and is named for it.
func holdsTick(t *testing.T, path string, tick uint64) {
	t.Helper()
	got := worldIn(t, path).Archive.Tick
	if got != tick || !strings.Contains(filepath.Base(path), fmt.Sprintf("-tick-%d", tick)) {
		t.Errorf("%s holds tick %d, want %d", filepath.Base(path), got, tick)
	}
}

func TestADamagedSaveSaysWhereAndShowsItsSalvage(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		save, _ := played(t)
		chunk := damage(t, save, 7)
		p := w.open(save)
		p.expect(".banner h2", "Damaged")
		p.WaitText(".cause", filepath.Base(chunk))
		p.expect(".facts dt + dd", "village", "3", "6", "306")
		p.audit("damaged")
		holdsTick(t, p.download(".cairn"), 6)

		p.visitPart("at", "2")
		p.expect(".facts dt + dd", "village", "3", "2", "306")
		holdsTick(t, p.download(".cairn"), 2)
		p.WaitText(".banner", "The salvage is the world at tick 6")
		p.press("Download the salvage")
		holdsTick(t, p.Download(func() { p.press("Save file") }), 6)
	})
}

func TestTheSampleOpensAndHeavyReadersLoadOnlyWhenNeeded(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	heavy := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return slices.Contains(asked, "viewer-full.wasm")
	}
	p := static(t).visit(site(t, func(file string) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, file)
	}))
	p.click(".card")
	p.expect(".facts dt + dd", "colony", "1", "4500")
	p.expect(".position > *", "Tick 4500", "4,501 of 4,501")
	p.visitPart("view", "timeline", "plot", "Stock.Wood", "of", "none")
	p.filter("Colony.Houses == 2")
	p.WaitText(".finding", "It first holds at tick")
	if heavy() {
		t.Error("a binary save loaded the heavy readers")
	}
	save, _ := played(t)
	p.drop(write(t, "tables.zip", must(all.Outputs().Encode(worldIn(t, filesOf(save)...).Archive, ".parquet.zip", all.Formats().Env))))
	p.shows("tables.zip", "one moment, with no log")
	if !heavy() {
		t.Error("Parquet was read without the heavy readers, so they are in the first download")
	}
}

func TestOnlySavesAreOfferedAndASoundOneOpensBesideADamagedOne(t *testing.T) {
	save, _ := played(t)
	dir := t.TempDir()
	sound := filepath.Join(dir, "sound.json")
	cairn(t, "convert", save, sound)
	p := static(t).start()
	p.pick(write(t, "broken.cairn", must(os.ReadFile(save))[:40]), sound)
	p.shows("sound.json", "one moment, with no log")
	p.expect(".banner h2", "Intact", "1 other save among these files could not be opened")
	if cause := p.Text(".cause"); strings.Count(cause, "broken.cairn") != 1 {
		t.Errorf("the cause does not name the file once: %s", cause)
	}

	for _, tables := range []string{"csv", "msgpack", "parquet"} {
		folder := filepath.Join(t.TempDir(), tables)
		if err := os.Mkdir(folder, 0o777); err != nil {
			t.Fatal(err)
		}
		cairn(t, "convert", save, filepath.Join(folder, "mod.toml"), "--tables", tables)
		p.drop(folder)
		p.shows(tables+"/mod.toml", "one moment, with no log")
		p.expect(".others, .banner.warn")
	}

	edited := strings.Replace(string(must(os.ReadFile(sound))), `"Ann"`, `"Anne"`, 1)
	p.drop(write(t, "edited.json", []byte(edited)))
	p.expect(".banner h2", "Edited")
}

func TestABinarySaveOpensAfterTheHeavyReadersFailedToLoad(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join(built, "site"))))
	mux.Handle("/viewer-full.wasm", http.NotFoundHandler())
	server := httptest.NewServer(mux)
	defer server.Close()
	save, _ := played(t)
	tables := filepath.Join(t.TempDir(), "tables.parquet.zip")
	cairn(t, "convert", save, tables)

	p := static(t).visit(server.URL)
	p.Expect("404")
	p.drop(tables)
	p.WaitText(".cause", "did not load")
	p.pick(filesOf(save)...)
	p.shows(viewerworld.Slot, "11 of 11")

	// The same failure while a save is open leaves that one usable.
	p.press("Download")
	p.click(`dialog [value=".parquet.zip"]`)
	p.press("Save file")
	p.WaitText(".notice", "did not load")
	p.show("Entities")
	p.expect(status, "306 entities")
	p.expect(".notice")
	holdsTick(t, p.download(".cairn"), 10)
}
