package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// Puts that race must not all count on the same room. Within one process a player's puts take turns. But
// each request to the Worker is a process of its own, so a large put also reserves its room in the store.
// That costs three more calls, which a put of up to one part in smallShare of the limit is spared.
const (
	smallShare = 256
	// A reservation this old belongs to a server that died.
	reservationLife = 15 * time.Minute
)

// reserve announces a put, and returns how many bytes others have announced. Of two puts that race, at
// least one sees the other's reservation, or else its blob in a later list.
func (c call) reserve(ctx context.Context, size int64) (others int64, release func(), err error) {
	if size <= c.MaxPlayerBytes/smallShare {
		return 0, func() {}, nil
	}
	prefix := strings.TrimSuffix(c.folder, "/") + "+puts/" // no player's folder has a plus
	own := fmt.Sprintf("%s%d.%s", prefix, size, rand.Text())
	release = func() { _ = c.store.Delete(context.WithoutCancel(ctx), own) } // or else it expires
	if _, err := c.store.Put(ctx, own, nil, store.Always()); err != nil {
		return 0, release, err
	}
	infos, err := c.store.List(ctx, prefix)
	for _, info := range infos {
		text, _, _ := strings.Cut(strings.TrimPrefix(info.Name, prefix), ".")
		switch n, _ := strconv.ParseInt(text, 10, 64); {
		case info.Name == own:
		case time.Since(info.Modified) > reservationLife:
			_ = c.store.Delete(ctx, info.Name)
		default:
			others += n
		}
	}
	return others, release, err
}

// turns lets each player put one blob at a time.
type turns struct {
	mu   sync.Mutex
	busy map[string]chan struct{} // by folder; closed when the turn is over
}

func (t *turns) take(ctx context.Context, folder string) (done func(), err error) {
	for {
		t.mu.Lock()
		over, busy := t.busy[folder]
		if !busy {
			over = make(chan struct{})
			t.busy[folder] = over
		}
		t.mu.Unlock()
		if !busy {
			return func() {
				t.mu.Lock()
				defer t.mu.Unlock()
				delete(t.busy, folder)
				close(over)
			}, nil
		}
		select {
		case <-over:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
