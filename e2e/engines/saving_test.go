//go:build browsers && linux

package engines

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// serveProgram serves a Go program's page, with a script that runs before it. The page /away is empty.
func serveProgram(t *testing.T, dir, script string) string {
	page := strings.Replace(string(must(os.ReadFile(filepath.Join(dir, "index.html")))), "<script>", "<script>"+script+";", 1)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	mux.HandleFunc("/away", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html><body>away") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func TestTheStoreKeepsItsContract(t *testing.T) {
	dir := t.TempDir()
	browser.Program(t, dir, []string{"test", "-c", "./store/idb"}, "-test.v")
	inBoth(t, func(t *testing.T, d driver) {
		p := open(t, d, serveProgram(t, dir, `window.output = ""; console.log = (line) => { output += line + "\n" }`))
		p.wait("window.exitCode !== undefined")
		if output := eval[string](p, "output"); eval[int](p, "exitCode") != 0 || !strings.Contains(output, "--- PASS") || strings.Contains(output, "--- SKIP") {
			t.Fatal(output)
		}
	})
}

func serveProbe(t *testing.T, script string) string {
	dir := t.TempDir()
	browser.Program(t, dir, []string{"build", "./e2e/internal/probe"})
	return serveProgram(t, dir, script)
}

func openProbe(t *testing.T, d driver, url string) tab {
	p := open(t, d, url)
	p.wait("window.probe")
	return p
}

type outcome struct {
	Value       int
	Kind, Error string
}

// fails makes a call of the probe that must end with the given kind of error.
func (p tab) fails(call, kind string) {
	p.t.Helper()
	if got := eval[outcome](p, "probe."+call); got.Kind != kind {
		p.t.Fatalf("%s gave %+v, want an error of the kind %q", call, got, kind)
	}
}

// reaches makes a call of the probe that must give the tick.
func (p tab) reaches(call string, tick int) {
	p.t.Helper()
	if got := eval[outcome](p, "probe."+call); got != (outcome{Value: tick}) {
		p.t.Fatalf("%s gave %+v, want tick %d", call, got, tick)
	}
}

// play runs a tick, and waits until it is durable.
func (p tab) play(tick int) {
	p.t.Helper()
	eval[int](p, "probe.tick()")
	p.reaches("flush()", tick)
}

func TestAGameResumesAfterAReload(t *testing.T) {
	url := serveProbe(t, "")
	inBoth(t, func(t *testing.T, d driver) {
		p := openProbe(t, d, url)
		for tick := range 3 {
			p.reaches("open()", tick)
			p.play(tick + 1)
			eval[any](p, "(window.probe = null, setTimeout(() => location.reload()))")
			p.wait("window.probe")
		}
	})
}

func TestASecondTabIsLockedOut(t *testing.T) {
	url := serveProbe(t, "")
	inBoth(t, func(t *testing.T, d driver) {
		first, second := openProbe(t, d, url), openProbe(t, d, url)
		first.reaches("open()", 0)
		first.play(1)
		second.fails("open()", "locked")
		first.play(2)
		second.reaches("load()", 2)
	})
}

func TestWithoutLocksTheTabThatWritesSecondIsFenced(t *testing.T) {
	url := serveProbe(t, `Object.defineProperty(navigator, "locks", {value: undefined})`)
	inBoth(t, func(t *testing.T, d driver) {
		first, second := openProbe(t, d, url), openProbe(t, d, url)
		first.reaches("open()", 0)
		first.play(1)
		second.reaches("open()", 1)
		second.play(2)
		eval[any](first, "[probe.tick(), probe.tick()]")
		first.fails("flush()", "fenced")
		second.play(3)
		first.reaches("load()", 3)
	})
}

// leave goes to another page. WebKit keeps the game in its back/forward cache, and takes its lock.
func (p tab) leave(url string) {
	eval[any](p, `(addEventListener("pageshow", (e) => { window.cached = e.persisted }), setTimeout(() => location.assign("`+url+`away")))`)
	p.wait(`document.body.innerText === "away"`)
}

func (p tab) comeBack() {
	eval[any](p, "setTimeout(() => history.back())")
	p.wait("window.cached")
}

func TestAPageBackFromWebKitsCacheTakesItsLockAgainOrIsFenced(t *testing.T) {
	url, d := serveProbe(t, ""), startWebKit(t)
	game, other := openProbe(t, d, url), openProbe(t, d, url)
	game.reaches("open()", 0)
	game.play(1)
	game.leave(url)
	game.comeBack()
	game.play(2)
	other.fails("open()", "locked")

	game.leave(url)
	other.reaches("open()", 2)
	other.play(3)
	other.visit(url + "away")
	game.comeBack()
	game.wait(`probe.failure() === "fenced"`) // before it has anything to write
	eval[any](game, "[probe.tick(), probe.tick()]")
	game.fails("flush()", "fenced")
	game.reaches("load()", 3)
}

func TestAFullFirefoxSaysSoEveryTime(t *testing.T) {
	d := startFirefox(t, `user_pref("dom.quotaManager.temporaryStorage.fixedLimit", 4096);`) // in KiB
	p := openProbe(t, d, serveProbe(t, ""))
	p.reaches("open()", 0)
	p.play(1)
	eval[int](p, "probe.tick(20e6)")
	for range 4 {
		p.fails("flush()", "full")
	}
	p.reaches("load()", 1)
}
