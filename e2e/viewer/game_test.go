//go:build !js

package viewer_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/web"
)

// A server is the village on a goroutine of its own, behind web.Live. It starts at tick 10, and ticks only while it runs.
type server struct {
	*viewerworld.Game
	address string
	running bool
	tasks   chan func()
}

type Spark struct {
	Heat int32
	Draw func()
}

func runVillage(t *testing.T, opts ...web.Option) *server {
	s := &server{Game: viewerworld.Open(t, mem.New()), tasks: make(chan func())}
	s.SpawnTransient(ecs.Register[Spark](s.World, ecs.Transient()).With(Spark{Heat: 9}))
	s.AddGroup("weather").AddSystem("wind", func(*ecs.World) { time.Sleep(time.Millisecond) })
	s.Play(10)
	mux := http.NewServeMux()
	mux.Handle("/inspect/", http.StripPrefix("/inspect", web.Live(s.World, opts...)))
	site := httptest.NewServer(mux)
	s.address = site.URL + "/inspect/"
	go func() {
		for {
			select {
			case task, open := <-s.tasks:
				if !open {
					return
				}
				task()
			case <-time.After(20 * time.Millisecond):
				live.Poll(s.World)
				if s.running {
					s.Update(time.Second)
				}
			}
		}
	}()
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
		s.tasks <- func() {}
		close(s.tasks)
	})
	return s
}

func (s *server) do(f func()) {
	done := make(chan struct{})
	s.tasks <- func() {
		f()
		close(done)
	}
	<-done
}

func (s *server) tick() (tick uint64) {
	s.do(func() { tick = s.Tick() })
	return tick
}

func (p tab) gameSays(text string) {
	p.t.Helper()
	p.expect(".game-status", text)
}

func TestARunningServerIsPausedSteppedEditedAndRewound(t *testing.T) {
	s := runVillage(t, web.AllowEdits())
	p := served(t).visit(s.address + "#view=entities&q=Transient&e=1001")
	p.expect(valueAt("Spark.Heat"), "9")
	p.expect(".position > *", "Tick 10", "in the running game")
	p.set("Spark.Heat", "12")
	p.expect(valueAt("Spark.Heat"), "12")
	p.expect(".badges > *")

	p.press("Pause game")
	p.gameSays("The game is paused at tick 10")
	s.do(func() { s.running = true })
	p.visitPart("q", "", "e", "3")
	p.press("Step")
	p.gameSays("The game is paused at tick 11")
	p.expect(valueAt("Position.X"), "21")
	p.set("Position.X", "100")
	p.press("Step")
	p.expect(valueAt("Position.X"), "101")
	p.audit("live-entities")

	p.show("Systems")
	p.click(`[aria-label="Run live"]`)
	p.Wait(`!` + query(`[aria-label="Run live"]`) + `.hasAttribute("checked")`)
	p.press("Step")
	p.gameSays("The game is paused at tick 13")
	p.expect(valueAt("Position.X"), "101")

	p.show("Timeline")
	p.expect(changesHeading, "Changed since the commit at tick 13, up to tick 13")
	p.filter("Treasury.Gold < 0")
	p.expect(".position b", "Tick 7")
	p.show("Summary")
	p.expect(".banner h2", "The past of a running game")
	p.show("Timeline")
	p.WaitText(".gamebar", "Edits change a copy")
	p.audit("live-timeline")
	p.press("Go back to here")
	p.gameSays("The game is paused at tick 7")
	p.expect(".position > *", "Tick 7", "in the running game")
	p.expect(valueAt("Position.X"), "17")
	p.Wait(query(".marks .mark-rewind"))
	if tick := s.tick(); tick != 7 {
		t.Errorf("the game is at tick %d", tick)
	}

	p.visitPart("q", "")
	p.show("Systems")
	p.press("Resume game")
	p.WaitText(".rate", "for each hour of play")
	p.expect(".times tbody th", "live", "weather group", "wind", "capture for saving")
	p.Wait(`/^[\d.]+ ms$/.test(` + query(`[data-system="weather/wind"] .number`) + `.innerText)`)
	p.WaitText(".writers", "Treasury")
	p.press("Pause game")
	p.WaitText(".game-status", "paused")
	p.audit("live-systems")
	p.dress("dark", 820, 1100)
	p.audit("live-systems-dark")

	p.press("Download")
	file := p.Download(func() { p.press("Save file") })
	tick := s.tick()
	if name := filepath.Base(file); !strings.Contains(name, "-tick-"+strconv.FormatUint(tick, 10)+".") {
		t.Errorf("the download of tick %d is called %s", tick, name)
	}
	if info := cairn(t, "info", file); strings.Contains(info, "Spark") || !strings.Contains(info, "village") {
		t.Errorf("the download is no save of the village:\n%s", info)
	}

	p.Do(chromedp.Navigate("about:blank"))
	for deadline := time.Now().Add(time.Minute); s.tick() == tick; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the game stays paused after its last page has closed")
		}
	}
}

