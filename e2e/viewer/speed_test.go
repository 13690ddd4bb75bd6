//go:build !js

package viewer_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

var entities = flag.Int("entities", 1_000_000, "the N of the benchmark's W(N)")

func referenceWorld(t testing.TB, dir string, n int) string {
	if err := persist.Save(t.Context(), refworld.New(n).World, file.New(dir), "w.cairn"); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "w.cairn")
}

// BenchmarkViewer reports medians. Each round has fresh tabs, so that both the game and the viewer
// meet the file for the first time, with their wasm already started.
func BenchmarkViewer(b *testing.B) {
	dir := b.TempDir()
	save := referenceWorld(b, dir, *entities)
	browser.Program(b, dir, []string{"build", "./e2e/viewer/testdata/loader"})
	w, game, viewer := static(b), browser.Serve(b, dir), site(b, nil)
	rounds := map[string][]float64{}
	longTasks, pageRows := 0, 0
	for b.Loop() {
		p := w.visit(game)
		p.Wait("window.load")
		load := browser.Eval[float64](p.Page, `fetch("w.cairn").then((r) => r.bytes()).then((data) => new Promise((done) => load(data, done)))`)
		rounds["Load-ms"] = append(rounds["Load-ms"], load)
		p.Close()

		p = w.visit(viewer)
		p.WaitText(".stored", "In this browser") // the engine has answered
		p.Exec(string(must(os.ReadFile("testdata/speed.js"))))
		p.pick(save)
		for _, step := range [][2]string{
			{"first-rows", "speed.firstRows"},
			{"query", `speed.address("q", "Health.HP < 50 && Position.X > 0.5 && !Marked")`},
			{"", `speed.address("q", "")`},
			{"sort", `speed.address("sort", "Position.X")`},
		} {
			if took := browser.Eval[float64](p.Page, step[1]); step[0] != "" {
				rounds[step[0]+"-ms"] = append(rounds[step[0]+"-ms"], took)
				rounds[step[0]+"/Load"] = append(rounds[step[0]+"/Load"], took/load)
			}
		}
		longTasks += len(browser.Eval[[]float64](p.Page, "speed.scroll()"))
		pageRows = max(pageRows, browser.Eval[int](p.Page, "speed.rows"))
		p.Close()
	}
	for unit, values := range rounds {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
	b.ReportMetric(float64(longTasks), "tasks-over-50ms")
	b.ReportMetric(float64(pageRows), "rows/request")
	b.ReportMetric(0, "ns/op")
}

// The world has more rows than a browser can give one element's height to.
func TestALargeWorldScrollsToItsEndAndLongWorkCanBeCancelled(t *testing.T) {
	const n = 400_000
	save := referenceWorld(t, t.TempDir(), n)
	bothWays(t, func(_ *testing.T, w way) {
		p := w.open(save)
		p.show("Entities")
		p.expect(status, "400,000 entities")
		p.Exec(query("main .list") + ".scrollTop = 1e9")
		p.inSight(n)
		p.visitPart("e", "234567")
		p.inSight(234567)
		p.Exec(query("main .list") + ".focus()")
		p.keys(kb.ArrowDown)
		p.inSight(234568)

		// The page cancels for itself, as soon as there is progress to see: a test's click could come too late.
		p.Exec(`window.cancelled = new Promise((done) => new MutationObserver(() => {
			const activity = document.querySelector(".activity");
			if (activity.hidden || !activity.textContent.includes("Writing")) return;
			activity.querySelector("button").click();
			done(true);
		}).observe(document.querySelector(".activity"), {attributes: true, childList: true, subtree: true}));
		URL.createObjectURL = () => console.error("a cancelled download went on"); 0`)
		p.press("Download")
		p.click(`dialog [value=".zip"]`) // the slowest to write
		p.press("Save file")
		p.Exec("cancelled")
		p.expect(".activity, .notice")
		p.filter("id <= 7")
		p.expect(status, "7 entities match")
	})
}
