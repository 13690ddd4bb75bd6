package tabular

import (
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// attachments are the rows so far that are not dense components, so that a second one for an ID is noticed.
// Such a row can be as small as its ID, so each is one bit here, and only the first few have their origins kept.
type attachments struct {
	bits    map[attachment]uint64 // by the first of 64 IDs
	origins map[attachment]origin
	memory  *overhead.Budget
}

type attachment struct {
	schema *archive.Schema // nil for a place in the queue of commands
	id     archive.ID
}

const (
	maxOrigins = 1 << 14
	wordCost   = 64 // the memory of an entry of bits
)

func newAttachments(memory *overhead.Budget) attachments {
	return attachments{bits: map[attachment]uint64{}, origins: map[attachment]origin{}, memory: memory}
}

// add notes a row. If there was one like it, it returns true, and that row's origin if it was kept.
func (a *attachments) add(schema *archive.Schema, here origin) (first origin, twice bool) {
	key := attachment{schema, here.id}
	wordKey := attachment{schema, here.id - here.id%64}
	bit := uint64(1) << (here.id % 64)
	word := a.bits[wordKey]
	if word&bit != 0 {
		return a.origins[key], true
	}
	if word == 0 {
		a.memory.Charge(wordCost)
	}
	a.bits[wordKey] = word | bit
	if len(a.origins) < maxOrigins {
		a.origins[key] = here
	}
	return origin{}, false
}
