//go:build cloud && unix

package cloud

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
)

func TestTheViewerFollowsASlotInPostgresAndKeepsItsMoment(t *testing.T) {
	program := filepath.Join(t.TempDir(), "cairn")
	browser.Command(t, nil, "go", "build", "-o", program, "./cmd/cairn")
	d := startDatabase(t)
	url := d.fresh(t)
	game := viewerworld.Open(t, openStore(t, url))
	game.Play(3)
	view := start(t, exec.Command(program, "view", "--no-open", url+"#"+viewerworld.Slot), syscall.SIGINT)
	address := "http://" + view.await("http://")

	const gold = `[data-path="Treasury.Gold"] .value`
	b := browser.Start(t)
	pinned := b.Open(address + "#view=resources&at=2")
	pinned.WaitText(gold, "70")
	following := b.Open(address + "#view=resources")
	following.WaitText(gold, "55")
	game.Play(4)
	following.WaitText(".position", "Tick 7")
	following.WaitText(gold, "-5")

	pinned.Exec(`location.hash = "view=entities&q=Account&at=2"`)
	pinned.WaitText("main .status", "1 entity matches")
	pinned.WaitText(`[data-id="3"]`, "12")
	pinned.WaitText(".position", "Tick 2")
	if shown := following.Text("body") + view.output(); strings.Contains(shown, d.password) {
		t.Errorf("the password is shown:\n%s", shown)
	}
}
