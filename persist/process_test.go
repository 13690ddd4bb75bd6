//go:build unix

package persist_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

// playAsChild is the other process. It prints a tick that must survive whatever happens next.
func playAsChild(mode, dir string) {
	ctx, c, side := context.Background(), newChurn(), newChurn()
	opts := []persist.Option{persist.CloseOnSignal(), persist.Tune(slot.Tuning{ChunkWait: time.Hour})}
	slot, err := persist.Open(ctx, c.World, file.New(dir), "w", opts...)
	if err == nil {
		_, err = persist.Open(ctx, side.World, file.New(dir), "side", opts...)
	}
	if err != nil {
		log.Fatal(err)
	}
	c.AddSystem("pause", func(w *ecs.World) {
		if mode == "tick" && w.Tick() == 30 {
			arrived := make(chan os.Signal, 1)
			signal.Notify(arrived, os.Interrupt, syscall.SIGTERM)
			fmt.Println(31)
			<-arrived // in the middle of a tick
			signal.Stop(arrived)
		}
	})
	for range 1000 {
		c.run(1)
		side.run(1)
		switch {
		case mode == "tick":
			time.Sleep(2 * time.Millisecond)
		case c.Tick()%10 == 0:
			if err := slot.Flush(ctx); err != nil {
				log.Fatal(err)
			}
			if c.Tick() >= 20 {
				fmt.Println(c.Tick())
			}
			if c.Tick() == 20 && mode == "idle" {
				time.Sleep(time.Hour)
			}
		}
	}
	time.Sleep(time.Hour)
}

func TestEndOfAProcessLeavesAWholeTick(t *testing.T) {
	if mode := os.Getenv("CAIRN_TEST_CHILD"); mode != "" {
		playAsChild(mode, os.Getenv("CAIRN_TEST_DIR"))
	}
	for _, c := range []struct {
		mode   string
		signal syscall.Signal
	}{{"tick", syscall.SIGINT}, {"tick", syscall.SIGTERM}, {"idle", syscall.SIGTERM}, {"flush", syscall.SIGKILL}} {
		t.Run(fmt.Sprint(c.mode, ", ", c.signal), func(t *testing.T) {
			// A signal that this process ignores would be ignored by its child too.
			caught := make(chan os.Signal, 1)
			signal.Notify(caught, os.Interrupt)
			dir := t.TempDir()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestEndOfAProcessLeavesAWholeTick$")
			child.Env, child.Stderr = append(os.Environ(), "CAIRN_TEST_CHILD="+c.mode, "CAIRN_TEST_DIR="+dir), os.Stderr
			out, err := child.StdoutPipe()
			noError(t, err)
			noError(t, child.Start())
			signal.Stop(caught)
			var promised uint64
			lines := bufio.NewReader(out)
			_, err = fmt.Fscanln(lines, &promised)
			noError(t, err)
			s := file.New(dir)
			_, err = persist.Open(t.Context(), newChurn().World, s, "w")
			wantSlotError(t, err, persist.ErrLocked)
			noError(t, child.Process.Signal(c.signal))
			for err = nil; err == nil; {
				_, err = fmt.Fscanln(lines, &promised)
			}
			if _ = child.Wait(); child.ProcessState.Sys().(syscall.WaitStatus).Signal() != c.signal {
				t.Fatalf("the child ended with %v", child.ProcessState)
			}
			slot := &slot.Slot{Store: s, Name: "w"}
			if st, err := slot.Read(t.Context()); err != nil || (len(st.Chunks) > 0) != (c.signal == syscall.SIGKILL) {
				t.Fatalf("the log has %d chunks: %v", len(st.Chunks), err)
			}
			game, reopened := openChurn(t, s)
			defer persist.Abandon(reopened)
			if game.Tick() < promised {
				t.Fatalf("tick %d was promised, and the save has %d", promised, game.Tick())
			}
			wantChurnAt(t, s, int(game.Tick()))
			noError(t, reopened.Close(t.Context()))
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if strings.HasPrefix(entry.Name(), ".w") {
					t.Errorf("%s remains", entry.Name())
				}
			}
			if list, _ := persist.List(t.Context(), s, "side"); c.mode == "tick" && (len(list) != 1 || list[0].Tick < promised) {
				t.Errorf("the process ended before its other slot was closed: %+v", list)
			}
		})
	}
}
