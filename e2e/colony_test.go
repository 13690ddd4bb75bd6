//go:build !js

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

const seed = 7

func saveBytes(t *testing.T, w *ecs.World, opts ...persist.Option) []byte {
	t.Helper()
	s := mem.New()
	if err := persist.Save(t.Context(), w, s, "w", opts...); err != nil {
		t.Fatal(err)
	}
	data, _, _ := s.Get(t.Context(), "w")
	return data
}

func tempFile(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadColony(t *testing.T, s store.Store, name string) *game.Game {
	t.Helper()
	g := game.New()
	if _, err := persist.Load(t.Context(), g.World, s, name, g.Options()...); err != nil {
		t.Fatal(err)
	}
	return g
}

func importColony(t *testing.T, data []byte) *game.Game {
	t.Helper()
	g, s := game.New(), mem.New()
	if err := persist.Import(t.Context(), g.World, s, "w", data, g.Options()...); err != nil {
		t.Fatal(err)
	}
	return loadColony(t, s, "w")
}

func colonyAt(tick uint64) *game.Game {
	g := game.New()
	g.Found(seed)
	for g.Tick() < tick {
		g.Update(game.TickTime)
	}
	return g
}

// wantSameColony runs model up to the tick of got, and compares all that is saved.
func wantSameColony(t *testing.T, got, model *game.Game) {
	t.Helper()
	for model.Tick() < got.Tick() {
		model.Update(game.TickTime)
	}
	digest := func(g *game.Game) uint64 {
		a, err := archive.Binary.Decode(saveBytes(t, g.World), archive.Env{})
		if err != nil {
			t.Fatal(err)
		}
		return a.Envelope.Digest
	}
	if digest(got) != digest(model) {
		t.Fatalf("the colony at tick %d (%s) is not that of an uninterrupted run (%d: %s)", got.Tick(), got.Summary(), model.Tick(), model.Summary())
	}
}

var buildColony sync.Once

// serveColony serves what make run does.
func serveColony(t *testing.T) string {
	t.Helper()
	buildColony.Do(func() { browser.Command(t, nil, "make", "colony") })
	return browser.Serve(t, filepath.Join(browser.Root(t), "build", "colony"))
}

const savedTick = `Number(document.querySelector("#status").innerText.match(/^Saved at tick (\d+)/)?.[1])`

// waitSaved waits until the page says that it has saved at least the given tick, and returns what it says.
func waitSaved(p *browser.Page, tick uint64) uint64 {
	p.Wait(fmt.Sprintf("(window.seen = %s) >= %d", savedTick, tick))
	return browser.Eval[uint64](p, "seen")
}

func exported(t *testing.T, p *browser.Page, button string) *game.Game {
	t.Helper()
	data, err := os.ReadFile(p.Download(func() { p.Click(button) }))
	if err != nil {
		t.Fatal(err)
	}
	return importColony(t, data)
}

// farTick is more than a new colony reaches in any test, so a page that shows it has resumed.
const farTick = 20_000

func importFarColony(t *testing.T, p *browser.Page, opts ...persist.Option) {
	t.Helper()
	g := colonyAt(farTick)
	p.Upload("#file", tempFile(t, "far.cairn", saveBytes(t, g.World, append(g.Options(), opts...)...)))
}

func TestColonyGoesOnAfterReloadAndKill(t *testing.T) {
	b, url := browser.Start(t), serveColony(t)
	p := b.Open(url)
	waitSaved(p, 1)
	importFarColony(t, p)
	model, saved := colonyAt(farTick), waitSaved(p, farTick+10)
	for _, comeBack := range []func(){
		func() { p.Do(chromedp.Reload()) },
		func() { p.Close(); p = b.Open(url) },
		func() { b.Kill(); b.Restart(); p = b.Open(url) },
	} {
		comeBack()
		if first := waitSaved(p, 0); first < saved {
			t.Fatalf("resumed at tick %d, after %d was shown as saved", first, saved)
		}
		// Ticks in the browser and natively give the same bytes.
		wantSameColony(t, exported(t, p, "#export"), model)
		saved = waitSaved(p, model.Tick()+10)
	}
	wantSameColony(t, exported(t, p, "#export-history"), model)
	p.Screenshot("colony")
}

const (
	orderedBuildings = `(m => +m[1] + +m[2])(document.querySelector("#summary").innerText.match(/(\d+) buildings?, (\d+) site/))`
	mapCentre        = `(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector("#map").getBoundingClientRect())`
)

func TestClickOrdersABuildingThatSurvivesAReload(t *testing.T) {
	p := browser.Start(t).Open(serveColony(t))
	waitSaved(p, 1)
	p.Wait(orderedBuildings + " === 1")
	box := browser.Eval[[]float64](p, mapCentre)
	p.Do(chromedp.MouseClickXY(box[0]-70, box[1]+30))
	p.Wait(orderedBuildings + " === 2")
	waitSaved(p, browser.Eval[uint64](p, `Number(document.querySelector("#tick").innerText)`))
	p.Screenshot("colony-new")
	p.Do(chromedp.Reload())
	p.Wait(orderedBuildings + " === 2")
}

func TestNewGameReplacesTheColonyAndBadImportsDoNot(t *testing.T) {
	p := browser.Start(t).Open(serveColony(t))
	waitSaved(p, 1)
	importFarColony(t, p, persist.WithCodec(jsoncodec.Codec))
	waitSaved(p, farTick)
	good := saveBytes(t, colonyAt(5).World)
	for want, data := range map[string][]byte{
		"cut short": good[:len(good)/2], "is empty": {}, "not a Cairn save": []byte("hello"),
		"wrong game": saveBytes(t, ecs.NewWorld(), persist.Game("chess", 1)), "too large": make([]byte, 65<<20),
	} {
		p.Upload("#file", tempFile(t, "bad.cairn", data))
		p.WaitText("#news", want)
		p.WaitText("#news", "bad.cairn was not imported, and your colony is as it was.")
		if text := p.Text("#news"); strings.Contains(text, "persist") {
			t.Errorf("a player is told %q", text)
		}
	}
	p.Screenshot("colony-notice")
	wantSameColony(t, exported(t, p, "#export-history"), colonyAt(farTick))

	p.Click("#new")
	p.Click("#confirm-new")
	p.Wait(fmt.Sprintf("%s < %d", savedTick, farTick))
	p.Do(chromedp.Reload())
	if tick := waitSaved(p, 0); tick >= farTick {
		t.Fatalf("the old colony is back, at tick %d", tick)
	}
	p.Wait(`document.querySelector("#tower").disabled && document.querySelector("#house").checked`)

	p.Click("#earlier")
	p.WaitText("#earlier-list li", fmt.Sprintf("Colony %d: ", seed+1))
	p.Screenshot("colony-earlier")
	p.Exec(`for (const _ of [1, 2]) document.querySelector("#earlier-list button").click()`)
	waitSaved(p, farTick)
	wantSameColony(t, exported(t, p, "#export-history"), colonyAt(farTick))
}

func TestColonyWithoutStoragePlaysInMemoryAndExports(t *testing.T) {
	p := browser.Start(t).NewPage()
	p.BeforeLoad(brokenOpens["throws"])
	p.Do(chromedp.Navigate(serveColony(t)))
	p.WaitText("#notice", "storage is unavailable")
	p.WaitText("#status", "Not saving")
	importFarColony(t, p)
	p.Wait(fmt.Sprintf(`Number(document.querySelector("#tick").innerText) > %d`, farTick))
	wantSameColony(t, exported(t, p, "#export"), colonyAt(farTick))
}

func TestColonyPlaysWhenChromiumsSettingsBlockSiteData(t *testing.T) {
	b := browser.Start(t)
	b.Kill()
	preferences := filepath.Join(b.Profile, "Default", "Preferences")
	const blocked = `{"profile": {"default_content_setting_values": {"cookies": 2}}}`
	if err := errors.Join(os.MkdirAll(filepath.Dir(preferences), 0o777), os.WriteFile(preferences, []byte(blocked), 0o666)); err != nil {
		t.Fatal(err)
	}
	b.Restart()
	p := b.Open(serveColony(t))
	p.WaitText("#notice", "storage is unavailable")
	p.WaitText("footer", "lost when the tab closes")
	p.Wait(`Number(document.querySelector("#tick").innerText) > 5`)
	if g := exported(t, p, "#export"); g.Tick() <= 5 {
		t.Errorf("the export is at tick %d", g.Tick())
	}
	p.WaitText("#notice", "storage is unavailable")
}

func TestColonyPlaysWhileTheCloudHangs(t *testing.T) {
	p := browser.Start(t).NewPage()
	p.BeforeLoad(`localStorage["cairn-colony-cloud-address"] = location.origin + "/cloud";
		const online = fetch;
		fetch = (request, ...more) => String(request.url ?? request).includes("/cloud") ? new Promise(() => {}) : online(request, ...more)`)
	p.Do(chromedp.Navigate(serveColony(t)))
	waitSaved(p, 5)
	if status := p.Text("#cloud-status"); status != "Asking the cloud…" {
		t.Errorf("play began only after the cloud gave up: %q", status)
	}
}

func TestSecondColonyTabWaitsItsTurn(t *testing.T) {
	b, url := browser.Start(t), serveColony(t)
	first := b.Open(url)
	saved := waitSaved(first, 5)
	second := b.Open(url)
	second.WaitText("#notice", "open in another tab")
	exported(t, second, "#export")
	second.WaitText("#notice", "Try again")
	second.Wait(`document.querySelector("#new").disabled`)
	first.Close()
	second.Click("#retry")
	if tick := waitSaved(second, 0); tick < saved {
		t.Fatalf("the second tab is at tick %d, and the first saved %d", tick, saved)
	}
}

func TestInspectOpensTheRunningColonyInTheViewer(t *testing.T) {
	b := browser.Start(t)
	p := b.Open(serveColony(t))
	waitSaved(p, 1)
	p.Exec(`window.open = (...args) => (window.opened = args)`)
	p.Click("#inspect")
	p.Wait(`window.opened?.[2].startsWith("popup,")`) // a tab would hide the game, and so pause it
	viewer := b.Open(browser.Eval[string](p, `document.querySelector("#inspect").href`))
	viewer.WaitText("body", "A running game")
	viewer.WaitText("body", "Colonist")
	viewer.Exec(`location.hash += "&view=systems"`)
	viewer.Wait(`document.querySelector(".rate").innerText.match(/The last (\d+) seconds/)[1] >= 10`)
	viewer.Screenshot("colony-inspect")
}
