//go:build unix

package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// hostColony starts the colony as a server, and returns where its page is.
func hostColony(t *testing.T, saves, address string) (page *url.URL, kill func()) {
	t.Helper()
	s := startServer(t, saves, "-listen", address)
	kill = sync.OnceFunc(func() {
		_ = s.Process.Kill()
		_ = s.Wait()
	})
	t.Cleanup(kill)
	for s.lines.Scan() {
		if text, ok := strings.CutPrefix(s.lines.Text(), "hosting at "); ok {
			go s.next("closed at tick ") // reads on, so that the server's output never blocks
			page, err := url.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			return page, kill
		}
	}
	t.Fatal("the server ended before it listened")
	return nil, nil
}

func TestTwoPlayersBuildInOneColonyThatOutlivesItsServer(t *testing.T) {
	saves := t.TempDir()
	page, kill := hostColony(t, saves, "127.0.0.1:0")
	players := []*browser.Page{browser.Start(t).Open(page.String()), browser.Start(t).Open(page.String())}
	allSee := func(buildings int) {
		for _, p := range players {
			p.WaitText("#status", "Connected")
			p.Wait(fmt.Sprint(orderedBuildings, " === ", buildings))
		}
	}
	build := func(p *browser.Page, right, down float64) {
		centre := browser.Eval[[]float64](p, mapCentre)
		p.Do(chromedp.MouseClickXY(centre[0]+right, centre[1]+down))
	}
	allSee(1)
	build(players[0], -70, 30)
	allSee(2)
	build(players[1], 60, 50)
	allSee(3)
	players[1].WaitText("footer", "Your last order is saved")
	players[0].Screenshot("colony-together")

	for _, p := range players {
		p.Expect("WebSocket") // the browser reports each failed connection on its console
	}
	kill()
	for _, p := range players {
		p.WaitText("#status", "out of reach")
	}
	hostColony(t, saves, page.Host)
	allSee(3)
	build(players[0], -40, -60)
	allSee(4)
}
