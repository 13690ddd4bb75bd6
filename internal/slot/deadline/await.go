package deadline

import (
	"context"
	"runtime"
	"time"
)

// An outcome is how a call ended.
type outcome[T any] struct {
	result   T
	err      error
	returned bool // if not, it panicked or ended its goroutine
	panicked any
}

// await runs f on another goroutine, and waits until it ends or has ignored the end of ctx for the time of grace. To
// the caller it is like a plain call, even if f panics. A result that comes too late goes to discard, unless that is nil.
func await[T any](ctx context.Context, grace time.Duration, f func(context.Context) (T, error), discard func(T)) (T, error) {
	done := make(chan outcome[T], 1)
	go func() {
		var o outcome[T]
		defer func() {
			o.panicked = recover()
			done <- o
		}()
		o.result, o.err = f(ctx)
		o.returned = true
	}()

	select {
	case o := <-done:
		return o.deliver()
	case <-ctx.Done():
	}
	select {
	case o := <-done:
		return o.deliver()
	case <-time.After(grace):
	}
	if discard != nil {
		go func() {
			if o := <-done; o.returned && o.err == nil {
				discard(o.result)
			}
		}()
	}
	var none T
	return none, ctx.Err()
}

// deliver ends the calling goroutine's call in the way that the other one ended.
func (o outcome[T]) deliver() (T, error) {
	if o.panicked != nil {
		panic(o.panicked)
	}
	if !o.returned {
		runtime.Goexit()
	}
	return o.result, o.err
}
