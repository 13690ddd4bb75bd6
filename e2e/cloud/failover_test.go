//go:build cloud && unix

package cloud

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/postgres"
)

// TestMain lets the test binary stand in for a game's server, so that it can be killed.
func TestMain(m *testing.M) {
	flag.Parse()
	switch os.Getenv("CAIRN_TEST_ROLE") {
	case "realm":
		runRealm(must(postgres.Open(os.Getenv("CAIRN_TEST_DATABASE"))))
	case "fleet":
		runFleet(must(postgres.Open(os.Getenv("CAIRN_TEST_DATABASE"))))
	default:
		m.Run()
	}
}

func startRole(t testing.TB, role, url string, args ...string) *process {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), "CAIRN_TEST_ROLE="+role, "CAIRN_TEST_DATABASE="+url)
	return start(t, cmd, syscall.SIGKILL)
}

// The realm's checkpoint takes two rows, and its log outgrows that every twenty ticks or so.
const (
	realm     = "realms/1.cairn"
	realmSize = 25_000
)

func tick(w *refworld.World) {
	w.Move(8)
	w.Update(time.Second / 60)
}

// runRealm plays until it is fenced, and prints each tick that is acknowledged.
func runRealm(db store.Store) {
	w := refworld.New(0)
	slot := must(persist.Open(context.Background(), w.World, db, realm, persist.OnError(func(err error) { fmt.Println("failing", err) })))
	if slot.Fresh() {
		w.Fill(realmSize)
	}
	fmt.Println("resumed", w.Tick())
	for {
		tick(w)
		slot.Commit()
		time.Sleep(5 * time.Millisecond)
		status := slot.Status()
		fmt.Println("durable", status.Tick)
		if errors.Is(status.Err, persist.ErrFenced) {
			fmt.Println("fenced", status.Tick)
			return
		}
	}
}

type realmServer struct{ *process }

func (s realmServer) durable() uint64 {
	text, _ := s.last("durable ")
	tick, _ := strconv.ParseUint(text, 10, 64)
	return tick
}

func (s realmServer) play(ticks uint64) {
	s.t.Helper()
	goal := max(s.durable(), s.resumed()) + ticks
	s.until(fmt.Sprint("tick ", goal), func() bool { return s.durable() >= goal })
}

func (s realmServer) resumed() uint64 { return must(strconv.ParseUint(s.await("resumed "), 10, 64)) }

// checkRealm compares what is saved with a world that was never interrupted.
func checkRealm(t *testing.T, url string, acknowledged uint64) {
	t.Helper()
	saved := must((&slot.Slot{Store: openStore(t, url), Name: realm}).Recover(t.Context())).Archive
	if saved.Tick < acknowledged {
		t.Fatalf("tick %d was acknowledged, and tick %d is saved", acknowledged, saved.Tick)
	}
	model := refworld.New(realmSize)
	for model.Tick() < saved.Tick {
		tick(model)
	}
	if saved.Digest(archive.Env{}) != digest(t, model.World) {
		t.Fatalf("the saved world is not that of tick %d", saved.Tick)
	}
}

func digest(t *testing.T, w *ecs.World) uint64 {
	memory := &slot.Slot{Store: mem.New(), Name: "world"}
	check(persist.Save(t.Context(), w, memory.Store, memory.Name))
	return must(memory.Recover(t.Context())).Archive.Envelope.Digest
}

func TestAWorldMovesBetweenServersWithoutLosingATick(t *testing.T) {
	db := startDatabase(t, careless...)
	for how, interrupt := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "stalled": syscall.SIGSTOP, "still running": syscall.SIGCONT} {
		t.Run(how, func(t *testing.T) {
			url := db.fresh(t)
			first := realmServer{startRole(t, "realm", url)}
			for round := range uint64(4) {
				first.play(20 + 7*round)
				first.signal(interrupt)
				second := realmServer{startRole(t, "realm", url)}
				second.play(60) // long enough to prune the chunk numbers that the first would use next
				if first.signal(syscall.SIGCONT); interrupt != syscall.SIGKILL {
					first.await("fenced ")
				}
				<-first.ended
				if first.durable() > second.resumed() {
					t.Fatalf("tick %d was acknowledged, and the next server resumed at %d", first.durable(), second.resumed())
				}
				first = second
			}
			first.kill()
			checkRealm(t, url, first.durable())
		})
	}
}

func TestAWorldOutlivesItsDatabase(t *testing.T) {
	db := startDatabase(t, careless...)
	url := db.fresh(t)
	for range 3 {
		server := realmServer{startRole(t, "realm", url)}
		server.play(30)
		db.crash(t)
		server.await("failing ")
		db.run(t)
		server.play(30)

		// A server that lives would write again what the database had lost, and so hide it.
		db.crash(t)
		server.kill()
		db.run(t)
		checkRealm(t, url, server.durable())
	}
}
