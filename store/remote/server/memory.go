package server

import (
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

const (
	// smallBody is the most that a request may hold without being counted. It is about what its connection
	// takes anyway, and it keeps the chunks of a log from waiting behind checkpoints.
	smallBody = 64 << 10
	// blobsPerPlayer is how many of the largest blobs one player may have in memory, so that a player's
	// slow connections do not hold up everyone else.
	blobsPerPlayer = 2
	// maxListings is how many listings of the store may be in memory at once.
	maxListings = 16
)

// memory bounds what all requests hold together.
type memory struct {
	blobs    *semaphore.Weighted
	listings *semaphore.Weighted
}

func newMemory(c Config) memory {
	return memory{blobs: semaphore.NewWeighted(c.MaxMemoryBytes), listings: semaphore.NewWeighted(maxListings)}
}

// reserveMemory waits until the request may hold size bytes.
func (c call) reserveMemory(size int64) (release func(), err error) {
	if size <= smallBody {
		return func() {}, nil
	}
	// A blob can be over the limit, if that was lowered. It must still be readable.
	size = min(size, c.MaxBlobBytes)
	if err := c.acquire(c.player.memory, size); err != nil {
		return nil, err
	}
	if err := c.acquire(c.memory.blobs, size); err != nil {
		c.player.memory.Release(size)
		return nil, err
	}
	return func() {
		c.memory.blobs.Release(size)
		c.player.memory.Release(size)
	}, nil
}

// acquire takes n from a semaphore. A server that streams may be a Worker, where one request must never wait
// for another, so there the request is refused. That concerns only uploads that do not state their length.
func (c call) acquire(from *semaphore.Weighted, n int64) error {
	if c.streamer == nil {
		return from.Acquire(c.r.Context(), n)
	}
	if !from.TryAcquire(n) {
		return refuse(http.StatusServiceUnavailable, api.Unavailable, "it is busy with other uploads; try again, or send a Content-Length")
	}
	return nil
}

// withListing calls use with the blobs under prefix. use must neither keep them nor wait for the client.
func (c call) withListing(prefix string, use func([]store.Info)) error {
	if c.streamer == nil {
		if err := c.memory.listings.Acquire(c.r.Context(), 1); err != nil {
			return err
		}
		defer c.memory.listings.Release(1)
	}
	infos, err := c.store.List(c.r.Context(), prefix)
	if err != nil {
		return err
	}
	use(infos)
	return nil
}
