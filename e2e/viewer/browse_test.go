//go:build !js

package viewer_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
)

const (
	rowIDs  = "main [role=rowheader]"
	heading = "aside h2"
	status  = "main .status"
)

func TestTheVerdictComesFirstAndItsSuspectsLinkToEntities(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		p := w.village()
		p.expect(".banner h2", "Intact")
		p.expect(".facts dt + dd", "village", "3", "10", "306")
		// Each of 306 entities, 303 parents and 7 other rows has an id of 8 bytes.
		p.expect(".sizes tbody tr", "entity ids 33.3% 4.9 kB", "Position 32.9% 4.9 kB 304", "Parent 16.4% 2.4 kB 303")
		p.Wait(query(".sizes tr:nth-child(3) .fill") + `.style.width.startsWith("49.")`)
		p.Wait(visible(".suspects li .badge") + `.map((e) => e.textContent).sort().join() === "dangling,missing prefab,not finite"`)
		p.WaitText(".suspects", "refers to 6, which is not alive")
		p.WaitText(".suspects", "mod.dragon")
		p.click(".suspects li .entity-link")
		p.expect(heading, "#5 "+viewerworld.Markup)
		p.expect(valueAt("Friend.Entity"), "#6 (dead)")

		for _, view := range []string{"Entities", "Tree"} {
			p.show(view)
			p.WaitText("main", "<img src=x")
		}
		if browser.Eval[bool](p.Page, `"injected" in window || `+query("img[src=x]")+" !== null") {
			t.Error("text from the save was parsed as markup")
		}
		p.Expect("TrustedHTML")
		if !browser.Eval[bool](p.Page, `try { document.body.innerHTML = "<b>"; false } catch { true }`) {
			t.Error("the page's policy lets markup be parsed")
		}
	})
}

func TestTheTableIsQueriedSortedAndHeldByTheAddress(t *testing.T) {
	bothWays(t, func(_ *testing.T, w way) {
		p := w.village()
		p.show("Entities")
		p.expect(status, "306 entities")
		p.expect(rowIDs, "#1", "#2", "#3", "#4", "#5", "#7")
		p.WaitText(`[data-id="3"]`, "9007199254740993")
		p.WaitText(`[data-id="3"]`, "18446744073709551615")

		p.filter(`Name.Text != "é😀" && Helth.HP < 10`)
		p.expect(".query-marks mark", "Helth")
		p.WaitText("#query-fault", "the nearest is Health")
		p.Exec(query("#query") + ".select()")
		p.keys("Hea")
		p.expect("#completions [role=option] > :first-child", "Health")
		p.keys(kb.Tab, ".H")
		p.expect("#completions [role=option] > :first-child", "HP")
		p.keys(kb.ArrowDown, kb.Enter, " < 60", kb.Enter)
		p.expect(status, "2 entities match")
		p.expect("#query-fault", "")
		p.press("Sort by Health.HP")
		p.expect(rowIDs, "#4", "#3")
		p.press("Sort by Health.HP")
		p.expect(rowIDs, "#3", "#4")
		p.Wait(`location.hash.includes("q=Health.HP+%3C+60&sort=-Health.HP")`)

		p.Exec("history.back()")
		p.expect(rowIDs, "#4", "#3")
		p.filter("Health.HP > 1000")
		p.expect("main .empty h2", "No entity matches")
		p.Exec("history.back()")
		p.Wait(query("#query") + `.value === "Health.HP < 60"`)

		p.filter("id == 1 || Health")
		p.expect(status, "3 entities match")
		p.choose("Only with", "Account")
		p.expect(status, "1 entity matches")

		p.press("Columns")
		p.click(`dialog input[value=Account]`)
		p.keys(kb.Escape)
		p.Wait("!" + query(`[title="Sort by Account.Seed"]`) + "&&" + query(`[title="Sort by Job"]`))
	})
}

func TestEverythingIsReachedByKeyboardAndRowsComeByThePage(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		p := w.village()
		p.shortcut("/")
		p.expect(status, "306 entities")
		p.keys("Wood", kb.Enter)
		p.expect(status, "300 entities match")
		for i := 0; !browser.Eval[bool](p.Page, `document.activeElement.role === "grid"`); i++ {
			if p.keys(kb.Tab); i > 10 {
				t.Fatal("Tab does not reach the table")
			}
		}
		p.keys(kb.ArrowDown)
		p.expect(heading, "#8 oak")
		p.keys(kb.End)
		p.expect(heading, "#307 oak")
		p.expect("[aria-selected=true] [role=rowheader]", "#307")
		if n := browser.Eval[int](p.Page, visible(rowIDs)+".length"); n > 50 {
			t.Errorf("%d rows exist, of which about 25 are in sight", n)
		}
		p.keys("[")
		p.expect(".position b", "Tick 9")
		p.keys(kb.Escape, "3")
		p.expect(heading)
		p.expect("nav [aria-current]", "Tree")
	})
}

