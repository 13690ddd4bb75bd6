//go:build !js

package viewer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// tour shows every view with an entity selected, and fails if one cannot be shown.
func (p tab) tour(name string) {
	p.t.Helper()
	for _, view := range []string{"Summary", "Entities", "Tree", "Map", "Histogram", "Timeline", "Resources", "Prefabs", "Schemas"} {
		p.show(view)
		p.expect(".problem, .notice")
		p.Screenshot(name + "-" + view)
	}
}

// The picture colony-found is docs/viewer.png.
func TestEveryViewShowsTheColony(t *testing.T) {
	p := static(t).visit(site(t, nil) + "#sample=1&color=Kind.Prefab&flip=y&plot=Stock.Stone&of=none")
	p.show("Timeline")
	p.filter(`Colonist.Task == Building && Colony.Houses == 2`)
	p.WaitText(".finding", "It first holds at tick")
	p.settle()
	p.Screenshot("colony-found")
	p.visitPart("q", "")
	p.tour("colony")
}

// The files are power grids from github.com/chengts95/rustpower, which are not part of this project.
func TestEveryViewShowsWorldsOfAnotherEngine(t *testing.T) {
	dir := filepath.Join(browser.Root(t), "../shared/data")
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the worlds saved by bevy_archive are not here: %v", err)
	}
	bothWays(t, func(_ *testing.T, w way) {
		for name, entities := range map[string]string{"test_system.toml": "471", "pegase9241_parquet.zip": "38,957"} {
			p := w.open(filepath.Join(dir, name))
			p.expect(".facts div:nth-child(4) dd", entities)
			p.visitPart("e", "200")
			p.tour(name)
			p.Close()
		}
	})
}
