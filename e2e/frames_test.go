//go:build !js

package e2e

import (
	"flag"
	"testing"
	"time"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

var playTime = flag.Duration("play", 2*time.Minute, "how long BenchmarkFrames plays, with saving and without")

// timeTasks times each entry into Go, which is all that the page does, and each gap between frames. An entry
// without a tick is background work: a part of a fold, of a compaction or of writing a chunk.
const timeTasks = `{
	window.stats = {longest: 0, over8: 0, over16: 0, frames: 0, late: 0, background: 0, longestBackground: 0, backgroundOver8: 0};
	const resume = go._resume;
	let depth = 0;
	go._resume = function () {
		const start = performance.now();
		if (depth++ === 0) window.ticked = false;
		resume.call(this);
		if (--depth > 0) return;
		const took = performance.now() - start;
		if (!ticked) {
			stats.background++;
			stats.longestBackground = Math.max(stats.longestBackground, took);
			stats.backgroundOver8 += took > 8;
		}
		stats.longest = Math.max(stats.longest, took);
		stats.over8 += took > 8;
		stats.over16 += took > 16;
	};
	let last;
	void requestAnimationFrame(function count(now) {
		stats.frames++;
		stats.late += now - last > 25;
		last = now;
		requestAnimationFrame(count);
	});
}`

var frameUnits = map[string]string{
	"longest": "longest-ms", "over8": "tasks-over-8ms", "over16": "tasks-over-16ms", "frames": "frames", "late": "late-frames", "folds": "folds", "compactions": "compactions",
	"background": "background-tasks", "longestBackground": "longest-background-ms", "backgroundOver8": "background-tasks-over-8ms",
}

// BenchmarkFrames measures what saving costs a page. The difference in busy-% is its share of the main thread.
func BenchmarkFrames(b *testing.B) {
	dir := b.TempDir()
	browser.Program(b, dir, []string{"build", "./e2e/internal/frames"})
	for _, mode := range []string{"plain", "save", "tracked"} {
		b.Run(mode, func(b *testing.B) {
			p := browser.Start(b).Open(browser.Serve(b, dir) + "/?" + mode)
			p.Wait("window.playing")
			if _, err := chromedp.Call(p.Ctx, performance.Enable, performance.EnableParams{}); err != nil {
				b.Fatal(err)
			}
			time.Sleep(3 * time.Second) // the browser's optimising compiler finishes
			p.Exec(timeTasks)
			before, start := busySeconds(b, p), time.Now()
			time.Sleep(*playTime)
			b.ReportMetric(100*(busySeconds(b, p)-before)/time.Since(start).Seconds(), "busy-%")
			stats := browser.Eval[map[string]float64](p, "({...stats, folds: Math.max(folds, 0), compactions})")
			for key, unit := range frameUnits {
				b.ReportMetric(stats[key], unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func busySeconds(b *testing.B, p *browser.Page) float64 {
	all, err := chromedp.Call(p.Ctx, performance.GetMetrics, struct{}{})
	for _, m := range all.Metrics {
		if m.Name == "TaskDuration" {
			return m.Value
		}
	}
	b.Fatalf("Chromium gives no TaskDuration: %v", err)
	return 0
}
