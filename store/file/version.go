package file

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// coarsestClock is the step in which FAT counts the times of files.
const coarsestClock = 2 * time.Second

// stamp makes a file's time later than after, and returns its version. A version is a file's time and size,
// so it is then a new one, however coarse the clock of the file system is.
func (s *Store) stamp(ctx context.Context, name, path string, after time.Time) (store.Version, error) {
	t := time.Now()
	for _, step := range [...]time.Duration{time.Microsecond, 10 * time.Millisecond, time.Second, coarsestClock} {
		if t.Before(after.Add(step)) {
			t = after.Add(step)
		}
		refused := retryWhileBusy(ctx, func() error { return s.fs.SetModTime(path, t) })
		info, err := s.stat(name, path)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return "", fs.ErrNotExist
		case err != nil:
			return "", err
		case info.Modified.After(after):
			return info.Version, nil
		case refused != nil && !info.Modified.Equal(after):
			return info.Version, nil // The time cannot be set, but the one that the file has is a different one.
		case refused != nil:
			return "", refused
		}
	}
	return "", errors.New("the file system does not keep the times of files")
}

// deletions holds the times of files that were just deleted, so that a new file of the same name does not
// get the same version.
type deletions struct {
	mu      sync.Mutex
	times   map[string]time.Time
	pruneAt int // At this many entries, those that have expired are removed.
}

// note remembers a deleted file for at least as long as the coarsest clock could give its time again.
func (d *deletions) note(path string, modified time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.times == nil {
		d.times = map[string]time.Time{}
	}
	if key := foldName(path); modified.After(d.times[key]) {
		d.times[key] = modified
	}
	if len(d.times) >= d.pruneAt {
		maps.DeleteFunc(d.times, func(_ string, t time.Time) bool { return time.Since(t) > coarsestClock })
		d.pruneAt = 2*len(d.times) + 16
	}
}

// timeOf returns the time that a deleted file had, or zero.
func (d *deletions) timeOf(path string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.times[foldName(path)]
}
