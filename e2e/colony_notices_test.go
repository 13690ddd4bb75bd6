//go:build !js

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
)

// damageAChunk changes a byte of the last chunk but one in the colony's database.
const damageAChunk = `new Promise((resolve, reject) => {
	const opening = indexedDB.open("cairn-colony");
	opening.onsuccess = () => {
		const tx = opening.result.transaction(["heads", "pieces"], "readwrite"), pieces = tx.objectStore("pieces");
		tx.oncomplete = () => resolve(opening.result.close());
		tx.onabort = () => reject(tx.error);
		tx.objectStore("heads").getAll().onsuccess = ({target}) => {
			const key = [target.result.filter((head) => /\.wal\.\w+\.\d{12}$/.test(head)).at(-2).split(" ")[0], 0];
			pieces.get(key).onsuccess = ({target: {result: piece}}) => {
				piece[piece.length >> 1] ^= 1;
				pieces.put(piece, key);
			};
		};
	};
})`

func TestADamagedColonyIsExportedInspectedAndSalvaged(t *testing.T) {
	url := serveColony(t)
	p := browser.Start(t).Open(url)
	waitSaved(p, 30)
	p.Expect("favicon")
	p.Do(chromedp.Navigate(url + "/style.css"))
	p.Exec(damageAChunk)
	p.Do(chromedp.Navigate(url))
	p.WaitText("#notice", "damaged")
	p.Download(func() { p.Click("#export") })
	p.WaitText("#notice", "Try again")
	p.Wait(`document.querySelector("#inspect").hash === "#db=cairn-colony&slot=colony.cairn"`)
	p.Screenshot("colony-damaged")

	p.Click("#salvage")
	p.WaitText("#news", "later ticks could not be salvaged")
	p.Wait(`document.querySelector("#notice").hidden && document.querySelector("#inspect").hash === "#game=colony"`)
	waitSaved(p, 40)
	p.WaitText("footer", "the colony goes on when you come back")
	p.Click("#dismiss")
	p.Wait(`document.querySelector("#news").hidden`)
}

func TestWhatAFullBrowserSaidGoesOnceThereIsRoom(t *testing.T) {
	url := serveColony(t)
	p := browser.Start(t).NewPage()
	p.Expect("favicon")
	p.Do(chromedp.Navigate(url + "/style.css"))
	setQuota(t, probe{Page: p}, url, 1)
	p.Do(chromedp.Navigate(url))
	p.WaitText("#status", "storage is full")
	p.WaitText("footer", "lost when the tab closes")
	importFarColony(t, p)
	p.WaitText("#news", "storage is full")
	p.WaitText("#confirm-detail", "may be lost")
	p.Screenshot("colony-full")

	setQuota(t, probe{Page: p}, url, 1<<30)
	waitSaved(p, browser.Eval[uint64](p, `Number(document.querySelector("#tick").innerText)`))
	p.Wait(`document.querySelector("#news").hidden`)
	p.WaitText("footer", "the colony goes on when you come back")
}

func TestTheColonyShowsAnImportAtWorkAndAsksToKeepTheSaveOnlyWhenTold(t *testing.T) {
	p := browser.Start(t).NewPage()
	p.BeforeLoad(`window.asked = 0;
		StorageManager.prototype.persist = async () => ++asked > 0;
		const read = Blob.prototype.arrayBuffer;
		Blob.prototype.arrayBuffer = function () { return new Promise((go) => (window.finishReading = go)).then(() => read.call(this)) }`)
	p.Do(chromedp.Navigate(serveColony(t)))
	waitSaved(p, 1)
	importFarColony(t, p)
	p.WaitText("#status", "Importing…")
	p.Exec("finishReading()")
	waitSaved(p, farTick)

	if asked := browser.Eval[int](p, "asked"); asked != 0 {
		t.Errorf("the browser was asked %d times before the player wanted it", asked)
	}
	p.Click("#keep")
	p.WaitText("footer", "has promised to keep the save")
}

func TestAListThatTheCloudFailsDoesNotBlameTheBrowser(t *testing.T) {
	p := browser.Start(t).Open(serveColony(t))
	waitSaved(p, 1)
	p.Exec(`fetch = () => Promise.reject(new TypeError("offline"));
		document.querySelector("#cloud-address").value = location.origin;
		document.querySelector("#cloud-sync").click()`)
	p.Click("#earlier")
	p.WaitText("#news", "The cloud is out of reach.")
}

// A trickle is a slow connection.
type trickle struct{ http.ResponseWriter }

func (w trickle) Write(p []byte) (int, error) {
	time.Sleep(10 * time.Millisecond)
	return w.ResponseWriter.Write(p)
}

func TestTheColonyAndTheViewerTellHowMuchHasLoaded(t *testing.T) {
	serveColony(t)
	files := gzipped.FileServer(os.DirFS(filepath.Join(browser.Root(t), "build", "colony")))
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { files.ServeHTTP(trickle{w}, r) }))
	defer slow.Close()
	url := slow.URL
	p := browser.Start(t).NewPage()
	p.BeforeLoad(`window.said = [];
		new MutationObserver(() => said.push(document.querySelector("#status, .activity:not([hidden])")?.textContent))
			.observe(document, {subtree: true, childList: true, attributes: true})`)
	for address, want := range map[string]string{url: "Loading… ", url + "/viewer/#sample=1": "Loading the viewer, "} {
		p.Do(chromedp.Navigate(address))
		p.Wait(fmt.Sprintf(`said.some((text) => /^%s[\d.]+ MB/.test(text))`, want))
	}
}
