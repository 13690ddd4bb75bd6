//go:build !js

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

func TestClosedTabKeepsAllThatWasAcknowledged(t *testing.T) {
	b, url := browser.Start(t), serveProbe(t)
	least := 0
	for _, delay := range []time.Duration{0, 10, 100, 0, 10, 100, 0} {
		p := newProbe(t, b, url)
		if tick := p.tickOf("open()"); tick < least {
			t.Fatalf("resumed at tick %d, and %d was acknowledged", tick, least)
		}
		p.Exec("probe.tick(100)")
		p.tickOf("flush()")
		p.Exec("probe.tick(100); probe.commit()")
		time.Sleep(delay * time.Millisecond)
		least = browser.Eval[int](p.Page, "probe.durable()")
		p.Close()
	}
	if least < 7 {
		t.Fatalf("only %d ticks were acknowledged", least)
	}
}

func TestLeavingThePageCommits(t *testing.T) {
	b, url := browser.Start(t), serveProbe(t)
	p := newProbe(t, b, url).saved()
	// The last tick comes just ahead of the slot's own listener, so no timer can have written it.
	p.Exec(`addEventListener("pagehide", () => probe.tick(), {capture: true})`)
	p.Do(chromedp.Reload())
	p.Wait("window.probe")
	p.wantTick("open()", 4)
}

func TestHidingThePageCommits(t *testing.T) {
	p := newProbe(t, browser.Start(t), serveProbe(t)).saved()
	// After a large commit, ticks are not captured for a second, and the probe does not tick by itself.
	p.Exec("probe.tick(2 << 20); probe.tick(2 << 20); probe.tick()")
	window, err := chromedp.Call(p.Ctx, cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{})
	if err == nil {
		bounds := &cdpbrowser.Bounds{WindowState: cdpbrowser.WindowStateMinimized}
		_, err = chromedp.CallBrowser(p.Ctx, cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: bounds})
	}
	if err != nil {
		t.Fatal(err)
	}
	p.Wait("document.hidden && probe.durable() === 6")
}

func TestSecondTabIsToldAndTakesOverLater(t *testing.T) {
	b, url := browser.Start(t), serveProbe(t)
	first, second := newProbe(t, b, url).saved(), newProbe(t, b, url)
	second.expect("locked", "open()")
	first.Close()
	second.wantTick("open()", 3)
}

func TestWithoutWebLocksTheStaleTabIsFenced(t *testing.T) {
	const noLocks = "delete Navigator.prototype.locks"
	b, url := browser.Start(t), serveProbe(t)
	first, second := newProbe(t, b, url, noLocks).saved(), newProbe(t, b, url, noLocks)
	second.wantTick("open()", 3)
	second.Exec("probe.tick(); probe.tick()")
	second.wantTick("flush()", 5)
	first.Exec("probe.tick()")
	first.expect("fenced", "flush()")
	first.wantTick("load()", 5)
}

func setQuota(t *testing.T, p probe, origin string, bytes float64) {
	t.Helper()
	if _, err := chromedp.Call(p.Ctx, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: origin, QuotaSize: &bytes}); err != nil {
		t.Fatal(err)
	}
}

func TestFullQuotaLeavesTheOldSaveWholeAndExportable(t *testing.T) {
	url := serveProbe(t)
	p := newProbe(t, browser.Start(t), url)
	setQuota(t, p, url, 1<<20)
	p.saved().Exec("probe.tick(3 << 20)")
	p.expect("full", "flush()")
	p.Wait(`probe.failure() === "full" && probe.heard() === "full" && probe.durable() === 3`)
	p.wantTick("load()", 3)
	p.wantTick("read("+browser.Quote(p.expect("", "export()").Value.(string))+")", 3)

	setQuota(t, p, url, 1<<30)
	p.Wait(`probe.failure() === "" && probe.durable() === 4`)
	p.wantTick("load()", 4)
}

// spyOnConnections keeps the connections that the page opens.
const spyOnConnections = `{
	const open = IDBFactory.prototype.open;
	window.connections = [];
	IDBFactory.prototype.open = function (...args) {
		const request = open.apply(this, args);
		request.addEventListener("success", () => connections.push(request.result));
		return request;
	};
}`

func TestClosedConnectionIsMadeAgain(t *testing.T) {
	p := newProbe(t, browser.Start(t), serveProbe(t), spyOnConnections).saved()
	p.Exec("connections[0].close(); probe.tick()")
	p.wantTick("flush()", 4)
	p.wantTick("load()", 4)
	p.Wait("connections.length === 2")
}

func TestAReadThatTheBrowserAbortsIsMadeAgain(t *testing.T) {
	p := newProbe(t, browser.Start(t), serveProbe(t)).saved()
	p.Exec(`{
		const transaction = IDBDatabase.prototype.transaction;
		IDBDatabase.prototype.transaction = function (...args) {
			const tx = transaction.apply(this, args);
			if (tx.mode === "readonly" && !window.aborted) {
				window.aborted = true;
				Object.defineProperty(tx, "error", {value: new DOMException("The connection was closed.", "AbortError")});
				queueMicrotask(() => tx.abort());
			}
			return tx;
		};
	}`)
	p.wantTick("load()", 3)
	p.Wait("window.aborted")
}

