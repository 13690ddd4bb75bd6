// Package simdisk is a file system in memory that can fail and lose power. It promises no more than POSIX
// does: a rename is atomic, and anything that was not synced may be lost, in any order.
package simdisk

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// An Op is a call that is about to be made: "open", "create", "write", "sync", "stat", "readdir", "mkdir",
// "syncdir", "rename", "remove", "touch" or "lock".
type Op struct{ Kind, Path string }

// Writes reports whether the call can change what survives a loss of power.
func (op Op) Writes() bool {
	return !slices.Contains([]string{"open", "stat", "readdir", "touch", "lock"}, op.Kind)
}

// A Disk implements [vfs.FS]. Set its fields while it is not in use.
type Disk struct {
	// Before, if not nil, is called before each operation, one at a time. If it returns an error, the
	// operation fails with it; with [ErrSkip], it succeeds and does nothing. It may call Crash and Kill.
	Before func(Op) error
	// Tick is the resolution of modification times.
	Tick time.Duration

	turn  sync.Mutex // held from the call of Before to the end of its operation
	mu    sync.Mutex
	root  *node
	locks map[string]bool
}

// ErrSkip leaves out a sync, as a faulty program would.
var ErrSkip = errors.New("skipped")

// A node is a file or a folder. Its slices of bytes never change, so copies share them.
type node struct {
	data, synced []byte
	modified     time.Time
	// A sync has failed. As on Linux, the next one succeeds without writing anything.
	dropped bool

	entries, durable map[string]*node // nil for a file
	pending          []change
}

// A change to a folder is atomic. It removes one name, adds one, or both.
type change struct {
	from, to string
	node     *node
	dropped  bool
}

func (c change) apply(entries map[string]*node) {
	delete(entries, c.from)
	if c.to != "" {
		entries[c.to] = c.node
	}
}

func newFolder() *node { return &node{entries: map[string]*node{}, durable: map[string]*node{}} }

// New returns an empty disk.
func New() *Disk { return &Disk{root: newFolder(), locks: map[string]bool{}} }

// Crash returns what a loss of power at this moment could leave. The disk itself goes on.
func (d *Disk) Crash(r *rand.Rand) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	after := New()
	after.Tick = d.Tick
	chances := []float64{0, 0.5, 0.5, 0.9} // that a change which was not synced survives
	after.root = d.root.crash(r, chances[r.IntN(len(chances))])
	return after
}

// crash keeps each change to a folder with the given chance.
func (n *node) crash(r *rand.Rand, luck float64) *node {
	if n.entries == nil {
		data := n.tear(r)
		return &node{data: data, synced: data, modified: n.modified}
	}
	entries := maps.Clone(n.durable)
	for _, c := range n.pending {
		if r.Float64() < luck {
			c.apply(entries)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entries[name] = entries[name].crash(r, luck)
	}
	return &node{entries: entries, durable: maps.Clone(entries)}
}

// tear returns what a loss of power could leave of a file: what was synced, and the rest lost, cut, partly zeroed or whole.
func (n *node) tear(r *rand.Rand) []byte {
	safe, size := len(n.synced), len(n.data)
	if safe == size {
		return n.data
	}
	at := safe + r.IntN(size-safe)
	switch r.IntN(4) {
	case 0:
		return n.synced
	case 1:
		return n.data[:at:at]
	case 2:
		torn := bytes.Clone(n.data)
		clear(torn[at : at+1+r.IntN(size-at)])
		return torn
	}
	return n.data
}

// Kill returns the disk as the next process would find it if this one ended now: no lock is held, and
// what was not synced is visible, but can still be lost.
func (d *Disk) Kill() *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	after := New()
	after.Tick = d.Tick
	after.root = d.root.clone(map[*node]*node{nil: nil})
	return after
}

func (n *node) clone(copies map[*node]*node) *node {
	if c, ok := copies[n]; ok {
		return c
	}
	c := *n
	copies[n] = &c
	c.entries = maps.Clone(n.entries)
	c.durable = maps.Clone(n.durable)
	c.pending = slices.Clone(n.pending)
	for _, entries := range []map[string]*node{c.entries, c.durable} {
		for name, child := range entries {
			entries[name] = child.clone(copies)
		}
	}
	for i := range c.pending {
		c.pending[i].node = c.pending[i].node.clone(copies)
	}
	return &c
}

// syncNames makes the changes to a folder durable. Names that a failed sync dropped stay at risk until they
// are made again.
func (n *node) syncNames() {
	var risky []change
	for _, c := range n.pending {
		if c.dropped {
			risky = append(risky, c)
			continue
		}
		c.apply(n.durable)
		risky = slices.DeleteFunc(risky, func(old change) bool { return old.to == c.to || old.to == c.from })
	}
	n.pending = risky
}

// dropNames is a sync of a folder that fails. Removals cannot be made again, so they are spared.
func (n *node) dropNames() {
	for i, c := range n.pending {
		n.pending[i].dropped = c.to != ""
	}
}
