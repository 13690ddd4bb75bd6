//go:build !js

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// built holds what several tests share.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "cairn-e2e"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(built) }()
	m.Run()
}

var buildProbe sync.Once

// serveProbe serves the probe under two paths, of an origin that no other test uses.
func serveProbe(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(built, "probe")
	buildProbe.Do(func() { browser.Program(t, dir, []string{"build", "./e2e/internal/probe"}) })
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.Handle("/v2/", http.StripPrefix("/v2", http.FileServer(http.Dir(dir))))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

type probe struct {
	*browser.Page
	t *testing.T
}

// newProbe opens the probe in a new tab, after running the scripts.
func newProbe(t *testing.T, b *browser.Browser, url string, scripts ...string) probe {
	t.Helper()
	p := b.NewPage()
	for _, script := range scripts {
		p.BeforeLoad(script)
	}
	p.Do(chromedp.Navigate(url))
	p.Wait("window.probe")
	return probe{p, t}
}

type result struct {
	Value any    `json:"value"`
	Kind  string `json:"kind"`
	Error string `json:"error"`
}

// expect makes a call that must end with the given kind of error, or with none.
func (p probe) expect(kind, call string) result {
	p.t.Helper()
	r := browser.Eval[result](p.Page, "probe."+call)
	if r.Kind != kind {
		p.t.Fatalf("%.40s: got error %q of kind %q, want kind %q", call, r.Error, r.Kind, kind)
	}
	return r
}

// tickOf makes a call that must succeed, and returns the tick that it gives.
func (p probe) tickOf(call string) int {
	p.t.Helper()
	return int(p.expect("", call).Value.(float64))
}

func (p probe) wantTick(call string, want int) {
	p.t.Helper()
	if got := p.tickOf(call); got != want {
		p.t.Fatalf("%.40s: tick %d, want %d", call, got, want)
	}
}

// saved opens a new slot and makes three ticks durable.
func (p probe) saved() probe {
	p.t.Helper()
	p.wantTick("open()", 0)
	p.Exec("probe.tick(); probe.tick(); probe.tick()")
	p.wantTick("flush()", 3)
	return p
}
