//go:build browsers && linux

package engines

import (
	"path/filepath"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
)

func (p tab) shows(text string) {
	p.t.Helper()
	p.wait(`document.body.innerText.includes(` + browser.Quote(text) + `)`)
}

func (p tab) show(view string) {
	p.t.Helper()
	eval[any](p, `[...document.querySelectorAll("nav a")].find((e) => e.textContent === `+browser.Quote(view)+`).click()`)
	p.wait(`document.querySelector("nav [aria-current]").textContent === ` + browser.Quote(view) + ` && !document.querySelector("[aria-busy]")`)
}

func TestTheViewerShowsASaveInItsMainViews(t *testing.T) {
	site, saves := filepath.Join(t.TempDir(), "site"), mem.New()
	browser.Command(t, nil, "make", "site", "SITE="+site)
	viewerworld.Open(t, saves).Play(10)
	must(file.New(site).Put(t.Context(), "village.cairn", must(persist.Export(t.Context(), saves, viewerworld.Slot)), store.IfAbsent()))
	url := browser.Serve(t, site) + "/"
	inBoth(t, func(t *testing.T, d driver) {
		p := open(t, d, url)
		const picker = `document.querySelector("input[type=file]:not([webkitdirectory])")`
		p.wait(picker)
		eval[any](p, `fetch("village.cairn").then((r) => r.blob()).then((blob) => {
			const chosen = new DataTransfer();
			chosen.items.add(new File([blob], "village.cairn"));
			`+picker+`.files = chosen.files;
			`+picker+`.dispatchEvent(new Event("change", {bubbles: true}));
		})`)
		p.shows("Intact")
		p.show("Entities")
		p.shows("306 entities")
		p.shows("18446744073709551615")
		p.show("Tree")
		p.shows(viewerworld.Markup)
		p.show("Map")
		p.wait(`(({width, height}, c) => c.getImageData(0, 0, width, height).data.some((v) => v))(
			document.querySelector("main canvas"), document.querySelector("main canvas").getContext("2d"))`)
		p.show("Timeline")
		p.shows("Position")
	})
}
