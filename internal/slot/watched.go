package slot

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/store"
)

// A watched is a store as a writer sees it. Each call has a deadline, and the bytes that are put are counted. A write
// that ignores its deadline, as on a hung disk, must be waited for, so the game is told of it meanwhile.
type watched struct {
	store.Store
	writer *Writer
}

func (w *Writer) watch(s store.Store) store.Store {
	return watched{deadline.Wrap(s, w.config.Timeout), w}
}

// write runs f, which moves about size bytes.
func (s watched) write(size int, f func() error) error {
	w := s.writer
	allowed := deadline.For(w.config.Timeout, int64(size))
	told := make(chan struct{})
	watchdog := time.AfterFunc(allowed+allowed/4, func() {
		w.record(&w.stalls, fmt.Errorf("%w: no answer in %v", store.ErrUnavailable, allowed.Round(time.Second)))
		close(told)
	})
	err := f()
	if !watchdog.Stop() {
		<-told
		w.record(&w.stalls, nil)
	}
	return err
}

func (s watched) Put(ctx context.Context, name string, data []byte, cond store.Condition) (version store.Version, err error) {
	err = s.write(len(data), func() error {
		version, err = s.Store.Put(ctx, name, data, cond)
		return err
	})
	if err == nil {
		s.writer.written.Add(int64(len(data)))
	}
	return version, err
}

func (s watched) Delete(ctx context.Context, name string) error {
	return s.write(0, func() error { return s.Store.Delete(ctx, name) })
}
