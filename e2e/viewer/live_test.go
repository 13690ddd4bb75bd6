//go:build !js

package viewer_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/web"
)

func TestCairnViewFollowsAGameUntilPausedOrEdited(t *testing.T) {
	save, game := played(t)
	p := served(t).open(save)
	p.visitPart("view", "entities", "e", "3")
	game.Play(2)
	p.expect(valueAt("Position.X"), "22")
	p.expect(".position > *", "Tick 12", "13 of 13")

	idle := func() { p.Exec("new Promise((done) => setTimeout(done, 2000))") } // long enough to have followed
	p.press("Live")
	game.Play(1)
	idle()
	p.expect(".position b", "Tick 12")
	p.press("Live")
	p.expect(".position b", "Tick 13")

	p.set("Health.HP", "1")
	p.expect(".live[aria-pressed=false]", "Live")
	game.Play(1)
	idle()
	p.expect(".position b", "Tick 13")
	p.press("Undo")
	p.press("Live")
	p.expect(valueAt("Position.X"), "24")
}

func TestAGameServerMountsTheHandlerUnderAPrefix(t *testing.T) {
	saves := mem.New()
	game := viewerworld.Open(t, saves)
	mux := http.NewServeMux()
	mux.Handle("/admin/save/", http.StripPrefix("/admin/save", web.Handler(saves, viewerworld.Slot)))
	server := httptest.NewServer(mux)
	defer server.Close()

	p := served(t).visit(server.URL + "/admin/save#view=resources")
	p.expect(valueAt("Treasury.Gold"), "100")
	game.Play(3)
	p.expect(valueAt("Treasury.Gold"), "55")

	p.Expect("ERR_")
	server.CloseClientConnections()
	server.Close()
	p.show("Schemas")
	p.WaitText("main .problem", "Start it again")
}

func TestASlotInIndexedDBIsListedAndFollowedWhileTheColonyPlays(t *testing.T) {
	root := t.TempDir()
	browser.Program(t, root, []string{"build", "./e2e/viewer/testdata/player"})
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(root)))
	mux.Handle("/viewer/", http.StripPrefix("/viewer", http.FileServer(http.Dir(filepath.Join(built, "site")))))
	server := httptest.NewServer(mux)
	defer server.Close()

	w := static(t)
	p := w.visit(server.URL + "/viewer/#db=cairn-colony&slot=colony.cairn")
	p.WaitText(".banner", "play the game here first")
	if n := browser.Eval[int](p.Page, "indexedDB.databases().then((all) => all.length)"); n != 0 {
		t.Fatalf("looking made %d databases", n)
	}

	host := w.visit(server.URL + "/")
	host.Wait("window.play")
	host.Exec("play(30)")
	host.Wait("window.saved === 30")
	p = w.visit(server.URL + "/viewer/")
	p.expect(".stored .card b", "colony.cairn")
	p.click(".stored .card")
	p.expect(".facts dt + dd", "colony", "1", "30")
	host.Exec("play(15)")
	p.expect(".facts dt + dd", "colony", "1", "45")
	p.visitPart("view", "entities", "q", "Colonist")
	p.Do(chromedp.Reload())
	p.expect(status, "4 entities match")
	host.Exec("play(15)")
	p.expect(".position > *", "Tick 60", "60 of 60")
}
