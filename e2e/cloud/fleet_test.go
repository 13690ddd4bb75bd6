//go:build cloud && unix

package cloud

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

var (
	worlds      = flag.Int("worlds", 200, "worlds in the fleet")
	entities    = flag.Int("entities", 10_000, "entities in each world")
	hertz       = flag.Int("hertz", 20, "ticks a second")
	seconds     = flag.Int("seconds", 30, "how long to measure")
	connections = flag.Int("connections", 16, "connections of each process")
	urgent      = flag.Bool("urgent", false, "in a process of the fleet: call Commit after each tick")
	reportPath  = flag.String("report", "", "in a process of the fleet: where to write its figures")
)

const processes = 2

// A report is what one process measured.
type report struct {
	Ticks, Commits, Puts, Bytes int64
	Elapsed, CPU                time.Duration
	Lags                        []time.Duration // from the end of each tick until it was seen to be durable
	Heap, PeakResident          int64
}

// BenchmarkFleet runs worlds in which 1% of the entities move each tick, in two processes on one PostgreSQL
// with its default settings. Batched leaves the slot to gather commits; Urgent calls Commit after each tick.
func BenchmarkFleet(b *testing.B) {
	for _, mode := range []string{"Batched", "Urgent"} {
		b.Run(mode, func(b *testing.B) {
			for unit, value := range measureFleet(b, *worlds, *entities, *seconds, mode == "Urgent") {
				b.ReportMetric(value, unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func TestASmallFleetMakesEveryTickDurable(t *testing.T) {
	figures := measureFleet(t, 6, 500, 1, false)
	for unit, value := range figures {
		if !(value > 0) {
			t.Errorf("%v %s", value, unit)
		}
	}
	if figures["commits/s"] != figures["ticks/s"] {
		t.Errorf("%v", figures)
	}
}

func measureFleet(t testing.TB, worlds, entities, seconds int, urgent bool) map[string]float64 {
	url := startDatabase(t).fresh(t) + fmt.Sprint("&pool_max_conns=", *connections)
	dir := t.TempDir()
	var fleet []*process
	for i := range processes {
		fleet = append(fleet, startRole(t, "fleet", url, fmt.Sprint("-worlds=", (worlds+i)/processes), fmt.Sprint("-entities=", entities),
			fmt.Sprint("-hertz=", *hertz), fmt.Sprint("-seconds=", seconds), fmt.Sprint("-urgent=", urgent), "-report="+filepath.Join(dir, fmt.Sprint(i))))
	}
	for _, p := range fleet {
		p.await("ready")
	}
	for _, p := range fleet {
		fmt.Fprintln(p.stdin, "go")
	}
	figures := map[string]float64{}
	var lags []time.Duration
	for i, p := range fleet {
		<-p.ended
		p.await("done")
		var r report
		check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, fmt.Sprint(i)))), &r))
		for unit, total := range map[string]float64{
			"ticks/s": float64(r.Ticks), "commits/s": float64(r.Commits), "puts/s": float64(r.Puts), "MB-put/s": float64(r.Bytes) / 1e6, "server-cores": r.CPU.Seconds(),
		} {
			figures[unit] += total / r.Elapsed.Seconds()
		}
		figures["MB-written"] += float64(r.Bytes) / 1e6
		figures["heap-MB/world"] += float64(r.Heap) / 1e6 / float64(worlds)
		figures["peak-RSS-MB/world"] += float64(r.PeakResident) / 1e6 / float64(worlds)
		lags = append(lags, r.Lags...)
	}
	figures["KB-written/commit"] = 1e3 * figures["MB-put/s"] / figures["commits/s"]
	slices.Sort(lags)
	figures["p50-lag-ms"], figures["p99-lag-ms"] = lags[len(lags)/2].Seconds()*1e3, lags[len(lags)*99/100].Seconds()*1e3
	return figures
}

type counted struct {
	store.Store
	puts, bytes atomic.Int64
}

func (c *counted) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	c.puts.Add(1)
	c.bytes.Add(int64(len(data)))
	return c.Store.Put(ctx, name, data, cond)
}

// A member is one world of the fleet.
type member struct {
	*refworld.World
	slot    *persist.Slot
	commits int64

	mu    sync.Mutex
	ended []time.Time // of each tick
	lags  []time.Duration
}

func (m *member) play(begin, end time.Time, period time.Duration) {
	time.Sleep(time.Until(begin))
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for ; time.Now().Before(end); <-ticker.C {
		m.Move(100)
		m.mu.Lock()
		m.ended = append(m.ended, time.Now()) // the capture is part of the lag
		m.mu.Unlock()
		if m.Update(period); *urgent {
			m.slot.Commit()
		}
	}
	m.slot.Commit()
}

// observe notes the ticks that have become durable, and reports whether all have.
func (m *member) observe() bool {
	status := m.slot.Status()
	check(status.Err)
	m.mu.Lock()
	defer m.mu.Unlock()
	for uint64(len(m.lags)) < status.Tick {
		m.lags = append(m.lags, time.Since(m.ended[len(m.lags)]))
	}
	return len(m.lags) == len(m.ended)
}

func runFleet(database store.Store) {
	ctx, db, fleet := context.Background(), &counted{Store: database}, make([]*member, *worlds)
	for i := range fleet {
		m := &member{World: refworld.New(*entities)}
		last := m.Tick()
		count := persist.Label(func() string { // a label is asked for at each capture
			if m.Tick() != last {
				m.commits, last = m.commits+1, m.Tick()
			}
			return ""
		})
		m.slot = must(persist.Open(ctx, m.World.World, db, fmt.Sprintf("%d/%d.cairn", os.Getpid(), i), persist.EveryTick(), count))
		check(m.slot.Flush(ctx))
		fleet[i] = m
	}
	fmt.Println("ready")
	must(bufio.NewReader(os.Stdin).ReadString('\n'))

	db.puts.Store(0)
	db.bytes.Store(0)
	begin, period, before := time.Now(), time.Second/time.Duration(*hertz), usage()
	var group sync.WaitGroup
	var playing atomic.Int64
	playing.Store(int64(len(fleet)))
	for i, m := range fleet {
		group.Go(func() {
			defer playing.Add(-1)
			m.play(begin.Add(period*time.Duration(i)/time.Duration(len(fleet))), begin.Add(time.Duration(*seconds)*time.Second), period)
		})
	}
	for settled := false; !settled; time.Sleep(time.Millisecond) {
		settled = playing.Load() == 0
		for _, m := range fleet {
			settled = m.observe() && settled
		}
	}
	group.Wait()

	after := usage()
	r := report{Elapsed: time.Since(begin), Puts: db.puts.Load(), Bytes: db.bytes.Load(), PeakResident: after.Maxrss}
	r.CPU = time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
	if runtime.GOOS != "darwin" {
		r.PeakResident *= 1024
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	r.Heap = int64(stats.HeapAlloc)
	for _, m := range fleet {
		r.Ticks, r.Commits, r.Lags = r.Ticks+int64(m.Tick()), r.Commits+m.commits, append(r.Lags, m.lags...)
	}
	check(os.WriteFile(*reportPath, must(json.Marshal(r)), 0o666))
	fmt.Println("done")
}

func usage() (u syscall.Rusage) {
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &u))
	return u
}
