//go:build browsers && linux

package engines

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

// startHeaded starts Chromium with windows, on a display of its own. Only there is a tab hidden as a player's is.
func startHeaded(t *testing.T, flags ...chromedp.ExecAllocatorOption) *browser.Browser {
	display := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "2560x900x24")
	display.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	output := must(display.StdoutPipe())
	if err := display.Start(); err != nil {
		t.Fatalf("%v; make test-browsers installs it", err)
	}
	t.Cleanup(func() { stopGroup(display) })
	flags = append(flags, chromedp.Env("DISPLAY=:"+strings.TrimSpace(must(bufio.NewReader(output).ReadString('\n')))))
	for _, unwanted := range []string{"headless", "disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding"} {
		flags = append(flags, chromedp.Flag(unwanted, false))
	}
	return browser.Start(t, flags...)
}

func colonyFolder(t *testing.T) string {
	browser.Command(t, nil, "make", "colony")
	return filepath.Join(browser.Root(t), "build", "colony")
}

const colonyTick = `Number(document.querySelector("#tick").textContent)`

func TestAHiddenColonyStandsStillAndIsPushedOverTLS(t *testing.T) {
	site := httptest.NewUnstartedServer(gzipped.FileServer(os.DirFS(colonyFolder(t))))
	site.StartTLS()
	defer site.Close()
	secret, saves := []byte(strings.Repeat("s", 32)), mem.New()
	cloud := httptest.NewUnstartedServer(must(server.New(saves, server.Config{Secret: secret, Origins: []string{site.URL}})))
	cloud.EnableHTTP2 = true
	cloud.StartTLS()
	defer cloud.Close()
	inCloud := func() (tick uint64) {
		for _, s := range must(persist.List(t.Context(), saves, server.Folder("colony", "ada")+game.SlotName)) {
			tick = s.Tick
		}
		return tick
	}

	key := sha256.Sum256(site.Certificate().RawSubjectPublicKeyInfo) // both servers have it
	b := startHeaded(t, chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])))
	p := b.NewPage()
	p.Expect(cloud.URL) // the browser reports each absent blob on its console
	p.BeforeLoad(fmt.Sprintf(`localStorage["cairn-colony-cloud-address"] = %q; localStorage["cairn-colony-cloud-token"] = %q;
		const online = fetch;
		window.fetch = async (request, ...more) => {
			const response = await online(request, ...more);
			if (document.hidden) window.syncedAt ??= performance.now();
			return response;
		};
		document.addEventListener("visibilitychange", () => { if (document.hidden) window.hiddenAt = performance.now() })`,
		cloud.URL, must(server.Token(secret, "colony", "ada", time.Hour))))
	p.Do(chromedp.Navigate(site.URL))
	p.WaitText("#cloud-status", "It is 1 s behind")

	must(chromedp.CallBrowser(p.Ctx, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"}))
	p.Wait("document.hidden && window.syncedAt")
	left := browser.Eval[uint64](p, colonyTick)
	if waited := browser.Eval[float64](p, "syncedAt - hiddenAt"); waited > 2500 {
		t.Errorf("the push began %v ms after leaving, with the next regular one", waited)
	}
	for deadline := time.Now().Add(patience); inCloud() != left; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the player left at tick %d, and the cloud is at %d", left, inCloud())
		}
	}
	time.Sleep(6 * time.Second) // long enough for ticks, and for another push
	if tick := browser.Eval[uint64](p, colonyTick); tick != left || inCloud() != left {
		t.Errorf("the hidden colony went on from tick %d to %d, and the cloud to %d", left, tick, inCloud())
	}
	must(chromedp.Call(p.Ctx, page.BringToFront, cdp.Empty{}))
	p.Wait(fmt.Sprintf("!document.hidden && %s > %d", colonyTick, left+10))
}

func TestInspectOpensBesideTheColonyAndBothRun(t *testing.T) {
	b := startHeaded(t)
	p := b.Open(browser.Serve(t, colonyFolder(t)))
	p.WaitText("#status", "Saved at tick")
	p.Exec(`{ const open = window.open; window.open = (...args) => (window.viewer = open(...args)) }`)
	p.Click("#inspect")
	const shownTick = `Number(viewer.document.querySelector(".position b").textContent.slice(5))`
	press := func(label string) {
		button := `[...viewer.document.querySelectorAll("button")].find((b) => b.textContent === "` + label + `" && !b.hidden)`
		p.Wait(button + ` && !viewer.document.querySelector(".gamebar[aria-busy]")`)
		p.Exec(button + ".click()")
	}
	p.Wait(shownTick + " > 0")
	p.Wait(fmt.Sprintf("!document.hidden && !viewer.document.hidden && %s > %d", shownTick, browser.Eval[int](p, colonyTick)+20))

	press("Pause game")
	p.Wait(`viewer.document.querySelector(".game-status").textContent === "The game is paused at tick " + ` + colonyTick)
	paused := browser.Eval[int](p, colonyTick)
	press("Step")
	p.Wait(fmt.Sprintf("%s === %d && %s === %[2]d", colonyTick, paused+1, shownTick))
	p.Exec("viewer.close()")
	p.Wait(fmt.Sprintf("%s > %d", colonyTick, paused+10))
}
