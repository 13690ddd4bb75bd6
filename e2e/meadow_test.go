//go:build !js

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

func TestTheEbitengineGamePlaysAndResumes(t *testing.T) {
	browser.Command(t, nil, "make", "meadow")
	softwareGL := []chromedp.ExecAllocatorOption{
		chromedp.Flag("disable-gpu", false), chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
	}
	p := browser.Start(t, softwareGL...).Open(browser.Serve(t, filepath.Join(browser.Root(t), "build", "meadow")))
	shown := func(name string) string { return `Number(document.title.match(/` + name + ` (\d+)/)?.[1])` }
	key := func(event, code string) {
		p.Exec(fmt.Sprintf(`document.querySelector("canvas").dispatchEvent(new KeyboardEvent(%q, {code: %q}))`, event, code))
		p.Wait(fmt.Sprint(shown("tick"), " > ", browser.Eval[int](p, shown("tick"))+1))
	}
	press := func(code string) {
		key("keydown", code)
		key("keyup", code)
	}
	p.Wait(`document.title.startsWith("0 mown, 1 sprites")`)
	p.Exec(`new MutationObserver(() => { window.particles ||= document.title.includes(" 13 sprites") })
		.observe(document.head, {childList: true, subtree: true})`)
	for _, code := range []string{"ArrowRight", "ArrowRight", "ArrowDown"} {
		press(code)
	}
	p.Wait(`window.particles && document.title.startsWith("3 mown")`)
	p.Screenshot("meadow")
	played := browser.Eval[int](p, shown("tick"))
	p.Wait(fmt.Sprint(shown("saved"), " >= ", played))

	p.Do(chromedp.Reload())
	p.Wait(fmt.Sprint(`document.title.startsWith("3 mown, 1 sprites") && `, shown("tick"), " > ", played))
	// The mower is where it was: the tile above it is mown, and the next one is not.
	press("ArrowUp")
	p.Wait(`document.title.startsWith("3 mown")`)
	press("ArrowUp")
	p.Wait(`document.title.startsWith("4 mown")`)
}
