//go:build !js

package viewer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist/archive"
)

var (
	walkSeed  = flag.Uint64("walk.seed", 1, "the seed of the random walk")
	walkSteps = flag.Int("walk.steps", 25, "the length of the random walk")
)

// A walker uses a page at random, and keeps its own account of what the page must show.
type walker struct {
	tab
	t    *testing.T
	dice *rand.Rand
	save string
	game *viewerworld.Game // nil if the page cannot follow it

	newest   int
	tick     int
	editedAt int
	edits    []int // the values that Ann's HP was set to
	undone   []int
}

func TestAfterEachStepOfARandomWalkTheLabelTheRowsAndADownloadAgreeWithCairnQuery(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		save, game := played(t)
		walk := &walker{tab: w.open(save), t: t, dice: rand.New(rand.NewPCG(*walkSeed, 0)), save: save, newest: 10, tick: 10}
		if !w.static {
			walk.game = game
			walk.dice = rand.New(rand.NewPCG(*walkSeed, 1))
			w.visit(browser.Eval[string](walk.Page, "location.href")) // a second page, which follows all along
			walk.front()
		}
		walk.visitPart("view", "entities", "e", "3")
		for range *walkSteps {
			t.Log(walk.step())
			walk.check()
		}
	})
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// address returns a parameter of the page's address.
func (w *walker) address(name string) string {
	return browser.Eval[string](w.Page, `new URLSearchParams(location.hash.slice(1)).get("`+name+`") ?? ""`)
}

// step does one thing, and says what.
func (w *walker) step() string {
	for {
		switch w.dice.IntN(12) {
		case 0:
			if w.tick > 0 {
				w.press("Previous commit")
				w.tick--
				return "previous"
			}
		case 1:
			if w.tick < w.newest {
				w.press("Next commit")
				w.tick++
				return "next"
			}
		case 2:
			w.press("Newest commit")
			w.tick = w.newest
			return "newest"
		case 3:
			w.tick = w.dice.IntN(11)
			w.visitPart("at", strconv.Itoa(w.tick))
			return fmt.Sprint("go to tick ", w.tick)
		case 4, 5:
			return w.edit()
		case 6:
			if len(w.edits) > 0 {
				w.press("Undo")
				w.edits, w.undone = moveLast(w.edits, w.undone)
				w.tick = w.editedAt
				return "undo"
			}
		case 7:
			if len(w.undone) > 0 {
				w.press("Redo")
				w.undone, w.edits = moveLast(w.undone, w.edits)
				w.tick = w.editedAt
				return "redo"
			}
		case 8:
			query := pick(w.dice, "", "Health.HP < 30", "Position.X >= 15 && Position.Y < 51", "Name")
			order := pick(w.dice, "", "Position.X", "-Health.HP")
			w.visitPart("view", "entities", "q", query, "sort", order)
			return fmt.Sprintf("list %q by %q", query, order)
		case 9:
			view := pick(w.dice, "Summary", "Entities", "Entities", "Tree", "Map", "Timeline", "Compare", "Resources")
			w.show(view)
			return "show " + view
		case 10:
			if browser.Eval[bool](w.Page, `navigation.currentEntry.index > 3`) {
				return w.back()
			}
		case 11:
			if w.game != nil {
				return w.play()
			}
		}
	}
}

func moveLast(from, to []int) (shorter, longer []int) {
	last := len(from) - 1
	return from[:last:last], append(to, from[last])
}

func (w *walker) edit() string {
	if len(w.edits) > 0 && w.editedAt != w.tick {
		w.click(".scrubber .state button")
		w.tick = w.editedAt
		return "back to the edits"
	}
	hp := 1 + w.dice.IntN(48)
	if strconv.Itoa(hp) == w.Text(valueAt("Health.HP")) {
		hp++
	}
	w.set("Health.HP", strconv.Itoa(hp))
	w.edits = append(w.edits, hp)
	w.undone = nil
	w.editedAt = w.tick
	return fmt.Sprint("set HP to ", hp)
}

