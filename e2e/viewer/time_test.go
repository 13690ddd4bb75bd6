//go:build !js

package viewer_test

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const changes = ".change.row"

func TestTheLogIsScrubbedChartedAndSearched(t *testing.T) {
	bothWays(t, func(_ *testing.T, w way) {
		p := w.village()
		p.show("Resources")
		p.expect(".position > *", "Tick 10", "11 of 11")
		p.Exec(query("[type=range]") + ".focus()")
		p.keys(kb.Home, kb.ArrowRight, kb.ArrowRight)
		p.expect(".position b", "Tick 2")
		p.expect(valueAt("Treasury.Gold"), "70")

		p.show("Timeline")
		p.expect(changes, "~resource Treasury.Gold 85 70", "~#3 Ann Position.X 11 12")
		p.filter("Treasury.Gold < 0")
		p.expect(".finding", "It first holds at tick 7")
		p.expect(changes, "~resource Treasury.Gold 10 -5")
		p.filter("Account && Position.X >= 14")
		p.expect(".finding", "It first holds at tick 4, for #3")
		p.expect(valueAt("Position.X"), "14")
		p.filter("Treasury.Gold > 1000")
		p.WaitText(".finding", "at no commit")

		p.press("Chart Position.X over time")
		p.Wait(query(".series") + `.getAttribute("d").split("V").length === 11`)
		p.Wait(visible(".axes text") + `.some((e) => e.textContent === "20")`)
		p.click(".series-box .chart") // at its left end
		p.expect(".position b", "Tick 0")
		p.expect("main .empty h2", "The log starts here")
		p.click(".commit:nth-child(6)")
		p.expect(valueAt("Position.X"), "15")
		p.press("Newest commit")
		p.expect(valueAt("Position.X"), "20")

		p.visitPart("at", "99")
		p.WaitText("main .problem", "the log holds no commit")
		p.press("Go to the newest commit")
		p.expect(valueAt("Position.X"), "20")
	})
}

func TestTwoMomentsAndTwoSavesAreComparedFieldByField(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		save, _ := played(t)
		earlier := filepath.Join(t.TempDir(), "earlier.json")
		cairn(t, "convert", "--tick", "4", save, earlier)
		p := w.open(save)
		p.visitPart("view", "compare", "at", "1")
		p.press("Pin this moment")
		p.expect("main .empty h2", "No differences")
		p.press("Newest commit")
		p.expect(changes, "~world tick 1 10", "~resource Treasury.Gold 85 -50", "~#3 Ann Position.X 11 20")

		p.press("Stop comparing")
		p.pick(earlier)
		p.expect(".sides", "earlier.json, tick 4 → village.cairn, tick 10")
		p.expect(changes, "~world tick 4 10", "~resource Treasury.Gold 40 -50", "~#3 Ann Position.X 14 20")
		p.click(changes + ":last-child")
		p.expect(heading, "#3 Ann")
	})
}
