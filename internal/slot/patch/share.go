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
	differ
	now   *archive.Archive
	from  int // the position of its first table
	patch []byte
	run   func()
	done  sync.WaitGroup
}

// appendEdits appends the edits of all tables, on two cores for a large world. The patch is the same
// either way.
func (s *Shadow) appendEdits(dst []byte, now *archive.Archive, o Options) []byte {
	total := now.Size()
	if total < shareAbove || o.Pause != nil || runtime.GOMAXPROCS(0) < 2 {
		return s.editTables(dst, &s.first, now, 0, len(now.Tables))
	}
	h := &s.second
	if h.run == nil {
		h.run = func() {
			defer h.done.Done()
			h.patch = s.editTables(h.patch[:0], &h.differ, h.now, h.from, len(h.now.Tables))
		}
	}
	h.begin(o)
	h.now = now
	h.from = middle(now.Tables, total)
	h.done.Add(1)
	go h.run()
	dst = s.editTables(dst, &s.first, now, 0, h.from)
	h.done.Wait()

	dst = append(dst, h.patch...)
	s.first.sum += h.sum
	s.first.cost += h.cost
	h.end()
	h.now = nil
	if cap(h.patch) > total/16 {
		h.patch = nil // a rare large patch must not hold its memory for good
	}
	return dst
}

// middle returns the position that divides tables of a total size most evenly.
func middle(tables []*archive.Table, total int) int {
	before := 0
	for i, t := range tables {
		if before+t.Size()/2 >= total/2 {
			return i
		}
		before += t.Size()
	}
	return len(tables)
}

func (s *Shadow) editTables(dst []byte, d *differ, now *archive.Archive, from, to int) []byte {
	d.moves = s.mover.moves
	for len(d.moves) > 0 && d.moves[0].to.table < from {
		d.moves = d.moves[1:]
	}
	for i := from; i < to; i++ {
		dst = d.editTable(dst, i, s.next[i], now.Tables[i])
	}
	return dst
}
