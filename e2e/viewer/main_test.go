//go:build !js

// Package viewer_test drives the viewer in Chromium, both as the static site and behind cairn view.
package viewer_test

import (
	"bufio"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/store/file"
)

// built holds the static site, in site, and the command.
var built string

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	if built, err = os.MkdirTemp("", "cairn-viewer"); err != nil {
		panic(err)
	}
	code := 1
	if build("make", "site", "SITE="+filepath.Join(built, "site")) && build("go", "build", "-o", filepath.Join(built, "cairn"), "./cmd/cairn") {
		code = m.Run()
	}
	_ = os.RemoveAll(built)
	os.Exit(code)
}

func build(name string, args ...string) bool {
	cmd := exec.Command(name, args...)
	cmd.Dir = "../.."
	out, err := cmd.CombinedOutput()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n%s", cmd, err, out)
	}
	return err == nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// cairn runs the command, and returns its output.
func cairn(t testing.TB, args ...string) string {
	t.Helper()
	return browser.Command(t, nil, filepath.Join(built, "cairn"), args...)
}

// site serves the static site under a path, and fails the test if anything else is asked for.
func site(t testing.TB, seen func(file string)) string {
	const prefix = "/some/deep/path/"
	files := http.StripPrefix(prefix, http.FileServer(http.Dir(filepath.Join(built, "site"))))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutPrefix(r.URL.Path, prefix); !ok || r.Method != http.MethodGet {
			t.Errorf("the site asked for %s %s", r.Method, r.URL)
		} else if seen != nil {
			seen(name)
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL + prefix
}

// serve runs cairn view, and returns the address that it prints.
func serve(t testing.TB, save string) string {
	t.Helper()
	cmd := exec.Command(filepath.Join(built, "cairn"), "view", "--no-open", "--addr", "127.0.0.1:0", save)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out := must(cmd.StdoutPipe())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	address := regexp.MustCompile(`http://\S+`).FindString(line)
	if address == "" {
		t.Fatalf("cairn view printed %q: %v, %v\n%s", line, err, cmd.Wait(), &stderr)
	}
	return address
}

// played returns the path of the village's slot after ten ticks, and the game, which still has it open.
func played(t testing.TB) (string, *viewerworld.Game) {
	dir := t.TempDir()
	game := viewerworld.Open(t, file.New(dir))
	game.Play(10)
	return filepath.Join(dir, viewerworld.Slot), game
}

// filesOf returns the path of a save and those of its slot's other files.
func filesOf(save string) []string { return append(must(filepath.Glob(save+".[wc][ak]*")), save) }

// A way is one of the two ways of running the viewer.
type way struct {
	t      testing.TB
	static bool
	*browser.Browser
}

func static(t testing.TB) way { return way{t, true, browser.Start(t)} }

func served(t testing.TB) way { return way{t, false, browser.Start(t)} }

func bothWays(t *testing.T, test func(t *testing.T, w way)) {
	t.Run("static", func(t *testing.T) { test(t, static(t)) })
	t.Run("served", func(t *testing.T) { test(t, served(t)) })
}

// start shows the start page.
func (w way) start() tab {
	if w.static {
		return w.visit(site(w.t, nil))
	}
	save, _ := played(w.t)
	return w.visit(serve(w.t, save) + "#view=open")
}

func (w way) visit(address string) tab {
	p := tab{w.NewPage(), w.t}
	p.Do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(address))
	return p
}

// open shows a save with its log.
func (w way) open(save string) (p tab) {
	if w.static {
		p = w.start()
		p.pick(filesOf(save)...)
	} else {
		p = w.visit(serve(w.t, save))
	}
	p.Wait(`document.querySelector(".facts")`)
	return p
}

// village shows the village after ten ticks.
func (w way) village() tab {
	save, _ := played(w.t)
	return w.open(save)
}
