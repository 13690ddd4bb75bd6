//go:build cloud && unix

package cloud

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote"
)

func buildProgram(t *testing.T, pkg string) string {
	path := filepath.Join(t.TempDir(), filepath.Base(pkg))
	browser.Command(t, nil, "go", "build", "-o", path, pkg)
	return path
}

func colonyIn(t *testing.T, s store.Store, name string) *game.Game {
	g := game.New()
	must(persist.Load(t.Context(), g.World, s, name, g.Options()...))
	return g
}

func TestTheColonyAndTheCommandsTakeAPostgresAddress(t *testing.T) {
	db := startDatabase(t)
	url, colony, cairn := db.fresh(t), buildProgram(t, "./examples/colony"), buildProgram(t, "./cmd/cairn")
	run := func(program string, args ...string) *process {
		cmd := exec.Command(program, args...)
		cmd.Env = append(os.Environ(), "CAIRN_SECRET="+secret)
		return start(t, cmd, syscall.SIGTERM)
	}

	first := run(colony, "-saves", url, "-seed", "7", "-pace", "2ms")
	first.await("saved tick ")
	second := run(colony, "-saves", url, "-pace", "2ms")
	second.await("saved tick ")
	if resumed, last := second.await("resumed at tick "), first.await("another server has taken the colony over, after tick "); number(resumed) < number(last) {
		t.Errorf("the first saved tick %s, and the second resumed at %s", last, resumed)
	}
	second.signal(syscall.SIGTERM)
	tick := number(second.await("closed at tick "))
	if got, want := colonyIn(t, openStore(t, url), game.SlotName), uninterrupted(tick); !sameWorld(t, got, want) {
		t.Errorf("the colony is %q, want %q", got.Summary(), want.Summary())
	}

	save, copied := url+"#"+game.SlotName, filepath.Join(t.TempDir(), "colony.json")
	for _, c := range []struct {
		code int
		args []string
	}{
		{0, []string{"info", save}}, {0, []string{"verify", save}}, {0, []string{"log", save}},
		{0, []string{"convert", save, copied}}, {0, []string{"convert", copied, url + "#copies/1.cairn"}}, {0, []string{"diff", save, url + "#copies/1.cairn"}},
		{2, []string{"info", url + "#absent"}}, {2, []string{"info", save, save}}, {2, []string{"serve", strings.Replace(url, "@", "x@", 1)}},
	} {
		p := run(cairn, c.args...)
		if <-p.ended; p.cmd.ProcessState.ExitCode() != c.code || strings.Contains(p.output(), db.password) {
			t.Errorf("cairn %s: exit code %d, want %d and no password:\n%s", c.args, p.cmd.ProcessState.ExitCode(), c.code, p.output())
		}
	}

	address := run(cairn, "serve", "--addr", "127.0.0.1:0", url).await("Serving saves at ")
	token := browser.Command(t, []string{"CAIRN_SECRET=" + secret}, cairn, "token", "colony", "ada")
	must(cloud.Sync(t.Context(), openStore(t, url), remote.New(address, remote.Token(token)), game.SlotName))
	if got := colonyIn(t, openStore(t, url), "colony/ada/"+game.SlotName); got.Tick() != tick {
		t.Errorf("the player's save is at tick %d, want %d", got.Tick(), tick)
	}
}

// number returns the first number in text.
func number(text string) (n uint64) {
	must(fmt.Sscanf(text[max(0, strings.IndexAny(text, "0123456789")):], "%d", &n))
	return n
}

func uninterrupted(tick uint64) *game.Game {
	g := game.New()
	for g.Found(7); g.Tick() < tick; {
		g.Update(game.TickTime)
	}
	return g
}

func sameWorld(t *testing.T, a, b *game.Game) bool { return digest(t, a.World) == digest(t, b.World) }

// A device is the colony's page, in a browser profile of its own.
type device struct {
	*browser.Page
	browser *browser.Browser
	url     string
}

func (d *device) open(server string) {
	d.Page = d.browser.NewPage()
	d.Expect(server) // the browser reports each absent blob on its console
	d.Do(chromedp.Navigate(d.url))
	d.WaitText("#status", "Saved at tick")
}

func (d *device) tick() uint64 { return number(d.Text("#tick")) }

