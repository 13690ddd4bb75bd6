package deadline

import (
	"context"
	"runtime"
	"time"
)

// An outcome is how a call ended.
type outcome struct {
	err      error
	returned bool // if not, it panicked or ended its goroutine
	panicked any
}

// await runs f on another goroutine, and waits until it ends or has ignored the end of ctx for the time of grace. To
// the caller it is like a plain call, even if f panics. If f succeeds too late, undo is called, unless that is nil.
//
// What f has written may be read only if await returns nil, since f may still be running otherwise.
func await(ctx context.Context, grace time.Duration, f func(context.Context) error, undo func()) error {
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.panicked = recover()
			done <- o
		}()
		o.err = f(ctx)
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
	if undo != nil {
		go func() {
			if o := <-done; o.returned && o.err == nil {
				undo()
			}
		}()
	}
	return ctx.Err()
}

// deliver ends the calling goroutine's call in the way that the other one ended.
func (o outcome) deliver() error {
	if o.panicked != nil {
		panic(o.panicked)
	}
	if !o.returned {
		runtime.Goexit()
	}
	return o.err
}
