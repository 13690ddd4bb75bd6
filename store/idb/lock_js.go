package idb

import (
	"context"
	"sync"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/store"
)

// A browser takes about 200 ms to release the locks of a page that has gone.
const lockTries, lockPause = 25, 50 * time.Millisecond

// navigator returns a property of the navigator object, which may be undefined.
func navigator(property string) (v js.Value) {
	_ = jsawait.Try(func() { v = js.Global().Get("navigator").Get(property) })
	return v
}

func (d *database) lock(ctx context.Context, name string) (func(), error) {
	go func() { _, _ = d.persistent(context.WithoutCancel(ctx)) }()
	locks := navigator("locks")
	if !locks.Truthy() {
		return func() {}, nil
	}
	for range lockTries {
		// A database's name can hold anything, but a blob's holds no colon.
		if unlock, err := tryLock(ctx, locks, "cairn:"+d.name+":"+name); unlock != nil || err != nil {
			return unlock, err
		}
		select {
		case <-time.After(lockPause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, store.ErrLocked
}

// tryLock returns nil if the lock is taken.
func tryLock(ctx context.Context, locks js.Value, name string) (func(), error) {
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
		request := locks.Call("request", name, map[string]any{"ifAvailable": true}, callback)
		return js.Global().Get("Promise").Call("race", []any{answered, request})
	})
	if err == nil && lock.Truthy() {
		return sync.OnceFunc(func() { release.Invoke() }), nil
	}
	if release.Invoke(); err == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, classify(err)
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

func (d *database) persistent(ctx context.Context) (bool, error) {
	manager := navigator("storage")
	if !manager.Truthy() {
		return false, nil
	}
	method := "persist"
	if !manager.Get(method).Truthy() {
		method = "persisted" // a worker cannot ask
	}
	answer, err := jsawait.Promise(ctx, func() js.Value { return manager.Call(method) })
	if err != nil {
		return false, classify(err)
	}
	return answer.Truthy(), nil
}
