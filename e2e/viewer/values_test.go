//go:build !js

package viewer_test

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

type (
	Position struct{ X, Y float64 }
	Sample   struct {
		Chance float32
		Maybe  *float64
		Large  int64
	}
	Clock  struct{ Due time.Time }
	Link   struct{ Depth int }
	Linked struct{}
	Mood   uint8
	Tally  struct {
		Large uint64
		Spike int
		Mood  Mood
	}
)

// curiosities returns the path of a slot whose values are hard to show. Entities 1 to 3 have a Sample and
// stand on one spot, and 4 to 43 are a chain of parents. Its Tally changes in each of 300 ticks.
func curiosities(t *testing.T) string {
	w, dir := ecs.NewWorld(), t.TempDir()
	persist.Enum(w, persist.Member("Calm", Mood(0)), persist.Member("Angry", Mood(7)))
	position, sample, clock, link := ecs.Register[Position](w), ecs.Register[Sample](w), ecs.Register[Clock](w), ecs.Register[Link](w)
	ecs.Register[Linked](w)
	tally := ecs.RegisterResource[Tally](w)
	for _, s := range []Sample{{0.3, nil, 1<<53 + 1}, {0.5, new(math.NaN()), 1<<53 + 2}, {0.7, new(2.5), 1<<53 + 6}} {
		w.Spawn(sample.With(s), position.With(Position{4, 4}), clock.With(Clock{time.Date(2030, 1, 31, 18, 0, 0, 0, time.UTC)}))
	}
	parent := w.Spawn(link.With(Link{0}))
	for depth := 1; depth < 40; depth++ {
		parent = w.Spawn(link.With(Link{depth}), w.ChildOf(parent))
	}
	slot := must(persist.Open(t.Context(), w, file.New(dir), "curiosities.cairn", persist.EveryTick()))
	for tick := 1; tick <= 300; tick++ {
		*tally.Get() = Tally{Large: 1<<63 + uint64(tick), Mood: Mood(tick / 100 % 2 * 7)}
		if tick == 213 {
			tally.Get().Spike = 9
		}
		w.Update(time.Second)
	}
	if err := slot.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "curiosities.cairn")
}

func TestTheHistogramAndTheMapGiveTrueFiguresAndReachEveryEntity(t *testing.T) {
	p := served(t).open(curiosities(t))
	p.visitPart("view", "histogram", "field", "Sample.Maybe")
	p.expect(status, "1 value · min 2.5 · mean 2.5 · max 2.5 · 1 not finite")
	p.choose("Field", "Sample.Large")
	p.expect(status, "3 values · min 9007199254740993 · mean 9007199254740995 · max 9007199254740998")
	p.choose("Field", "Sample.Chance")
	p.expect(status, "3 values · min 0.3 · mean 0.5 · max 0.7")
	p.click(".bin:last-of-type")
	p.expect(status, "1 entity matches")
	p.expect(rowIDs, "#3")

	p.visitPart("view", "map", "q", "", "x", "Sample.Maybe", "color", "Sample.Large")
	p.expect(status, "1 entity · 1 not finite")
	p.expect(".legend .key", "9007199254740993 9007199254740998")
	p.choose("X", "Position.X")
	p.expect(status, "3 entities")
	p.Exec(query("canvas") + ".focus()")
	for _, id := range []string{"#3", "#1", "#2"} {
		p.settle()
		p.keys(kb.Enter)
		p.expect(heading, id)
	}
	p.press("2 of 3 on this spot")
	p.expect(rowIDs, "#1", "#2", "#3")
}

func TestAChartKeepsEveryCommitAndLabelsItsValues(t *testing.T) {
	p := served(t).open(curiosities(t))
	const labels = ".series-box .axes text[text-anchor=end]"
	p.visitPart("view", "timeline", "plot", "Tally.Mood", "of", "none")
	p.expect(labels, "Calm", "Angry")
	p.visitPart("plot", "Tally.Large")
	p.expect(".series-box .origin", "up, from 9223372036854775809")
	p.expect(labels, "+0", "+100", "+200", "+300")

	// The line peaks just where the dot of the spike's commit is.
	p.visitPart("plot", "Tally.Spike", "at", "213")
	p.Wait(`((line, dot) => line.getAttribute("d").includes("H" + dot.getAttribute("cx") + "V" + dot.getAttribute("cy")))(` +
		query(".series") + "," + query(".dot") + ")")
}