func (w *walker) back() string {
	w.Exec("navigation.back().finished.then(() => 0)")
	w.tick = w.newest
	if tick, _, _ := strings.Cut(w.address("at"), "."); tick != "" {
		w.tick = must(strconv.Atoi(tick))
	}
	return "back"
}

func (w *walker) play() string {
	w.game.Play(2)
	w.newest += 2
	if w.address("at") == "" {
		w.tick = w.newest
	}
	return "the game plays on"
}

// expected returns the path of a save that holds what the page must show, and whether that has edits.
func (w *walker) expected() (path string, edited bool) {
	path = filepath.Join(w.t.TempDir(), "expected.cairn")
	cairn(w.t, "convert", "--tick", strconv.Itoa(w.tick), w.save, path)
	if len(w.edits) == 0 || w.editedAt != w.tick {
		return path, false
	}
	world := must(worldIn(w.t, path).Set(3, "Health.HP", strconv.Itoa(w.edits[len(w.edits)-1])))
	return write(w.t, "expected.cairn", must(archive.Binary.Encode(nil, world.Archive, archive.Env{}))), true
}

func (w *walker) check() {
	expected, edited := w.expected()
	name := fmt.Sprintf("village-tick-%d", w.tick)
	var badge []string
	if len(w.edits) > 0 {
		badge = []string{fmt.Sprintf("%d edits", len(w.edits))}
		if len(w.edits) == 1 {
			badge[0] = "1 edit"
		}
		if edited {
			name += "-edited"
		} else {
			badge[0] += fmt.Sprint(" at tick ", w.editedAt)
		}
	}
	w.expect(tickLabel, fmt.Sprint("Tick ", w.tick))
	w.expect(".badges a", badge...)

	// Once the label is right and the page is at rest, nothing may still be on its way.
	w.settle()
	ann := "3," + w.Text(valueAt("Health.HP")) + "," + w.Text(valueAt("Position.X"))
	if want := field(w.t, expected, "id == 3", "Health.HP,Position.X"); ann != want {
		w.fail("the entity shows %s, want %s", ann, want)
	}
	if w.address("view") == "entities" {
		w.checkRows(expected)
	}
	download := w.download(".cairn")
	if filepath.Base(download) != name+".cairn" {
		w.fail("the download is called %s, want %s.cairn", filepath.Base(download), name)
	}
	if cairn(w.t, "query", download, "--json") != cairn(w.t, "query", expected, "--json") {
		w.fail("the download is not what the page shows")
	}
}

// checkRows compares the rows in sight with those that cairn query prints at the same positions.
func (w *walker) checkRows(expected string) {
	out := cairn(w.t, "query", expected, w.address("q"), "--sort", w.address("sort"), "--csv", "--select", "Position.X,Health.HP")
	out = strings.ReplaceAll(out, "'NaN", "NaN")
	want := strings.Split(out, "\n") // with its header, as the grid counts
	got := browser.Eval[map[int]string](w.Page, `{
		const heads = [...document.querySelectorAll("main [role=columnheader] button")].map((e) => e.title);
		const cell = (row, field) => row.querySelector('[aria-colindex="' + (heads.indexOf("Sort by " + field) + 1) + '"]')?.textContent;
		Object.fromEntries(`+visible("main [data-id]")+`.map((row) =>
			[row.ariaRowIndex - 1, [row.dataset.id, cell(row, "Position.X"), cell(row, "Health.HP")].join()]))
	}`)
	if total := browser.Eval[string](w.Page, query("main .list")+".ariaRowCount"); total != strconv.Itoa(len(want)) || len(got) == 0 {
		w.fail("the table has %s rows and shows %d, want %d", total, len(got), len(want))
	}
	for i, row := range got {
		if row != want[i] {
			w.fail("row %d is %s, want %s", i, row, want[i])
		}
	}
}
