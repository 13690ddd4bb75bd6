//go:build !js

package viewer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// audit fails on serious findings of axe-core and on a page that is wider than its window.
func (p tab) audit(name string) {
	p.t.Helper()
	p.settle()
	p.Screenshot(name)
	if !browser.Eval[bool](p.Page, `"axe" in window`) {
		source, err := os.ReadFile(filepath.Join(browser.Root(p.t), "tools/node_modules/axe-core/axe.min.js"))
		if err != nil {
			p.t.Fatalf("%v; run make test-e2e, which installs it", err)
		}
		p.Exec(string(source))
	}
	findings := browser.Eval[[]string](p.Page, `axe.run({preload: false, resultTypes: ["violations"]}).then(({violations}) => violations
		.filter(({impact}) => impact === "serious" || impact === "critical")
		.map(({id, nodes}) => id + ": " + nodes[0].html.slice(0, 200) + " " + nodes[0].failureSummary))`)
	for _, finding := range findings {
		p.t.Errorf("%s: %s", name, finding)
	}
	if browser.Eval[bool](p.Page, "document.documentElement.scrollWidth > innerWidth") {
		p.t.Errorf("%s is wider than the window", name)
	}
}

func (p tab) dress(scheme string, width, height int64) {
	p.t.Helper()
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	must(chromedp.Call(p.Ctx, emulation.SetEmulatedMedia, media))
	p.Do(chromedp.EmulateViewport(width, height))
}

// With SCREENSHOTS set to a folder, this also writes a picture of every view.
func TestEveryViewIsAccessibleInLightOnALaptopAndInDarkOnATablet(t *testing.T) {
	bothWays(t, func(_ *testing.T, w way) {
		p, look := w.village(), "light-"
		if p.dress("light", 1280, 800); !w.static {
			p.dress("dark", 820, 1100)
			look = "dark-"
		}
		p.audit(look + "summary")
		p.visitPart("e", "3", "color", "Wood.Amount", "field", "Position.Y", "plot", "Treasury.Gold", "of", "none", "vs", "2")
		for _, view := range []string{"Entities", "Tree", "Map", "Histogram", "Timeline", "Compare", "Resources", "Prefabs", "Schemas"} {
			p.show(view)
			p.audit(look + view)
		}
		p.visitPart("view", "entities", "q", "Health.Hp < 3")
		p.audit(look + "fault")
		p.Exec(query("#query") + ".select()")
		p.keys("Health.")
		p.expect("#completions [role=option] > :first-child", "HP")
		p.audit(look + "completion")
		p.press("Download")
		p.audit(look + "dialog")
		p.press("Close")
		p.press("Open")
		p.audit(look + "start")
	})
}

func TestTheThemeFollowsTheSystemUntilItIsSwitched(t *testing.T) {
	p := static(t).start()
	is := func(colour string) {
		t.Helper()
		p.Wait(`getComputedStyle(document.documentElement).backgroundColor === "` + colour + `"`)
	}
	p.dress("dark", 1280, 800)
	is("rgb(27, 29, 33)")
	p.press("Switch between light and dark")
	is("rgb(255, 255, 255)")
	p.Do(chromedp.Reload())
	is("rgb(255, 255, 255)")
}
