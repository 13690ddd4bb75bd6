//go:build !js

package viewer_test

import (
	"path/filepath"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// inFiles copies a store's slot into a folder, and returns its path.
func inFiles(t *testing.T, saves store.Store) string {
	dir := t.TempDir()
	for _, info := range must(saves.List(t.Context(), "")) {
		data, _, err := saves.Get(t.Context(), info.Name)
		if err != nil {
			t.Fatal(err)
		}
		must(file.New(dir).Put(t.Context(), info.Name, data, store.Always()))
	}
	return filepath.Join(dir, viewerworld.Slot)
}

const changesHeading = ".log > :last-child > .bar > b"

func TestGapsBranchesAndCoarseHistoryAreDrawnAndASearchSaysWhereItsResultLies(t *testing.T) {
	w := served(t)
	p := w.open(inFiles(t, viewerworld.BrokenLog(t)))
	p.visitPart("view", "timeline", "plot", "Treasury.Gold", "of", "none")
	p.expect(".commit .badge.warn", "gap", "went back", "went back", "replaced")
	// The 12 commits are of ticks 1 2 3, 6 7 8 9 10, 8 9, 10 and 0, so the slider has 11 steps.
	const marks = `"mark-gap 2,mark-rewind 7,mark-rewind 9,mark-generation 10"`
	p.Wait(visible(".marks .mark") + `.map((e) => e.classList[1] + " " + Math.round(parseFloat(e.style.left) * 0.11)).join() === ` + marks)
	p.Wait(visible(".band") + `.map((e) => e.classList[1] + " " + Math.round(e.x.baseVal.value / e.width.baseVal.value)).join() === ` + marks)

	p.filter("Treasury.Gold >= 5")
	p.expect(".finding", "It first holds at tick 6 of an earlier generation, just after missing commits: it began after tick 3, the last before them")
	p.expect(changesHeading, "Changed between ticks 3 and 6")
	p.Screenshot("marks-gap")
	p.filter("Treasury.Gold == 4")
	p.expect(".finding", "It holds at no commit in this log, up to tick 0. It may have held in 1 gap in the log")
	p.filter("Treasury.Gold == 101")
	p.expect(".finding", "It first holds at tick 9 of an earlier generation. It may have held in 1 gap earlier in the log")
	p.expect(".position .badge", "earlier generation")
	p.press("Previous commit")
	p.expect(changesHeading, "Changed by going back, from tick 10 to tick 8")
	p.filter("Treasury.Gold == 1000")
	p.expect(".finding", "It first holds at tick 0, where the save was replaced. It may have held in 1 gap earlier in the log")
	p.expect(changesHeading, "Changed when tick 0 replaced tick 10")

	p = w.open(inFiles(t, viewerworld.CoarseLog(t)))
	p.visitPart("view", "timeline", "plot", "Treasury.Gold", "of", "none")
	p.Wait(query(".marks .mark-coarse") + "&&" + query(".band.mark-coarse"))
	p.filter("Treasury.Gold >= 777")
	p.Wait(`((found) => found && found[1] >= 777 && found[2] < 777)(` +
		`/^It first holds at tick (\d+)\. History is coarse here: it began after tick (\d+)/.exec(` + query(".finding") + `.innerText))`)
	p.WaitText(changesHeading, "Changed between ticks ")
	p.Screenshot("marks-coarse")
	p.filter("Treasury.Gold < 0")
	p.WaitText(".finding", "up to tick 1000. It may have held between two commits before tick ")
}

func TestPrefabStateIsChartedUnderItsKey(t *testing.T) {
	p := served(t).village()
	p.show("Prefabs")
	p.set("Unlock.Level", "5")
	p.expect(valueAt("Unlock.Level"), "5")
	p.press("Chart Unlock.Level over time")
	p.expect(".series-box .bar > *", "Unlock.Level", `of prefab "oak"`, "by tick; click to go there")
}