func TestTimesRelationsAndFamiliesAreEdited(t *testing.T) {
	p := served(t).open(curiosities(t))
	p.visitPart("view", "entities", "e", "1")
	p.expect(valueAt("Clock.Due"), "2030-01-31T18:00:00Z")
	p.set("Clock.Due", "2031-02-01T07:30:00.5+01:00")
	p.expect(valueAt("Clock.Due"), "2031-02-01T07:30:00.5+01:00")
	p.click(`[data-path="Clock.Due"] .twisty`)
	p.set("Clock.Due.Nanos", "1000000000")
	p.WaitText(".editor .fault", "must be below 1000000000")
	p.keys(kb.Escape)
	p.focused(`[aria-label="Edit Clock.Due.Nanos"]`)

	p.press("Edit Sample.Chance")
	p.focused(".editor input")
	p.keys("0.25", kb.Tab)
	p.expect(valueAt("Sample.Chance"), "0.25")

	p.choose("Component to add", "cairn.Parent")
	p.press("Add")
	p.focused("dialog input")
	p.keys("999", kb.Enter)
	p.WaitText("dialog .fault", "must be alive")
	p.keys(kb.Backspace, kb.Backspace, kb.Backspace, "42", kb.Enter)
	p.expect(valueAt("Parent.Target"), "#42")

	p.visitPart("e", "42")
	p.press("Delete entity")
	p.press("Keep its children, without a parent")
	p.expect(status, "42 entities")
	p.press("Undo")
	p.expect(status, "43 entities")
	p.press("Delete entity")
	p.press("Delete it and 2 descendants")
	p.expect(status, "40 entities")
}

func TestTheSelectionAndThePlaceAreKept(t *testing.T) {
	w := served(t)
	p := w.open(curiosities(t))
	p.show("Tree")
	p.filter("Link.Depth == 39")
	p.expect(status, "1 entity found, with their ancestors")
	p.Exec(query("main .list") + ".scrollTop = 1e6")
	p.click(`[data-id="43"] .id`)
	p.filter(kb.Backspace)
	p.expect(status, "43 entities")
	p.expect("[aria-selected=true] .id", "#43")
	p.inSight(43)

	p = w.village()
	p.show("Entities")
	p.Exec(query("main .list") + ".scrollTop = 24 * 200")
	p.inSight(210)
	p.filter("Health")
	p.expect(status, "2 entities match")
	p.Exec("history.back()")
	p.inSight(210)
	p.show("Schemas")
	p.Exec("history.back()")
	p.inSight(210)

	// On a tablet the entity's pane opens over the lower rows.
	p.dress("light", 820, 1100)
	p.click(`[data-id="232"] .id`)
	p.expect(heading, "#232 oak")
	p.inSight(232)
}

func TestTheKeyboardChangesNothingByPassingOver(t *testing.T) {
	p := served(t).village()
	p.show("Entities")
	p.Exec(query(`[aria-label="Only with"]`) + ".focus()")
	p.keys(kb.ArrowDown, kb.ArrowDown, kb.ArrowDown, kb.Enter)
	p.Wait(query("#query") + `.value === "Bag"`)
	p.expect(status, "1 entity matches")

	p.Exec(query("main .list") + ".focus()")
	p.keys(kb.Tab, kb.ArrowRight)
	p.focused(`[title="Sort by Name.Text"]`)
	p.keys(kb.Tab)
	p.focused("footer *")

	p.click(`[data-id="3"] .id`)
	p.expect(heading, "#3 Ann")
	p.Exec(query("aside .scroll") + ".focus()")
	p.keys(kb.Escape)
	p.focused("main .list")
	p.press("Columns")
	p.keys(kb.Escape)
	p.Wait(`document.activeElement.textContent === "Columns"`)

	// Another name starts with this one, and Tab must not put that in its place.
	p.drop(curiosities(t))
	p.expect(".toolbar h1", "curiosities.cairn")
	p.show("Entities")
	p.click("#query")
	p.keys("Link")
	p.expect("#completions [role=option] > :first-child", "Linked")
	p.keys(kb.Tab)
	if got := browser.Eval[string](p.Page, query("#query")+".value"); got != "Link" {
		t.Errorf("Tab made the query %q", got)
	}
}
