// Package storehook lets a test watch, delay and fail the calls of a store.
package storehook

import (
	"bytes"
	"context"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// A Call is one call of a store, which has not been made yet.
type Call struct {
	Ctx  context.Context
	Op   string // "get", "stat", "list", "put" or "delete"
	Name string
	Size int // of the data of a put
	// Run makes the call. Its results go to the caller if the hook returns no error.
	Run func(context.Context) error

	write func(context.Context) error
}

// Later makes a write land after a delay, as a request that timed out can. It does nothing to a read.
func (c Call) Later(delay time.Duration) {
	if c.write != nil {
		time.AfterFunc(delay, func() { _ = c.write(context.Background()) })
	}
}

// Wrap returns s with hook in place of each call. If locks is set, s must be a [store.Locker], and so is the result.
func Wrap(s store.Store, locks bool, hook func(Call) error) store.Store {
	if locks {
		return struct {
			store.Store
			store.Locker
		}{hooked{s, hook}, s.(store.Locker)}
	}
	return hooked{s, hook}
}

type hooked struct {
	inner store.Store
	hook  func(Call) error
}

// through passes a call to the hook, and returns no result with an error.
func through[T any](h hooked, c Call, run func(context.Context) (T, error)) (none T, err error) {
	var result T
	c.Run = func(ctx context.Context) (err error) {
		result, err = run(ctx)
		return err
	}
	if c.Op == "put" || c.Op == "delete" {
		c.write = func(ctx context.Context) error {
			_, err := run(ctx)
			return err
		}
	}
	if err := h.hook(c); err != nil {
		return none, err
	}
	return result, nil
}

func (h hooked) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	type blob struct {
		data    []byte
		version store.Version
	}
	b, err := through(h, Call{Ctx: ctx, Op: "get", Name: name}, func(ctx context.Context) (b blob, err error) {
		b.data, b.version, err = h.inner.Get(ctx, name)
		return b, err
	})
	return b.data, b.version, err
}

func (h hooked) Stat(ctx context.Context, name string) (store.Info, error) {
	return through(h, Call{Ctx: ctx, Op: "stat", Name: name}, func(ctx context.Context) (store.Info, error) { return h.inner.Stat(ctx, name) })
}

func (h hooked) List(ctx context.Context, prefix string) ([]store.Info, error) {
	return through(h, Call{Ctx: ctx, Op: "list", Name: prefix}, func(ctx context.Context) ([]store.Info, error) { return h.inner.List(ctx, prefix) })
}

func (h hooked) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	data = bytes.Clone(data) // it may land after this returns
	return through(h, Call{Ctx: ctx, Op: "put", Name: name, Size: len(data)}, func(ctx context.Context) (store.Version, error) {
		return h.inner.Put(ctx, name, data, cond)
	})
}

func (h hooked) Delete(ctx context.Context, name string) error {
	_, err := through(h, Call{Ctx: ctx, Op: "delete", Name: name}, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, h.inner.Delete(ctx, name)
	})
	return err
}
