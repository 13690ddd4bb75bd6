package slot

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// A timed is a store as a writer sees it, with a deadline for each call. One deadline for a whole fold
// would never be met on a store that is merely slow.
type timed struct {
	store  store.Store
	writer *Writer
}

// call runs f, which moves about size bytes. The game hears of a store that ignores its deadline too, as a
// hung disk does.
func (t timed) call(ctx context.Context, size int, f func(context.Context) error) error {
	w := t.writer
	timeout := w.config.Timeout * time.Duration(1+size/(4<<20))
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	told := make(chan struct{})
	watchdog := time.AfterFunc(timeout+timeout/4, func() {
		w.record(&w.stalls, fmt.Errorf("%w: no answer in %v", store.ErrUnavailable, timeout))
		close(told)
	})
	err := f(limited)
	if !watchdog.Stop() {
		<-told
		w.record(&w.stalls, nil)
	}
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: no answer in %v: %w", store.ErrUnavailable, timeout, err)
	}
	return err
}

func (t timed) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = t.call(ctx, t.writer.size(), func(ctx context.Context) error {
		data, v, err = t.store.Get(ctx, name)
		return err
	})
	return data, v, err
}

func (t timed) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = t.call(ctx, 0, func(ctx context.Context) error {
		info, err = t.store.Stat(ctx, name)
		return err
	})
	return info, err
}

func (t timed) List(ctx context.Context, prefix string) (infos []store.Info, err error) {
	err = t.call(ctx, 0, func(ctx context.Context) error {
		infos, err = t.store.List(ctx, prefix)
		return err
	})
	return infos, err
}

func (t timed) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	err = t.call(ctx, len(data), func(ctx context.Context) error {
		v, err = t.store.Put(ctx, name, data, cond)
		return err
	})
	if err == nil {
		t.writer.written.Add(int64(len(data)))
	}
	return v, err
}

func (t timed) Delete(ctx context.Context, name string) error {
	return t.call(ctx, 0, func(ctx context.Context) error { return t.store.Delete(ctx, name) })
}
