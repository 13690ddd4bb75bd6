//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/store/file"
)

var buildServer sync.Once

// A server is the native colony, as a child process.
type server struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func startServer(t *testing.T, saves string, args ...string) server {
	t.Helper()
	program := filepath.Join(built, "colony")
	buildServer.Do(func() { browser.Command(t, nil, "go", "build", "-o", program, "./examples/colony") })
	cmd := exec.CommandContext(t.Context(), program, append([]string{"-saves", saves, "-seed", fmt.Sprint(seed)}, args...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return server{cmd, bufio.NewScanner(out)}
}

// next returns the tick in the next line that starts with prefix, or false when the output ends.
func (s server) next(prefix string) (tick uint64, ok bool) {
	for s.lines.Scan() {
		if rest, found := strings.CutPrefix(s.lines.Text(), prefix); found {
			_, err := fmt.Sscanf(rest, "%d", &tick)
			return tick, err == nil
		}
	}
	return 0, false
}

func TestKilledServerResumesAsIfUninterrupted(t *testing.T) {
	saves, r := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	model := game.New()
	model.Found(seed)
	var acknowledged uint64
	for round := range 30 {
		s := startServer(t, saves, "-pace", "100us")
		if round%3 == 0 {
			tick, _ := s.next("saved tick ")
			acknowledged = max(acknowledged, tick)
		}
		time.Sleep(time.Duration(r.IntN(400_000)) * time.Microsecond)
		if err := s.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		for tick, ok := s.next("saved tick "); ok; tick, ok = s.next("saved tick ") {
			acknowledged = tick
		}
		if _ = s.Wait(); s.ProcessState.Exited() {
			t.Fatalf("round %d: the server ended by itself: %v", round, s.ProcessState)
		}
		resumed := loadColony(t, file.New(saves), game.SlotName)
		if resumed.Tick() < max(acknowledged, model.Tick()) {
			t.Fatalf("round %d: resumed at tick %d, after %d was acknowledged and %d resumed", round, resumed.Tick(), acknowledged, model.Tick())
		}
		wantSameColony(t, resumed, model)
	}
	if acknowledged == 0 {
		t.Fatal("nothing was ever acknowledged")
	}
}

func TestInterruptedServerClosesAtItsLastTick(t *testing.T) {
	saves := t.TempDir()
	s := startServer(t, saves, "-pace", "1ms")
	s.next("saved tick ")
	if err := s.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	closed, ok := s.next("closed at tick ")
	if err := s.Wait(); err != nil || !ok {
		t.Fatalf("the server did not close cleanly: %v", err)
	}
	data, err := os.ReadFile(filepath.Join(saves, game.SlotName))
	if err != nil {
		t.Fatal(err)
	}
	if alone := importColony(t, data); alone.Tick() != closed {
		t.Fatalf("the checkpoint alone is at tick %d, and the server closed at %d", alone.Tick(), closed)
	}
}
