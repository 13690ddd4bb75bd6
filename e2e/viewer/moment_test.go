//go:build !js

package viewer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

const tickLabel = ".position b"

// field returns one field of the entities in a save that match a query, as cairn query prints it.
func field(t *testing.T, save, query, path string) string {
	t.Helper()
	_, rows, _ := strings.Cut(cairn(t, "query", save, query, "--csv", "--select", path), "\n")
	return rows
}

func TestEditsStayWithTheirMomentAndAreNoChangeOfTheGames(t *testing.T) {
	p := served(t).village()
	p.visitPart("view", "entities", "e", "3")
	p.set("Health.HP", "1")
	p.expect(".badges a", "1 edit")

	p.press("Previous commit")
	p.expect(".badges a", "1 edit at tick 10")
	p.expect(valueAt("Health.HP"), "50")
	p.set("Health.HP", "2")
	p.WaitText(".editor .fault", "Your edits are at tick 10")
	p.keys(kb.Escape)

	p.press("Next commit")
	p.expect(".badges a", "1 edit")
	p.expect(valueAt("Health.HP"), "1")
	if got := field(t, p.download(".cairn"), "Account", "Health.HP"); got != "3,1" {
		t.Errorf("the download has %s", got)
	}

	p.show("Timeline")
	p.expect(changes, "~resource Treasury.Gold -35 -50", "~#3 Ann Position.X 19 20")
	p.expect(".counts > *", "2 changed")
}

// replace deletes the village's slot, with all its history, and plays a new game in its place.
func replace(t *testing.T, save string, old *viewerworld.Game, ticks int) *viewerworld.Game {
	saves := file.New(filepath.Dir(save))
	if err := old.Slot.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := persist.Delete(t.Context(), saves, viewerworld.Slot); err != nil {
		t.Fatal(err)
	}
	game := viewerworld.Open(t, saves)
	game.Play(ticks)
	return game
}

func TestTwoPagesOnOneServerEachKeepTheirMoment(t *testing.T) {
	save, game := played(t)
	w, address := served(t), serve(t, save)+"#view=entities&e=3"
	paused := w.visit(address)
	paused.press("Live")
	paused.set("Health.HP", "7")
	paused.expect(".badges a", "1 edit")

	// The second page makes the server read the slot more often than it keeps readings, and by the end the
	// log holds nothing of the first page's moment.
	following := w.visit(address)
	for _, tick := range []string{"Tick 11", "Tick 12", "Tick 13"} {
		game.Play(1)
		following.expect(tickLabel, tick)
	}
	replace(t, save, game, 2)
	following.expect(tickLabel, "Tick 2")
	following.expect(valueAt("Position.X"), "12")
	following.expect(valueAt("Health.HP"), "50")

	paused.front()
	paused.show("Resources")
	paused.expect(valueAt("Treasury.Gold"), "-50")
	paused.expect(".position > *", "Tick 10", "no longer in the log")
	paused.set("Health.Max", "8")
	paused.expect(".badges a", "2 edits")
	download := paused.download(".cairn")
	holdsTick(t, download, 10)
	if got := field(t, download, "Account", "Health,Position.X"); got != "3,7,8,20" {
		t.Errorf("the download has %s", got)
	}
}

func TestAMomentThatIsComparedWithOutlivesItsLog(t *testing.T) {
	save, game := played(t)
	p := served(t).open(save)
	p.show("Compare")
	p.press("Pin this moment")
	replace(t, save, game, 2)
	p.expect(".sides", "tick 10 → tick 2")
	p.expect(changes, "~world tick 10 2", "~resource Treasury.Gold -50 70")

	// A reloaded page has lost its pins.
	p.reload()
	p.WaitText("main .problem", "no commit at tick 10")
	p.press("Stop comparing")
	p.expect("main .empty h2", "Compare with what?")
}

func TestASearchSeesWhatTheGameCommittedSinceAndMarksAFaultAtOnce(t *testing.T) {
	save, game := played(t)
	p := served(t).open(save)
	p.press("Live")
	p.show("Timeline")
	p.filter("Treasury.Gld < 0")
	p.expect(".query-marks mark", "Gld")
	p.WaitText("#query-fault", "Gold")

	const condition = "Treasury.Gold < -70"
	p.filter(condition)
	p.expect(".finding", "It holds at no commit in this log, up to tick 10")
	p.expect("#query-fault", "")
	game.Play(4)
	p.press("Find first match")
	p.expect(".finding", "It first holds at tick 12")
	p.expect(tickLabel, "Tick 12")
	if out := cairn(t, "log", save, "--first", condition); !strings.Contains(out, "12") {
		t.Errorf("cairn log --first gives %s", out)
	}
}

func TestAComparisonNamesDamageAndShowsWhereLongTextsPart(t *testing.T) {
	save, _ := played(t)
	p := served(t).open(save)
	long := strings.Repeat("the same old words ", 30)
	p.visitPart("view", "entities", "e", "3")
	p.paste("Name.Text", long+"end")
	before := p.download(".cairn")
	p.paste("Name.Text", long+"finish")
	p.show("Compare")
	p.pick(before)
	p.expect(changes+" [role=gridcell]", "Name.Text", `…old words end"`, `…old words finish"`)

	// All that is left of this copy is tick 6, which is just what the page shows.
	damaged := filepath.Join(t.TempDir(), "damaged")
	if err := os.CopyFS(damaged, os.DirFS(filepath.Dir(save))); err != nil {
		t.Fatal(err)
	}
	copied := filepath.Join(damaged, viewerworld.Slot)
	chunk := damage(t, copied, 7)
	p.visitPart("at", "6")
	p.press("Stop comparing")
	p.pick(filesOf(copied)...)
	p.expect("main .empty h2", "What can be read is the same")
	p.WaitText(".warnings", filepath.Base(chunk))
}

func TestACancelledMapShowsNothingOfTheSaveBefore(t *testing.T) {
	p := served(t).village()
	p.show("Map")
	p.expect(status, "303 entities · 1 not finite")
	p.drop(curiosities(t))
	p.expect(".toolbar h1", "curiosities.cairn")

	// The map's request hangs until it is cancelled.
	p.Exec(`window.realFetch = fetch;
		window.fetch = (url, options) => !String(options.body).includes('"op":"map"') ? realFetch(url, options) :
			new Promise((_, fail) => options.signal.addEventListener("abort", () => fail(options.signal.reason))); 0`)
	p.keys("4")
	p.Wait(visible(".activity") + ".length")
	p.Wait("!" + query("canvas") + ".checkVisibility({visibilityProperty: true})")
	p.Exec(query(".activity button") + ".click()")
	p.expect("main .empty h2", "Cancelled")
	p.expect("canvas")
	p.Exec("window.fetch = realFetch; 0")
	p.press("Try again")
	p.expect(status, "3 entities")
}
