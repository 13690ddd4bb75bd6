package inspect

import "context"

type progressKey struct{}

// WithProgress returns a context under which long work calls report every millisecond or so. total is
// zero when it is unknown. In a browser, report is the place to yield to the event loop.
func WithProgress(ctx context.Context, report func(stage string, done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// batch is how many rows are worked on between two reports.
const batch = 1 << 15

// A job reports progress, and unwinds the stack when its context ends. Codecs have no other way to be
// stopped, and the loops of this package are simpler for it.
type job struct {
	ctx         context.Context
	report      func(stage string, done, total int)
	stage       string
	done, total int
}

type cancelled struct{}

// work runs f as a job, and returns the context's error if that ended it.
func work(ctx context.Context, stage string, total int, f func(*job) error) (err error) {
	j := &job{ctx: ctx, stage: stage, total: total}
	j.report, _ = ctx.Value(progressKey{}).(func(string, int, int))
	defer func() {
		if r := recover(); r != nil && r != any(cancelled{}) {
			panic(r)
		} else if (r != nil || err != nil) && ctx.Err() != nil {
			err = ctx.Err()
		}
	}()
	j.pause()
	return f(j)
}

// Interruptible runs f, which may be a codec's work, with a function for its archive.Env.Pause that
// reports progress and stops f when ctx ends.
func Interruptible(ctx context.Context, stage string, f func(pause func()) error) error {
	return work(ctx, stage, 0, func(j *job) error { return f(j.pause) })
}

func (j *job) pause() {
	if j.report != nil {
		j.report(j.stage, min(j.done, j.total), j.total)
	}
	if j.ctx.Err() != nil {
		panic(cancelled{})
	}
}

// rows counts work.
func (j *job) rows(n int) {
	j.done += n
	if j.done%batch < n {
		j.pause()
	}
}