func TestWithoutAllowEditsAServerIsOnlyFollowed(t *testing.T) {
	s := runVillage(t)
	p := served(t).visit(s.address)
	p.expect(".banner h2", "A running game")
	p.WaitText(".gamebar", "Read only")
	p.expect(".gamebar button")
	p.audit("live-summary")
	p.visitPart("view", "resources")
	p.press("Edit Treasury.Gold")
	p.Wait(`document.activeElement.matches(".editor input")`)
	p.keys("1", kb.Enter)
	p.WaitText(".editor .fault", "AllowEdits")
	p.keys(kb.Escape)
	s.do(func() { s.Update(time.Second) })
	p.expect(valueAt("Treasury.Gold"), "-65")

	// A moment that the page stays at outlives the game's moving on, and the game's silence.
	p.press("Live")
	s.do(func() { s.Update(time.Second) })
	p.gameSays("The game is at tick 12")
	silence, speak := context.WithCancel(t.Context())
	defer speak()
	s.tasks <- func() { <-silence.Done() }
	p.WaitText(".game-status", "Out of touch")
	p.show("Entities")
	p.expect(".position b", "Tick 11")
	speak()
	p.gameSays("The game is at tick 12")
	p.press("Live")
	p.expect(".position b", "Tick 12")
}

func TestTheStaticViewerInspectsAGameOnItsOrigin(t *testing.T) {
	root := t.TempDir()
	browser.Program(t, root, []string{"build", "./e2e/viewer/testdata/player"})
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(root)))
	mux.Handle("/viewer/", http.StripPrefix("/viewer", http.FileServer(http.Dir(filepath.Join(built, "site")))))
	site := httptest.NewServer(mux)
	defer site.Close()

	w := static(t)
	w.visit(site.URL+"/viewer/#game=colony").WaitText(".banner", `no game called "colony" is running`)
	host := w.visit(site.URL + "/")
	host.Wait("window.play")
	host.Exec("play(30)")
	host.Wait("window.saved === 30")
	p := w.visit(site.URL + "/viewer/")
	p.click(".running .card")
	p.expect(".facts dt + dd", "colony", "1", "30")

	p.press("Step")
	p.WaitText(".notice", "did not call Update")
	host.Exec("window.saved = 0; play(5)")
	host.Wait("window.saved === 30")
	p.press("Resume game")
	p.gameSays("The game is at tick 30")
	host.Exec("play(5)")
	p.expect(".position b", "Tick 35")

	p.visitPart("at", "12")
	p.press("Go back to here")
	p.expect(".position > *", "Tick 12", "in the running game")
	host.Exec("play(1)")
	host.Wait("window.saved === 13")

	host.reload()
	host.Wait("window.play")
	host.Exec("play(2)")
	p.expect(".position > *", "Tick 15", "in the running game")
	p.press("Pause game")
	p.gameSays("The game is paused at tick 15")
	p.Do(chromedp.Navigate("about:blank"))
	host.Wait("(play(1), window.saved > 15)")
}
