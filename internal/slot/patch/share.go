package patch

import (
	"runtime"
	"sync"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// shareAbove is the size of world from which a second core pays: one that no longer stays in cache.
const shareAbove = 16 << 20

// A half is the tables that a second goroutine compares. It is kept so that starting one allocates nothing.
type half struct {
	old, now []*archive.Table
	patch    []byte
	run      func()
	done     sync.WaitGroup
}

// shareTables is appendTables, on two cores for a large world. The patch is the same either way.
func (s *Shadow) shareTables(dst []byte, old, now []*archive.Table) []byte {
	total := 0
	for _, t := range now {
		total += t.Size()
	}
	if total < shareAbove || runtime.GOMAXPROCS(0) < 2 {
		return s.appendTables(dst, old, now)
	}
	cut := 0
	for before := 0; before+now[cut].Size()/2 < total/2; cut++ {
		before += now[cut].Size()
	}
	h := &s.second
	if h.run == nil {
		h.run = func() {
			defer h.done.Done()
			h.patch = s.appendTables(h.patch[:0], h.old, h.now)
		}
	}
	h.old, h.now = old[cut:], now[cut:]
	h.done.Add(1)
	go h.run()
	dst = s.appendTables(dst, old[:cut], now[:cut])
	h.done.Wait()
	if dst = append(dst, h.patch...); cap(h.patch) > total/16 {
		h.patch = nil // a rare large patch must not hold its memory for good
	}
	return dst
}
