package idb

import (
	"context"
	"slices"
	"strings"
	"sync"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/store"
)

// A browser takes about 200 ms to release the locks of a page that has gone.
const lockTries, lockPause = 25, 50 * time.Millisecond

var errLockLost = fault.New(fault.ErrFenced,
	"fenced: another tab took the slot while this page was away; nothing more is saved until the slot is opened again")

// A webLock is a Web Lock on a slot. WebKit takes it from a page in its back/forward cache, so a page
// that comes back takes it again, and makes sure that nobody has written meanwhile.
type webLock struct {
	db       *database
	name     string
	found    []store.Info  // the slot's blobs when it was first locked
	release  func()        // lets go of the browser's lock
	regained chan struct{} // not nil while the lock is being taken again; closed at the end
	lost     bool
	ended    bool
}

func (d *database) lock(ctx context.Context, name string) (func(), error) {
	if !navigator("locks").Truthy() {
		return func() {}, nil
	}
	l := &webLock{db: d, name: name}
	if err := l.take(ctx); err != nil {
		return nil, err
	}
	var err error
	if l.found, err = d.list(ctx, name); err != nil {
		l.release()
		return nil, err
	}
	d.locks = append(d.locks, l)
	onShow := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].Get("persisted").Truthy() {
			l.regain()
		}
		return nil
	})
	js.Global().Call("addEventListener", "pageshow", onShow)
	return sync.OnceFunc(func() {
		js.Global().Call("removeEventListener", "pageshow", onShow)
		onShow.Release()
		d.locks = slices.DeleteFunc(d.locks, func(other *webLock) bool { return other == l })
		l.ended = true
		l.release()
	}), nil
}

// covers reports whether a blob belongs to the locked slot.
func (l *webLock) covers(blob string) bool {
	return blob == l.name || strings.HasPrefix(blob, l.name+".")
}

// mayWrite waits for a lock on the blob's slot that is being taken again, and fails if it is lost.
func (d *database) mayWrite(ctx context.Context, blob string) error {
	var nearest *webLock // of the slots "a" and "a.b", the second has the blob "a.b.sync"
	for _, l := range d.locks {
		if l.covers(blob) && (nearest == nil || len(l.name) >= len(nearest.name)) {
			nearest = l
		}
	}
	if nearest == nil {
		return nil
	}
	if nearest.regained != nil {
		select {
		case <-nearest.regained:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if nearest.lost {
		return errLockLost
	}
	return nil
}

// regain starts to take the lock again. It does not wait, so an event's listener may call it.
func (l *webLock) regain() {
	if l.regained != nil || l.lost || l.ended {
		return
	}
	l.regained = make(chan struct{})
	l.release()
	go func() {
		ctx := context.Background()
		l.lost = l.take(ctx) != nil || !l.untouched(ctx)
		if l.lost || l.ended {
			l.release()
		}
		close(l.regained)
		l.regained = nil
	}()
}

// untouched reports whether each blob of the slot was there at first, or was written by this page.
func (l *webLock) untouched(ctx context.Context) bool {
	now, err := l.db.list(ctx, l.name)
	if err != nil {
		return false
	}
	for _, blob := range now {
		old := slices.ContainsFunc(l.found, func(found store.Info) bool { return found.Version == blob.Version })
		ours := strings.HasPrefix(string(blob.Version), thisPage)
		if l.covers(blob.Name) && !old && !ours {
			return false
		}
	}
	return true
}

// take waits a little for the browser's lock.
func (l *webLock) take(ctx context.Context) error {
	for range lockTries {
		if taken, err := l.try(ctx); taken || err != nil {
			return err
		}
		select {
		case <-time.After(lockPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return store.ErrLocked
}

func (l *webLock) try(ctx context.Context) (taken bool, err error) {
	// The lock is held until the promise that the callback returns is resolved.
	held, release := newPromise()
	answered, answer := newPromise()
	var callback js.Func
	callback = js.FuncOf(func(_ js.Value, args []js.Value) any {
		callback.Release()
		answer.Invoke(args[0])
		return held
	})
	limited, cancel := context.WithTimeout(ctx, openDeadline)
	defer cancel()
	lock, err := jsawait.Promise(limited, func() js.Value {
		// A database's name can hold anything, but a blob's holds no colon.
		request := navigator("locks").Call("request", "cairn:"+l.db.name+":"+l.name, map[string]any{"ifAvailable": true}, callback)
		return js.Global().Get("Promise").Call("race", []any{answered, request})
	})
	if err == nil && lock.Truthy() {
		l.release = func() { release.Invoke() }
		return true, nil
	}
	release.Invoke() // The browser may yet grant the lock.
	if err == nil || ctx.Err() != nil {
		return false, ctx.Err()
	}
	return false, classify(err)
}

func newPromise() (promise, resolve js.Value) {
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		resolve = args[0]
		return nil
	})
	defer executor.Release()
	promise = js.Global().Get("Promise").New(executor)
	return promise, resolve
}
