// Package deadline gives each call of a store a time by which it must answer. One deadline for a whole load
// or save would never be met on a store that is merely slow.
package deadline

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// Default is the time allowed for a call that moves few bytes.
const Default = 30 * time.Second

// A call gets as long again for each of these that it moves.
const bytesPerTimeout = 4 << 20

// For returns the time allowed for a call that moves size bytes, if a small one gets timeout.
func For(timeout time.Duration, size int64) time.Duration {
	const longest = 365 * 24 * time.Hour // A store may claim any size.
	allowed := float64(timeout) * (1 + float64(size)/bytesPerTimeout)
	return time.Duration(min(allowed, float64(longest)))
}

// Wrap returns a store whose calls fail with [store.ErrUnavailable] once their time has passed. It is a
// [store.Locker] if s is, and nil if s is. A timeout of 0 means [Default].
//
// A store may ignore its context, as a hung disk does. A read or a lock is then left behind. A write is
// waited for, because it could otherwise land later, over something newer.
func Wrap(s store.Store, timeout time.Duration) store.Store {
	if s == nil {
		return nil
	}
	if timeout == 0 {
		timeout = Default
	}
	t := &timed{inner: Unwrap(s), timeout: timeout}
	if locker, ok := t.inner.(store.Locker); ok {
		return &timedLocker{t, locker}
	}
	return t
}

// Unwrap returns the store that was given to [Wrap], or s itself if it is not from there.
func Unwrap(s store.Store) store.Store {
	switch s := s.(type) {
	case *timed:
		return s.inner
	case *timedLocker:
		return s.inner
	}
	return s
}

type timed struct {
	inner   store.Store
	timeout time.Duration
	// largest is the size of the largest blob that the store has described or taken. It stands for the size of a
	// Get, which is not known in advance.
	largest atomic.Int64
}

func (t *timed) noteSize(size int64) {
	for {
		old := t.largest.Load()
		if size <= old || t.largest.CompareAndSwap(old, size) {
			return
		}
	}
}

// call runs f, which moves about size bytes, with a context that ends at the deadline.
func (t *timed) call(ctx context.Context, size int64, f func(context.Context) error) error {
	allowed := For(t.timeout, size)
	limited, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	err := f(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: no answer in %v: %w", store.ErrUnavailable, allowed.Round(time.Second), err)
	}
	return err
}

// read is call for a function that is safe to leave behind. If its result comes too late, that goes to discard,
// which may be nil.
func read[T any](ctx context.Context, t *timed, size int64, f func(context.Context) (T, error), discard func(T)) (T, error) {
	var result T
	err := t.call(ctx, size, func(ctx context.Context) (err error) {
		// A call gets a moment to notice that its context has ended, since its own error says more than the context's.
		result, err = await(ctx, min(t.timeout/4, time.Second), f, discard)
		return err
	})
	return result, err
}

func (t *timed) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	type blob struct {
		data    []byte
		version store.Version
	}
	b, err := read(ctx, t, t.largest.Load(), func(ctx context.Context) (blob, error) {
		data, version, err := t.inner.Get(ctx, name)
		return blob{data, version}, err
	}, nil)
	return b.data, b.version, err
}

func (t *timed) Stat(ctx context.Context, name string) (store.Info, error) {
	info, err := read(ctx, t, 0, func(ctx context.Context) (store.Info, error) { return t.inner.Stat(ctx, name) }, nil)
	t.noteSize(info.Size)
	return info, err
}

func (t *timed) List(ctx context.Context, prefix string) ([]store.Info, error) {
	infos, err := read(ctx, t, 0, func(ctx context.Context) ([]store.Info, error) { return t.inner.List(ctx, prefix) }, nil)
	for _, info := range infos {
		t.noteSize(info.Size)
	}
	return infos, err
}

func (t *timed) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	t.noteSize(int64(len(data)))
	err = t.call(ctx, int64(len(data)), func(ctx context.Context) error {
		v, err = t.inner.Put(ctx, name, data, cond)
		return err
	})
	return v, err
}

func (t *timed) Delete(ctx context.Context, name string) error {
	return t.call(ctx, 0, func(ctx context.Context) error { return t.inner.Delete(ctx, name) })
}

type timedLocker struct {
	*timed
	locker store.Locker
}

func (t *timedLocker) Lock(ctx context.Context, name string) (func(), error) {
	lock := func(ctx context.Context) (func(), error) { return t.locker.Lock(ctx, name) }
	return read(ctx, t.timed, 0, lock, func(unlock func()) { unlock() })
}
