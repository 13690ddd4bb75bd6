// Package idb is a store in a browser's IndexedDB, for pages and workers.
//
//   - Keep saves in the browser: [New].
//   - Ask whether the browser may evict them: [Store.Persistent].
//
// A database belongs to an origin, so a game finds its saves under any path of its site. Every call
// waits for the browser's event loop: make it from a goroutine, never from a js.FuncOf callback. A put
// succeeds when a transaction of strict durability has completed. Outside a browser, every call gives
// [store.ErrUnavailable].
package idb

import (
	"cmp"
	"context"
	"sort"

	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store], [store.Locker] and [store.LockChecker].
type Store struct {
	db       database
	askLater bool
}

// New returns the store in the named database, which the first call creates.
func New(name string) *Store { return &Store{db: newDatabase(name)} }

// AskLater keeps [Store.Lock], and so persist.Open, from asking the browser for persistent storage, and
// returns s. Firefox puts that question to the player, so a game may prefer to call [Store.Persistent]
// from a button.
func (s *Store) AskLater() *Store {
	s.askLater = true
	return s
}

func do(ctx context.Context, op, name string, f func() error) error {
	err := cmp.Or(ctx.Err(), store.CheckName(name))
	if err == nil {
		err = f()
	}
	if err != nil {
		return &store.Error{Op: op, Name: name, Err: err}
	}
	return nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = do(ctx, "get", name, func() (err error) {
		data, v, err = s.db.get(ctx, name)
		return err
	})
	return data, v, err
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = do(ctx, "stat", name, func() (err error) {
		info, err = s.db.stat(ctx, name)
		return err
	})
	return info, err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	infos, err := s.db.list(ctx, prefix)
	if err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: err}
	}
	// IndexedDB sorts by UTF-16. Package sort adds less to a game's wasm than slices.SortFunc would.
	sort.Slice(infos, func(i, j int) bool { return infos[i].Name < infos[j].Name })
	return infos, nil
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	err = do(ctx, "put", name, func() (err error) {
		v, err = s.db.put(ctx, name, data, cond)
		return err
	})
	return v, err
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return do(ctx, "delete", name, func() error { return s.db.delete(ctx, name) })
}

// Lock implements [store.Locker] with a Web Lock. It waits a second or so, since a page that was just
// reloaded may still hold its own. A page served over plain HTTP has no Web Locks; there, of two tabs,
// the one that writes second is fenced. A page that returns from the back/forward cache takes its lock
// again, and is fenced if another tab has it or has written meanwhile.
//
// Lock also asks the browser to make the site's storage persistent, unless [Store.AskLater] was called.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if !s.askLater {
		go func() { _, _ = s.Persistent(context.WithoutCancel(ctx)) }()
	}
	err = do(ctx, "lock", name, func() (err error) {
		unlock, err = s.db.lock(ctx, name)
		return err
	})
	return unlock, err
}

// CheckLock implements [store.LockChecker]. It waits while the lock is being taken again.
func (s *Store) CheckLock(ctx context.Context, name string) error {
	return do(ctx, "lock", name, func() error { return s.db.mayWrite(ctx, name) })
}

// Persistent asks the browser never to evict the site's storage, and returns its answer. Some browsers
// ask the player first. When the answer is no, offer an export.
func (s *Store) Persistent(ctx context.Context) (bool, error) { return s.db.persistent(ctx, true) }

// Persisted reports whether the browser has promised never to evict the site's storage. It asks nobody.
func (s *Store) Persisted(ctx context.Context) (bool, error) { return s.db.persistent(ctx, false) }
