package server

import (
	"crypto/rand"
	"maps"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxPlayers is how many players are remembered before those with no request under way are forgotten.
const maxPlayers = 10_000

// A player is what one server knows of one folder. Forgetting it costs a listing of the store.
type player struct {
	id       string // This tells the reservations of this server from those of others.
	requests int    // This counts the requests under way, and the mutex of [players] guards it.
	memory   *semaphore.Weighted
	ledger   ledger
}

type players struct {
	mu       sync.Mutex
	byFolder map[string]*player
}

// enter returns the folder's player, who is remembered at least until the call of leave.
func (ps *players) enter(folder string, maxBlobBytes int64) *player {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byFolder[folder]
	if p == nil {
		if ps.byFolder == nil {
			ps.byFolder = map[string]*player{}
		}
		if len(ps.byFolder) >= maxPlayers {
			maps.DeleteFunc(ps.byFolder, func(_ string, other *player) bool { return other.requests == 0 })
		}
		p = &player{id: rand.Text(), memory: semaphore.NewWeighted(blobsPerPlayer * maxBlobBytes)}
		ps.byFolder[folder] = p
	}
	p.requests++
	return p
}

func (ps *players) leave(p *player) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p.requests--
}