func TestAnOpeningThatTheBrowserAbortsIsMadeAgain(t *testing.T) {
	// An upgrade that is aborted fails the request with an AbortError.
	const abortTwice = `{
		const open = IDBFactory.prototype.open;
		window.aborts = 0;
		IDBFactory.prototype.open = function (...args) {
			const request = open.apply(this, args);
			request.addEventListener("upgradeneeded", (event) => {
				if (aborts === 2) return;
				aborts++;
				event.stopImmediatePropagation();
				request.transaction.abort();
			});
			return request;
		};
	}`
	p := newProbe(t, browser.Start(t), serveProbe(t), abortTwice)
	p.expect("missing", "load()")
	p.Wait("aborts === 2")
}

func clearStorage(t *testing.T, p *browser.Page, origin string) {
	t.Helper()
	if _, err := chromedp.Call(p.Ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: origin, StorageTypes: "indexeddb"}); err != nil {
		t.Fatal(err)
	}
}

func TestEvictedStorageIsWrittenAgainAndAnExportRestoresIt(t *testing.T) {
	const spy = `{
		const persist = StorageManager.prototype.persist;
		StorageManager.prototype.persist = function () { window.asked = true; return persist.call(this); };
	}`
	b, url := browser.Start(t), serveProbe(t)
	p := newProbe(t, b, url, spy, spyOnConnections).saved()
	p.Wait("window.asked")
	if got, want := p.expect("", "persistent()").Value, browser.Eval[bool](p.Page, "navigator.storage.persisted()"); got != want {
		t.Fatalf("Persistent gives %v, and the browser says %v", got, want)
	}
	// Chromium tells the page a moment later. A write that begins before then fails, and is tried again later.
	evict := func() {
		p.Exec("void (window.evicted = connections.at(-1))")
		clearStorage(t, p.Page, url)
		p.Wait(`(() => {
			try { evicted.transaction(evicted.objectStoreNames); } catch { return true; }
			return false;
		})()`)
	}
	export := p.expect("", "export()").Value.(string)
	evict()
	p.Exec("probe.tick()")
	p.expect("", "flush()")
	p.wantTick("load()", 4)
	evict()
	p.expect("missing", "load()")
	p.Close()

	p = newProbe(t, b, url)
	p.expect("", "import("+browser.Quote(export)+")")
	p.wantTick("open()", 3)
}

func TestAReadThatIsNeverAnsweredEndsWhenTheStorageIsCleared(t *testing.T) {
	url := serveProbe(t)
	p := newProbe(t, browser.Start(t), url).saved()
	p.Exec(`{
		const transaction = IDBDatabase.prototype.transaction;
		IDBDatabase.prototype.transaction = function (names, mode, ...more) {
			if (mode !== "readonly") return transaction.call(this, names, mode, ...more);
			IDBDatabase.prototype.transaction = transaction;
			window.ignored = true;
			return {objectStore: () => ({get: () => ({}), getAll: () => ({})}), abort() {}};
		};
		void (probe.loading = probe.load());
	}`)
	p.Wait("window.ignored")
	clearStorage(t, p.Page, url)
	p.expect("missing", "loading")
}

// Ways in which a browser fails to open a database.
var brokenOpens = map[string]string{
	"throws":        `IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError"); }`,
	"is absent":     `Object.defineProperty(window, "indexedDB", {value: undefined})`,
	"never answers": `IDBFactory.prototype.open = () => ({})`,
	"fails":         `indexedDB.open("probe", 9)`,
	"is blocked": `{
		indexedDB.open("probe").onsuccess = (event) => { window.stubborn = event.target.result; };
		indexedDB.deleteDatabase("probe");
	}`,
}

func TestDatabaseThatDoesNotOpenIsUnavailableAndNotFresh(t *testing.T) {
	b := browser.Start(t)
	probes := map[string]probe{}
	for how, script := range brokenOpens {
		probes[how] = newProbe(t, b, serveProbe(t), script)
		probes[how].Exec("void (probe.opening = probe.open())") // all wait for their deadlines together
	}
	for how, p := range probes {
		t.Log(how+":", p.expect("unavailable", "opening").Error)
	}
}

func TestNewBuildUnderAnotherPathFindsTheSave(t *testing.T) {
	b, url := browser.Start(t), serveProbe(t)
	newProbe(t, b, url).saved().Close()
	newProbe(t, b, url+"/v2/").wantTick("open()", 3)
}

func TestPastedExportSurvivesWrappingAndNamesACut(t *testing.T) {
	p := newProbe(t, browser.Start(t), serveProbe(t)).saved()
	export := p.expect("", "export()").Value.(string)
	wrapped := regexp.MustCompile(`.{23}`).ReplaceAllString(export, "$0\r\n  ")
	p.wantTick("read("+browser.Quote(wrapped)+")", 3)
	if r := p.expect("corrupt", "read("+browser.Quote(export[:len(export)*2/3])+")"); !strings.Contains(r.Error, "cut short") {
		t.Fatalf("a cut is reported as %q", r.Error)
	}
}

func TestCommitIsSafeInCallbacks(t *testing.T) {
	p := newProbe(t, browser.Start(t), serveProbe(t)).saved()
	p.Exec(`window.save = () => { probe.tick(); probe.commit(); }; void addEventListener("click", save)`)
	for i, trigger := range []func(){
		func() { p.Do(chromedp.MouseClickXY(5, 5)) },
		func() { p.Exec("void requestAnimationFrame(save)") },
	} {
		trigger()
		p.Wait(fmt.Sprintf("probe.durable() === %d", 4+i))
	}
	p.wantTick("load()", 5)
}
