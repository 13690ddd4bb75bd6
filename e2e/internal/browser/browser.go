//go:build !js

// Package browser drives real Chromium for tests and benchmarks. A page's console errors fail the test.
package browser

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Timeout bounds each step. It is long because test machines are slow, and no test asserts on time.
const Timeout = 2 * time.Minute

// A Browser is one Chromium process with a profile of its own.
type Browser struct {
	// Profile is the folder in which the browser keeps its data.
	Profile string

	t     testing.TB
	ctx   context.Context
	flags []chromedp.ExecAllocatorOption
	stop  func()
}

// Start starts a browser with an empty profile. It stops when the test ends.
func Start(t testing.TB, flags ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	profile := t.TempDir()
	b := &Browser{Profile: profile, t: t, flags: flags}
	t.Cleanup(func() {
		if b.stop != nil {
			b.Kill()
		}
		// Helper processes can outlive the browser for a moment, and would make TempDir's removal fail.
		for i := 0; i < 50 && os.RemoveAll(profile) != nil; i++ {
			time.Sleep(100 * time.Millisecond)
		}
	})
	b.Restart()
	return b
}

// Restart starts the browser again, with the same profile, after Kill.
func (b *Browser) Restart() {
	b.t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(find(b.t)), chromedp.UserDataDir(b.Profile), chromedp.WindowSize(1280, 800),
		chromedp.StartTimeout(Timeout), chromedp.ModifyCmdFunc(ownGroup), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root, Chromium starts no other way
	allocator, cancelAllocator := chromedp.NewExecAllocator(context.Background(), append(options, b.flags...)...)
	ctx, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	if err := chromedp.Do(ctx); err != nil {
		cancel()
		cancelAllocator()
		b.t.Fatalf("starting Chromium: %v", err)
	}
	process := chromedp.FromContext(ctx).Browser.Process()
	b.ctx = ctx
	b.stop = sync.OnceFunc(func() {
		killGroup(process)
		cancel()
		cancelAllocator()
	})
}

// Kill ends the browser and all its processes at once, as a crash would.
func (b *Browser) Kill() { b.stop() }

func find(t testing.TB) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if name := os.Getenv("CHROMIUM"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("no browser: none of %q was found; run make chromium, or set CHROMIUM to the path of Chromium or Chrome", names)
	return ""
}

// Quote returns s as a JavaScript string.
func Quote(s string) string { return strconv.Quote(s) }
