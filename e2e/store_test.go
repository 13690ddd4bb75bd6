//go:build !js

// Package e2e tests Cairn from outside: in real Chromium, and in processes that are killed.
package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

func TestIndexedDBStorePassesItsTestsInChromium(t *testing.T) { browser.GoTest(t, "./store/idb") }

func TestManualsPageGoesOnAfterAReload(t *testing.T) {
	dir := t.TempDir()
	browser.Program(t, dir, []string{"build", "./examples/minimal"})
	goroot := browser.Command(t, nil, "go", "env", "GOROOT")
	browser.Command(t, nil, "cp", "examples/minimal/index.html", goroot+"/lib/wasm/wasm_exec.js", dir)
	p := browser.Start(t).NewPage()
	p.BeforeLoad(`new MutationObserver(() => { window.first ||= Number(document.body?.innerText); }).observe(document, {childList: true, subtree: true})`)
	p.Do(chromedp.Navigate(browser.Serve(t, dir)))
	p.Wait("first < 30 && Number(document.body.innerText) > 200")
	p.Do(chromedp.Reload())
	p.Wait("first > 30")
}
