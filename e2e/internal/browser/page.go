//go:build !js

package browser

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// A Page is a tab. Its methods fail the test if they cannot do what they say.
type Page struct {
	// Ctx is the tab's context, for any other call of chromedp.
	Ctx context.Context

	t     testing.TB
	close context.CancelFunc

	mu       sync.Mutex
	console  []chromedp.ConsoleMessage
	expected []string
}

// NewPage opens an empty tab.
func (b *Browser) NewPage() *Page {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	p := &Page{Ctx: ctx, t: b.t, close: cancel}
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatalf("opening a tab: %v", err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			p.console = append(p.console, m)
			p.mu.Unlock()
		}
	}()
	b.t.Cleanup(p.checkConsole)
	return p
}

// Open opens a tab at url.
func (b *Browser) Open(url string) *Page {
	b.t.Helper()
	p := b.NewPage()
	p.Do(chromedp.Navigate(url))
	return p
}

// Close closes the tab, as a player would.
func (p *Page) Close() { p.close() }

// Expect allows console errors that contain text.
func (p *Page) Expect(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.expected = append(p.expected, text)
}

func (p *Page) checkConsole() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.console {
		allowed := slices.ContainsFunc(p.expected, func(text string) bool { return strings.Contains(m.Text+m.URL, text) })
		if (m.Type == chromedp.ConsoleError || m.IsException()) && !allowed {
			p.t.Errorf("console: %s (%s:%d)", m.Text, m.URL, m.Line+1)
		}
	}
}

// Console returns what the page has written to its console, a line for each message.
func (p *Page) Console() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var text strings.Builder
	for _, m := range p.console {
		text.WriteString(m.Text + "\n")
	}
	return text.String()
}

// Run runs an action of chromedp, and returns its value.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Ctx, Timeout)
	defer cancel()
	v, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%v\nconsole:\n%s", err, p.Console())
	}
	return v
}

// Do runs actions of chromedp in order.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	Run(p, chromedp.Steps(steps...))
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Exec is [Eval] without a value.
func (p *Page) Exec(script string) {
	p.t.Helper()
	Eval[chromedp.Void](p, script)
}

// BeforeLoad runs a script at the start of every document that the tab loads from now on.
func (p *Page) BeforeLoad(script string) {
	p.t.Helper()
	if _, err := chromedp.Call(p.Ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script}); err != nil {
		p.t.Fatal(err)
	}
}

// Wait waits until a JavaScript expression is truthy. One that throws is not.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Ctx, Timeout)
	defer cancel()
	for {
		ok, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if ok {
			return
		}
		if ctx.Err() != nil {
			p.t.Fatalf("never true: %s (%v)\npage:\n%.3000s\nconsole:\n%s", expression, err, p.Text("body"), p.Console())
		}
		time.Sleep(25 * time.Millisecond)
	}
}

func text(selector string) string {
	return "(document.querySelector(" + Quote(selector) + ")?.innerText ?? '')"
}

// Text returns the visible text of the first element that matches, or nothing.
func (p *Page) Text(selector string) string {
	p.t.Helper()
	return Eval[string](p, text(selector))
}

// WaitText waits until the first element that matches shows want.
func (p *Page) WaitText(selector, want string) {
	p.t.Helper()
	p.Wait(text(selector) + ".includes(" + Quote(want) + ")")
}

// Click clicks an element with the mouse, once it is visible.
func (p *Page) Click(selector string) {
	p.t.Helper()
	p.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Upload picks files in a file input.
func (p *Page) Upload(selector string, paths ...string) {
	p.t.Helper()
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// Download calls start, waits for the file that this downloads, and returns its path.
func (p *Page) Download(start func()) string {
	p.t.Helper()
	dir := p.t.TempDir()
	allow := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir}
	if _, err := chromedp.CallBrowser(p.Ctx, cdpbrowser.SetDownloadBehavior, allow); err != nil {
		p.t.Fatal(err)
	}
	start()
	for deadline := time.Now().Add(Timeout); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		files, _ := os.ReadDir(dir)
		if len(files) == 1 && !strings.HasSuffix(files[0].Name(), ".crdownload") && !strings.HasPrefix(files[0].Name(), ".") {
			return filepath.Join(dir, files[0].Name())
		}
	}
	p.t.Fatalf("nothing was downloaded\npage:\n%.3000s\nconsole:\n%s", p.Text("body"), p.Console())
	return ""
}

// Screenshot writes name.png to the folder that SCREENSHOTS names, if it is set.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), Run(p, chromedp.CaptureScreenshot()), 0o666); err != nil {
			p.t.Fatal(err)
		}
	}
}
