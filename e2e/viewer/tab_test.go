//go:build !js

package viewer_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// A tab is a page of the viewer, used as a person would use it.
type tab struct {
	*browser.Page
	t testing.TB
}

func query(selector string) string { return "document.querySelector(" + browser.Quote(selector) + ")" }

func visible(selector string) string {
	return "[...document.querySelectorAll(" + browser.Quote(selector) + ")].filter((e) => e.checkVisibility())"
}

// settle waits until no view is catching up, and the page has been drawn.
func (p tab) settle() {
	p.t.Helper()
	p.Wait(`!document.querySelector("[aria-busy]")`)
	p.Exec(`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`)
}

// clickAt clicks the middle of the element that an expression gives.
func (p tab) clickAt(element string) {
	p.t.Helper()
	p.Wait(element)
	p.settle()
	at := browser.Eval[[2]float64](p.Page, `((e) => {
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + Math.min(box.width / 2, 40), box.y + box.height / 2];
	})(`+element+`)`)
	p.Do(chromedp.MouseClickXY(at[0], at[1]))
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.clickAt(visible(selector) + "[0]")
}

// press clicks the button or link with the given name.
func (p tab) press(name string) {
	p.t.Helper()
	p.clickAt(visible("a, button") + ".findLast((e) => (e.ariaLabel || e.textContent) === " + browser.Quote(name) + " || e.title === " + browser.Quote(name) + ")")
}

func (p tab) show(view string) {
	p.t.Helper()
	p.clickAt(visible("nav a") + ".find((e) => e.textContent === " + browser.Quote(view) + ")")
	p.WaitText("nav [aria-current]", view)
	p.settle()
}

func (p tab) keys(keys ...string) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (p tab) filter(text string) {
	p.t.Helper()
	p.Exec(query("#query") + ".select()")
	p.keys(text, kb.Enter)
}

func (p tab) pick(paths ...string) {
	p.t.Helper()
	const input = "input[type=file]:not([webkitdirectory])"
	p.Wait(query(input))
	p.Upload(input, paths...)
}

func (p tab) choose(label, value string) {
	p.t.Helper()
	menu := query(`select[aria-label="` + label + `"]`)
	p.Wait("[..." + menu + ".options].some((o) => o.value === " + browser.Quote(value) + ")")
	p.Exec(menu + ".value = " + browser.Quote(value) + ";" + menu + `.dispatchEvent(new Event("change"))`)
}

// visitPart changes some parameters of the address, given as names and values.
func (p tab) visitPart(pairs ...string) {
	p.t.Helper()
	script := "{ const params = new URLSearchParams(location.hash.slice(1));"
	for pair := range slices.Chunk(pairs, 2) {
		script += fmt.Sprintf("params.set(%q, %q);", pair[0], pair[1])
	}
	p.Exec(script + `new Promise((done) => {
		addEventListener("hashchange", () => done(), {once: true});
		if (location.hash === "#" + params) done();
		location.hash = params;
	}) }`)
	p.settle()
}

// expect waits until the first elements that match show the given texts, with their spaces tidied.
func (p tab) expect(selector string, want ...string) {
	p.t.Helper()
	var got []string
	for deadline := time.Now().Add(*patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		got = browser.Eval[[]string](p.Page, visible(selector)+`.map((e) => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`)
		if len(got) >= len(want) && slices.Equal(got[:len(want)], want) && (len(want) > 0 || len(got) == 0) {
			return
		}
	}
	p.fail("%s shows %q, want %q", selector, got[:min(len(got), len(want)+5)], want)
}

func (p tab) fail(format string, args ...any) {
	p.t.Helper()
	p.Screenshot("failure-" + strings.ReplaceAll(p.t.Name(), "/", "-"))
	p.t.Fatalf("%s\npage: %.1500s\nconsole: %s", fmt.Sprintf(format, args...), strings.Join(strings.Fields(p.Text("body")), " "), p.Console())
}

var patience = flag.Duration("patience", browser.Timeout, "how long to wait for what a page should show")

// Wait is that of the page, within the flag's patience.
func (p tab) Wait(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(*patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ok, _ := chromedp.Run(p.Ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); ok { // one that throws is false
			return
		}
	}
	p.fail("never true: %s", expression)
}

func (p tab) WaitText(selector, want string) {
	p.t.Helper()
	p.Wait(query(selector) + ".innerText.includes(" + browser.Quote(want) + ")")
}

// shortcut presses a key as one event, so that a page which takes it also keeps it from being typed.
func (p tab) shortcut(key string) {
	must(chromedp.Call(p.Ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key}))
}

func valueAt(path string) string { return `[data-path="` + path + `"] > .line > .value` }

// set edits a scalar in the inspector or among the resources.
func (p tab) set(path, text string) {
	p.t.Helper()
	p.press("Edit " + path)
	p.Wait(`document.activeElement.matches(".editor input")`)
	p.keys(text, kb.Enter)
}

// paste is set for text that is too long to type.
func (p tab) paste(path, text string) {
	p.t.Helper()
	p.press("Edit " + path)
	p.Wait(`document.activeElement.matches(".editor input")`)
	must(chromedp.Call(p.Ctx, input.InsertText, input.InsertTextParams{Text: text}))
	p.keys(kb.Enter)
	p.expect(".editor")
}

// front makes it the tab that the browser draws.
func (p tab) front() { must(chromedp.Call(p.Ctx, page.BringToFront, cdp.Empty{})) }

func (p tab) reload() { p.Do(chromedp.Reload()) }

// focused waits until the element with the focus matches a selector.
func (p tab) focused(selector string) {
	p.t.Helper()
	p.Wait("document.activeElement.matches(" + browser.Quote(selector) + ")")
}

// inSight waits until a row lies wholly within the list of the view.
func (p tab) inSight(id int) {
	p.t.Helper()
	row := query(fmt.Sprintf(`[data-id="%d"]`, id))
	p.Wait(`((row) => {
		const box = row.getBoundingClientRect();
		return [box.top + 2, box.bottom - 2].every((y) => row.contains(document.elementFromPoint(30, y)));
	})(` + row + ")")
}