// play lets the colony run, and then opens the dialog, which pauses it.
func (d *device) play() uint64 {
	d.Exec(`document.querySelector("#cloud-dialog").close()`)
	d.Wait(fmt.Sprintf(`Number(document.querySelector("#tick").innerText) > %d`, d.tick()+10))
	d.Click("#cloud")
	d.Exec("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
	return d.tick()
}

func (d *device) connect(server, token string) {
	d.Exec(fmt.Sprintf(`document.querySelector("#cloud-address").value = %q; document.querySelector("#cloud-token").value = %q`, server, token))
	d.Click("#cloud-sync")
}

func (d *device) shows(format string, args ...any) {
	d.WaitText("#cloud-result", fmt.Sprintf(format, args...))
}

func TestTwoBrowsersContinueOneColonyThroughTheWorker(t *testing.T) {
	dir := t.TempDir()
	browser.Program(t, dir, []string{"build", "./examples/colony"})
	check(os.Remove(filepath.Join(dir, "index.html")))
	check(os.CopyFS(dir, os.DirFS(filepath.Join(browser.Root(t), "examples", "colony", "page"))))
	goroot := browser.Command(t, nil, "go", "env", "GOROOT")
	check(os.WriteFile(filepath.Join(dir, "wasm_exec.js"), must(os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js"))), 0o666))
	page := browser.Serve(t, dir)
	w := startWorker(t, map[string]string{"CAIRN_SECRET": secret, "CAIRN_ORIGINS": page})
	laptop, phone := &device{browser: browser.Start(t), url: page}, &device{browser: browser.Start(t), url: page}
	first := uninterrupted(5000)
	check(persist.Save(t.Context(), first.World, w.as("ada"), game.SlotName, first.Options()...))
	inCloud := func(tick uint64) {
		t.Helper()
		if got := colonyIn(t, w.as("ada"), game.SlotName); !sameWorld(t, got, uninterrupted(tick)) {
			t.Fatalf("the cloud holds tick %d, want the uninterrupted colony at tick %d", got.Tick(), tick)
		}
	}

	// Each device has founded a colony of its own before it connects, and gives that up.
	for _, d := range []*device{laptop, phone} {
		d.open(w.url)
		own := d.play()
		for own < 2*game.TicksPerSecond { // by then it has a thumbnail
			own = d.play()
		}
		d.connect(w.url, "wrong")
		d.shows("The server refuses the token.")
		d.connect(w.url, tokenOf("ada"))
		d.WaitText("#summary-local", fmt.Sprintf("tick %d,", own))
		d.WaitText("#summary-remote", first.Summary()+"\ntick 5000,")
		d.Screenshot("colony-choice")
		d.Exec(`for (const _ of [1, 2]) document.querySelector("#choose-remote").click()`)
		d.shows("Continued from the cloud at tick 5000.")
		d.Screenshot("colony-chosen")
		d.Exec(`document.querySelector("#earlier").click()`)
		d.WaitText("#earlier-list li", fmt.Sprintf("tick %d,", own))
		d.WaitText("#earlier-list li", "kept on this device")
		d.Wait(`document.querySelector("#earlier-list li img").naturalWidth === 120`)
		d.Screenshot("colony-thumbnail")
		d.Exec(`document.querySelector("#earlier-dialog").close()`)
	}

	// The laptop plays, and the phone's open page follows.
	tick := laptop.play()
	laptop.Click("#cloud-sync")
	laptop.shows("In the cloud at tick %d.", tick)
	laptop.Close() // a kill could lose the token: Chromium takes seconds to write localStorage
	inCloud(tick)
	phone.Click("#cloud-sync")
	phone.WaitText("#tick", fmt.Sprint(tick))

	// The phone plays on without a network, and pushes once it is back.
	phone.Exec(`window.online = fetch; fetch = () => Promise.reject(new TypeError("offline"))`)
	tick = phone.play()
	phone.Click("#cloud-sync")
	phone.shows("The cloud is out of reach")
	phone.WaitText("#status", fmt.Sprint("Saved at tick ", tick))
	phone.Exec("fetch = online")
	phone.Click("#cloud-sync")
	phone.shows("In the cloud at tick %d.", tick)
	inCloud(tick)

	// The laptop pulls as it starts.
	laptop.open(w.url)
	laptop.WaitText("#cloud-status", fmt.Sprintf("Continued from the cloud at tick %d.", tick))

	// Both play. The phone's colony wins, and the laptop's is kept in the cloud.
	phone.Exec(`fetch = () => Promise.reject(new TypeError("offline"))`)
	tick = phone.play()
	lost := laptop.play()
	for lost <= tick { // the same rules at the same tick would give the same world
		lost = laptop.play()
	}
	laptop.Click("#cloud-sync")
	laptop.shows("In the cloud at tick %d.", lost)
	phone.Exec("fetch = online")
	phone.Click("#cloud-sync")
	phone.WaitText("#summary-remote", fmt.Sprintf("tick %d,", lost))
	inCloud(lost)
	phone.Click("#choose-local")
	phone.shows("In the cloud at tick %d.", tick)
	inCloud(tick)
	if kept := must(persist.List(t.Context(), w.as("ada"), "colony.kept-")); len(kept) != 1 || kept[0].Tick != lost {
		t.Errorf("the cloud keeps %+v, want tick %d", kept, lost)
	}
	laptop.Click("#cloud-sync")
	laptop.WaitText("#tick", fmt.Sprint(tick))

	// Play reaches the cloud unasked.
	phone.Exec(`document.querySelector("#cloud-dialog").close()`)
	phone.WaitText("#cloud-status", "s behind")
	tick = phone.play()
	phone.shows("In the cloud at tick %d.", tick)
	laptop.WaitText("#tick", fmt.Sprint(tick))

	// A new game on the phone replaces the laptop's colony only if its player agrees, and there is a way back.
	phone.Click("#cloud-close")
	phone.Click("#new")
	phone.WaitText("#confirm", "in the cloud too")
	phone.Click("#confirm-new")
	laptop.shows("until you choose")
	tick = laptop.tick() // It may have followed the phone's last moments of the old colony.
	laptop.WaitText("#summary-local", fmt.Sprintf("tick %d,", tick))
	phone.Close()
	laptop.Click("#cloud-sync")
	laptop.shows("until you choose")
	laptop.Click("#choose-remote")
	laptop.Wait(`Number(document.querySelector("#tick").innerText) < 5000`)
	laptop.Click("#cloud-close")
	laptop.Click("#earlier")
	laptop.WaitText("#earlier-list", "kept in the cloud")
	laptop.WaitText("#earlier-list li", fmt.Sprintf("tick %d,", tick))
	laptop.Screenshot("colony-kept")
	laptop.Click("#earlier-list button")
	laptop.Wait(fmt.Sprintf(`Number(document.querySelector("#tick").innerText) >= %d`, tick))
}
