package replica

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A delta is a message that has been read, and has not yet touched the world.
type delta struct {
	mirror *Mirror
	header
	types []*exchange.Incoming
	known []int // the positions of those that the world has
	room  int   // how many more bytes its rows may take

	arrivals []archive.ID          // in the order of indices
	leavers  []uint32              // indices that now have no entity
	now      map[uint32]archive.ID // both of those by index, with 0 for a leaver
	columns  []column              // for each type
	bases    []base
	prefabs  exchange.PrefabKeys
}

// A column is what a message says of one type.
type column struct {
	rows    exchange.Rows
	values  *exchange.Values // the rows, once they are decoded; nil if there are none
	removed []archive.ID
}

// A part is the start of one thing that a message says of an entity.
type part struct {
	kind   int
	action action
	last   bool
}

func readPart(r *wire.Reader) part {
	tag := r.Int31()
	return part{kind: tag >> 3, action: action(tag >> 1 & 3), last: tag&1 == 1}
}

// read takes everything that follows the list of types.
func (d *delta) read(r *wire.Reader) error {
	d.columns = make([]column, len(d.types))
	d.now = map[uint32]archive.ID{}
	for kind, t := range d.types {
		if t.Type != nil {
			d.known = append(d.known, kind)
		}
	}
	limit := min(d.mirror.limits.Entities, math.MaxInt32)
	for index := int64(-1); r.Err == nil; {
		step := r.Int31()
		if step == 0 {
			break
		}
		index += int64(step)
		if index > int64(limit) {
			return archive.Exceeded("Entities", limit)
		}
		d.readEntity(r, uint32(index))
	}
	d.prefabs = exchange.ReadPrefabKeys(r, d.mirror.limits)
	return r.End()
}

func (d *delta) readEntity(r *wire.Reader, index uint32) {
	p := readPart(r)
	switch {
	case r.Err != nil:
	case p.action != actionPresence:
		d.readChanges(r, index, p)
	case index > 0 && p.kind == presenceArrive:
		d.readArrival(r, index, p.last)
	case index > 0 && p.kind == presenceLeave && p.last:
		d.leavers = append(d.leavers, index)
		d.now[index] = 0
	default:
		r.Corrupt("index %d neither arrives nor leaves", index)
	}
}

func (d *delta) readChanges(r *wire.Reader, index uint32, first part) {
	id := d.mirror.id(index)
	switch {
	case index == 0:
	case id == 0 || d.whole():
		r.Corrupt("it changes the entity at index %d, which never arrived", index)
	case !d.mirror.alive(id):
		r.Fail(errLocalChange)
	}
	d.readParts(r, id, first, false)
}

func (d *delta) readArrival(r *wire.Reader, index uint32, bare bool) {
	generation := r.Uvarint()
	if generation > math.MaxUint32 {
		r.Corrupt("the generation %d is out of range", generation)
	}
	id := archive.NewID(index, uint32(generation))
	d.arrivals = append(d.arrivals, id)
	d.now[index] = id
	if !bare {
		d.readParts(r, id, readPart(r), true)
	}
	if !d.mirror.alive(id) {
		return
	}
	// The world has the entity already, so it loses whatever the message does not give it.
	for _, kind := range d.known {
		c := &d.columns[kind]
		given := len(c.rows.IDs) > 0 && c.rows.IDs[len(c.rows.IDs)-1] == id
		if !given && d.types[kind].Schema.Role.OnEntities() {
			c.removed = append(c.removed, id)
		}
	}
}

func (d *delta) readParts(r *wire.Reader, id archive.ID, p part, arriving bool) {
	for before := -1; r.Err == nil; p = readPart(r) {
		switch {
		case p.kind <= before || p.kind >= len(d.types) || p.action == actionPresence:
			r.Corrupt("the parts of entity %s are out of order, or name no type", id)
		case d.types[p.kind].Schema.Role.OnEntities() != (id != 0):
			r.Corrupt("%s cannot belong to %s", d.types[p.kind].Schema.Name, id)
		case p.action != actionSet && (arriving || d.whole()), p.action == actionRemove && id == 0:
			r.Corrupt("%s of %s is changed where it can only be set", d.types[p.kind].Schema.Name, id)
		default:
			d.readValue(r, id, p)
		}
		if p.last {
			return
		}
		before = p.kind
	}
}

