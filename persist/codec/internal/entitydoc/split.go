package entitydoc

import (
	"runtime"
	"slices"
	"sync"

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
	n := min(cores(e.env), len(ids)/leastShare)
	if !splits || n < 2 {
		e.entityRun(ids)
		return
	}
	var group sync.WaitGroup
	parts := make([]token.Writer, n-1)
	for i := range parts {
		parts[i] = w.Split()
		other := newEncoder(parts[i], e.a, e.env, e.rows.QuoteLarge)
		other.index = e.index
		group.Go(func() { other.entityRun(ids[(i+1)*len(ids)/n : (i+2)*len(ids)/n]) })
	}
	e.entityRun(ids[:len(ids)/n])
	group.Wait()
	for _, part := range parts {
		w.Join(part)
	}
}

// shareEntities reads a long array of entities, which was just entered, on several cores. If anything in
// it is amiss or depends on what came before, it changes nothing and returns false: reading in order
// then gives the first error, or the same numbering, on any machine.
func (d *decoder) shareEntities() bool {
	r, splits := d.r.(token.SplitReader)
	if !splits {
		return false
	}
	var group sync.WaitGroup
	var parts []*decoder
	for _, run := range r.Split(cores(d.env)) {
		part := d.fork(run)
		parts = append(parts, part)
		group.Go(func() {
			for run.More() {
				part.entity(0)
			}
		})
	}
	group.Wait()
	living, size := slices.Clone(d.living), d.size
	for _, part := range parts {
		invented := len(part.unnamed) > 0 || len(part.rows.Prefabs) > len(d.rows.Prefabs) || len(part.a.Schemas) > len(d.a.Schemas)
		if size += part.size; part.r.Err() != nil || invented || !living.addAll(part.living) || size > d.env.Limits.Bytes || size < 0 {
			return false
		}
	}
	for _, part := range parts {
		d.builder.Absorb(&part.builder)
		d.living, d.size, d.highest = living, size, max(d.highest, part.highest)
		r.Resume(part.r)
	}
	return len(parts) > 0
}

// fork returns a decoder of the same schemas that shares nothing which changes.
func (d *decoder) fork(r token.Reader) *decoder {
	part := newDecoder(r, d.env)
	part.object, part.a.Schemas, part.rows.Prefabs = d.object, slices.Clone(d.a.Schemas), slices.Clip(d.rows.Prefabs)
	copies := map[*known]*known{}
	part.known = make(map[string]*known, len(d.known))
	for key, k := range d.known {
		if copies[k] == nil {
			copies[k] = new(*k)
		}
		part.known[key] = copies[k]
	}
	return part
}