func TestTheTreeUnfoldsAndASearchKeepsAncestors(t *testing.T) {
	bothWays(t, func(_ *testing.T, w way) {
		p := w.village()
		p.show("Tree")
		const ids = "[role=treeitem] .id"
		p.expect(ids, "#1", "#5", "#7")
		p.click(`[data-id="1"] .twisty`)
		p.expect(ids, "#1", "#2", "#5", "#7")
		p.click(`[data-id="2"] .label`)
		p.keys(kb.ArrowRight)
		p.expect(ids, "#1", "#2", "#3", "#4", "#5")
		p.visitPart("e", "300") // selected elsewhere, and deep in a closed branch
		p.expect("[aria-selected=true] .id", "#300")
		p.filter(`"Bob"`)
		p.expect(status, "1 entity found, with their ancestors")
		p.expect(ids, "#1", "#2", "#4")
		p.expect(".ancestor .label", "Village", "House")
	})
}

func TestAnEntityShowsNestedValuesAndLinksBothWays(t *testing.T) {
	bothWays(t, func(_ *testing.T, w way) {
		p := w.village()
		p.show("Entities")
		p.click(`[data-id="3"] .id`)
		p.expect(heading, "#3 Ann")
		p.expect(".crumbs a", "#1 Village", "#2 House")
		p.expect(valueAt("Job"), "Farmer")
		p.click(`[data-path="Bag.Items"] .twisty`)
		p.click(`[data-path="Bag.Items[1]"] .twisty`)
		p.expect(valueAt("Bag.Items[1].What"), `"rope"`)
		p.expect(".reference", "#4 Bob Likes.Target relation")
		p.click(valueAt("Friend.Entity") + " a")
		p.expect(heading, "#4 Bob")
		p.expect(".reference", "#3 Ann Friend.Entity")
		p.click(valueAt("Likes.Target") + " a")
		p.expect(heading, "#3 Ann")

		p.show("Resources")
		p.expect(valueAt("Treasury.Gold"), "-50")
		p.show("Schemas")
		p.WaitText("main", "{Balance int64, Seed uint64}")
		p.show("Prefabs")
		p.expect(".catalogue tbody th", "mod.dragonmissing", "oak")
		p.expect(valueAt("Unlock.Level"), "2")
		p.press("300")
		p.expect(status, "300 entities match")
	})
}

func TestTheMapZoomsAndSelectsAndTheHistogramLeadsToItsEntities(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		p := w.village()
		p.show("Map")
		p.expect(status, "303 entities · 1 not finite")
		p.choose("Colour", "Job")
		p.expect(".legend .key", "Farmer", "Smith")
		p.settle()
		// The points span 0 to 95 across and 10 to 92 up, with 4% of room; Bob is at 90, 10.
		at := browser.Eval[[2]float64](p.Page, `((box) => [box.x + box.width * 93.8 / 102.6, box.bottom - box.height * 3.28 / 88.56])(`+query("canvas")+".getBoundingClientRect())")
		colour := browser.Eval[[]int](p.Page, `((c) => [...c.getContext("2d").getImageData(c.width * 93.8 / 102.6, c.height * (1 - 3.28 / 88.56), 1, 1).data])(`+query("canvas")+")")
		if colour[0] != 0xf0 || colour[1] != 0x8c {
			t.Errorf("Bob is drawn in %x, and not in the second colour", colour)
		}
		wheel := input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: at[0], Y: at[1], DeltaX: 1, DeltaY: -1000}
		must(chromedp.Call(p.Ctx, input.DispatchMouseEvent, wheel))
		p.expect(status, "1 in sight of 303 entities · 1 not finite")
		p.Do(chromedp.MouseClickXY(at[0], at[1]))
		p.expect(heading, "#4 Bob")
		p.press("Flip the Y axis")
		p.Wait(query(".ring") + ".cy.baseVal.value < 100")
		p.press("Fit everything")
		p.expect(status, "303 entities · 1 not finite")
		p.choose("X", "Health.HP")
		p.WaitText(status, "2 entities")

		p.show("Histogram")
		p.choose("Field", "Wood.Amount")
		p.expect(status, "300 values · min 0 · mean 4.5 · max 9")
		p.click(`.bin[aria-label="Wood.Amount == 7: 30 entities"]`)
		p.expect(status, "30 entities match")
		p.expect(rowIDs, "#15", "#25")
	})
}
