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

// read is call for a function that is safe to leave behind, as in [await].
func (t *timed) read(ctx context.Context, size int64, f func(context.Context) error, undo func()) error {
	// A call gets a moment to notice that its context has ended, since its own error says more than the context's.
	grace := min(t.timeout/4, time.Second)
	return t.call(ctx, size, func(ctx context.Context) error { return await(ctx, grace, f, undo) })
}

func (t *timed) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	var data []byte
	var version store.Version
	err := t.read(ctx, t.largest.Load(), func(ctx context.Context) (err error) {
		data, version, err = t.inner.Get(ctx, name)
		return err
	}, nil)
	if err != nil {
		return nil, "", err
	}
	return data, version, nil
}

func (t *timed) Stat(ctx context.Context, name string) (store.Info, error) {
	var info store.Info
	err := t.read(ctx, 0, func(ctx context.Context) (err error) {
		info, err = t.inner.Stat(ctx, name)
		return err
	}, nil)
	if err != nil {
		return store.Info{}, err
	}
	t.noteSize(info.Size)
	return info, nil
}

func (t *timed) List(ctx context.Context, prefix string) ([]store.Info, error) {
	var infos []store.Info
	err := t.read(ctx, 0, func(ctx context.Context) (err error) {
		infos, err = t.inner.List(ctx, prefix)
		return err
	}, nil)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		t.noteSize(info.Size)
	}
	return infos, nil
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
	var unlock func()
	err := t.read(ctx, 0, func(ctx context.Context) (err error) {
		unlock, err = t.locker.Lock(ctx, name)
		return err
	}, func() { unlock() })
	if err != nil {
		return nil, err
	}
	return unlock, nil
}
