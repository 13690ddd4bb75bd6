package entitydoc

import (
	"runtime"
	"slices"
	"sync"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// cores returns how many goroutines may share the entities of one document. Work that must pause stays on one.
func cores(env archive.Env) int {
	if env.Pause != nil {
		return 1
	}
	return min(runtime.GOMAXPROCS(0), 8)
}

// leastShare is how many entities are worth a goroutine.
const leastShare = 2048

// shareEntities writes the entities, on several cores if there are many.
func (e *encoder) shareEntities(ids []archive.ID) {
	w, splits := e.w.(token.SplitWriter)
	if !splits || len(ids) < leastShare {
		e.entityRun(ids)
		return
	}
	perEntity := e.sample(w, ids[:sampleSize])
	ids = ids[sampleSize:]
	w.Grow(perEntity * len(ids))
	n := max(min(cores(e.env), len(ids)/leastShare), 1)
	var group sync.WaitGroup
	parts := make([]token.SplitWriter, n-1)
	for i := range parts {
		run := ids[(i+1)*len(ids)/n : (i+2)*len(ids)/n]
		part := w.Split()
		parts[i] = part
		other := newEncoder(part, e.a, e.env, e.rows.QuoteLarge)
		other.index = e.index
		group.Go(func() {
			part.Grow(perEntity * len(run))
			other.entityRun(run)
		})
	}
	e.entityRun(ids[:len(ids)/n])
	group.Wait()
	for _, part := range parts {
		w.Join(part)
	}
}

// sampleSize is how many entities are written to learn how much room the rest will need.
const sampleSize = 512

// sample writes the first entities, and returns the bytes to allow for each of the others. Growing the
// text step by step would copy it, and touch twice its memory.
func (e *encoder) sample(w token.SplitWriter, ids []archive.ID) int {
	before := w.Len()
	e.entityRun(ids)
	average := (w.Len() - before) / len(ids)
	// The first entities may be unusually large, so the guess is bounded by the rows of them all.
	most := 8 * (e.a.Size() / e.a.Len())
	return min(average+average/16+1, most)
}

// shareEntities reads a long array of entities, which was just entered, on several cores. If anything in
// it is amiss or depends on what came before, it changes nothing and returns false: reading in order
// then gives the first error, or the same numbering, on any machine.
func (d *decoder) shareEntities() bool {
	r, splits := d.r.(token.SplitReader)
	if !splits {
		return false
	}
	runs := r.Split(cores(d.env))
	if len(runs) == 0 {
		return false
	}
	var group sync.WaitGroup
	parts := make([]*decoder, len(runs))
	for i, run := range runs {
		parts[i] = d.fork(run, len(runs))
		group.Go(func() {
			for run.More() {
				parts[i].entity(0)
			}
		})
	}
	group.Wait()
	living := slices.Clone(d.living)
	for _, part := range parts {
		if part.r.Err() != nil || part.invented(d) || !living.addAll(part.living) {
			return false
		}
	}
	d.living = living
	d.join(parts)
	r.Resume(runs[len(runs)-1])
	return true
}

// invented reports whether a part has met something whose number depends on the parts before it.
func (d *decoder) invented(whole *decoder) bool {
	return len(d.unnamed) > 0 || len(d.rows.Prefabs) > len(whole.rows.Prefabs) || len(d.a.Schemas) > len(whole.a.Schemas)
}

// join takes over what the parts have read, and what they have left of the limits.
func (d *decoder) join(parts []*decoder) {
	var shares []*overhead.Budget
	for _, part := range parts {
		shares = append(shares, part.memory)
	}
	d.memory.Join(shares)
	d.room = 0
	for _, part := range parts {
		d.builder.Absorb(&part.builder)
		d.room += part.room
		d.highest = max(d.highest, part.highest)
	}
}

// fork returns one of n decoders of the same schemas, which share nothing that changes. Each has its
// part of the limits, so that together they take no more memory than one would.
func (d *decoder) fork(r token.Reader, n int) *decoder {
	part := newDecoder(r, d.env, d.memory.Share(n))
	part.room = d.room / n
	part.rows.Limits.Bytes = part.room + 1
	part.object = d.object
	part.a.Schemas = slices.Clone(d.a.Schemas)
	part.rows.Prefabs = slices.Clip(d.rows.Prefabs)
	part.memory.Charge(overhead.Key * (len(d.known) + len(d.rows.Prefabs)))
	copies := map[*known]*known{}
	part.known = make(map[string]*known, len(d.known))
	for key, k := range d.known {
		if copies[k] == nil {
			copies[k] = &known{Schema: k.Schema, seen: k.seen}
		}
		part.known[key] = copies[k]
	}
	return part
}