func (d *delta) readValue(r *wire.Reader, id archive.ID, p part) {
	t, c := d.types[p.kind], &d.columns[p.kind]
	if t.Type == nil {
		skipValue(r, t, p.action)
		return
	}
	old := d.mirror.bases.get(id.Index(), p.kind)
	var row []byte
	switch {
	case p.action == actionRemove:
		c.removed = append(c.removed, id)
	case p.action == actionEdit:
		row = d.readEdits(r, old)
	case t.Row.Size() < 0:
		row = r.Bytes()
	default:
		row = r.Take(t.Row.Size())
	}
	if r.Err != nil {
		return
	}
	if len(row) >= largeRow {
		d.bases = append(d.bases, base{id.Index(), p.kind, bytes.Clone(row)})
	} else if old != nil {
		d.bases = append(d.bases, base{id.Index(), p.kind, nil})
	}
	if p.action == actionRemove {
		return
	}
	if err := t.Add(&c.rows, id, row); err != nil {
		r.Fail(err)
	}
}

// skipValue passes over a value of a type that the world does not know.
func skipValue(r *wire.Reader, t *exchange.Incoming, a action) {
	switch {
	case a == actionRemove:
	case a == actionEdit:
		for range r.Int(maxEdits) {
			r.Bytes()
		}
	case t.Row.Size() < 0:
		r.Bytes()
	default:
		r.Take(t.Row.Size())
	}
}

// readEdits returns what a row becomes.
func (d *delta) readEdits(r *wire.Reader, row []byte) []byte {
	n := r.Int(maxEdits)
	if row == nil || n == 0 {
		r.Corrupt("it edits a value that was never sent")
	}
	largest := 0 // A row that grows and shrinks again has cost as much as one that stays large.
	for ; n > 0 && r.Err == nil; n-- {
		var err error
		row, err = patch.ApplyEdit(nil, row, r.Bytes(), d.room)
		if err != nil {
			r.Fail(fmt.Errorf("an edit of a value: %w", err))
		}
		largest = max(largest, len(row))
	}
	d.room -= largest
	return row
}

// decode turns the rows into values of the world's types.
func (d *delta) decode() error {
	for kind, t := range d.types {
		c := &d.columns[kind]
		if len(c.rows.IDs) == 0 {
			continue
		}
		var err error
		if c.values, err = t.Decode(&c.rows, d.prefabs, d.mirror.world.Prefab); err != nil {
			return err
		}
	}
	return nil
}

// shares reports whether the server sends a type of the world.
func (d *delta) shares(ty *storage.Type) bool {
	return slices.ContainsFunc(d.known, func(kind int) bool { return d.types[kind].Type == ty })
}

// willHave reports whether the world will have an entity once the message is applied.
func (d *delta) willHave(id archive.ID) bool {
	if now, named := d.now[id.Index()]; named {
		return id != 0 && now == id
	}
	return !d.whole() && id != 0 && d.mirror.id(id.Index()) == id && d.mirror.alive(id)
}

// checkEdges makes sure that the world will take every edge.
func (d *delta) checkEdges() error {
	for kind, t := range d.types {
		c := &d.columns[kind]
		if c.values == nil || t.Schema.Role != archive.Relation {
			continue
		}
		for i, source := range c.values.IDs {
			var before uint32
			for target := range c.edges(i) {
				if !d.willHave(target) || target.Index() <= before {
					return fault.Corrupt("%s of %s leads to %s, which the mirror lacks or which is out of order", t.Schema.Name, source, target)
				}
				before = target.Index()
			}
		}
		if t.Type.Edges.Acyclic {
			if at := d.findCycle(t, c); at != 0 {
				return fault.Corrupt("%s would make %s its own ancestor", t.Schema.Name, at)
			}
		}
	}
	return nil
}

// findCycle returns an entity that the edges of a column would put on a cycle, or 0.
func (d *delta) findCycle(t *exchange.Incoming, c *column) archive.ID {
	parents := map[archive.ID]archive.ID{}
	for _, id := range c.removed {
		parents[id] = 0
	}
	for i, id := range c.values.IDs {
		for target := range c.edges(i) {
			parents[id] = target
		}
	}
	walks := map[archive.ID]int{} // which walk first passed each entity, counted from 1
	for i, at := range c.values.IDs {
		for d.willHave(at) && walks[at] == 0 {
			walks[at] = i + 1
			parent, changed := parents[at]
			if !changed {
				parent = archive.ID(t.Type.Target(storage.Entity(at)))
			}
			at = parent
		}
		if walks[at] == i+1 {
			return at
		}
	}
	return 0
}

// edges loops over the edges in one row of a decoded relation.
func (c *column) edges(row int) iter.Seq2[archive.ID, []byte] {
	return exchange.Edges(c.values.Encoded.Schema, c.values.Encoded.Row(row))
}
