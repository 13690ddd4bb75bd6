package inspect

import (
	"context"
	"math"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A SuspectKind is a way in which a save that loads may still be wrong.
type SuspectKind string

// The kinds of suspect.
const (
	Dangling      SuspectKind = "dangling"       // a reference to an entity that is not alive
	NotFinite     SuspectKind = "not-finite"     // NaN or an infinity
	MissingPrefab SuspectKind = "missing-prefab" // a reference to a prefab that the game's catalogue lacked
	BadRelation   SuspectKind = "bad-relation"   // an edge to nothing, edges out of order, or a cycle of parents
)

// missingPrefabs is the name of the state that marks a prefab which the game's catalogue lacked.
const missingPrefabs = "cairn.MissingPrefab"

// A Suspect is a value that deserves a look.
type Suspect struct {
	Kind   SuspectKind
	ID     archive.ID // as [World.Cell] takes it
	Schema *archive.Schema
	Path   string
	Text   string // completes a sentence that starts with the path
}

// Suspects holds the first suspects of each kind, and counts them all.
type Suspects struct {
	List   []Suspect
	Counts map[SuspectKind]int
}

// Total returns the number of suspects, listed or not.
func (s Suspects) Total() int {
	n := 0
	for _, count := range s.Counts {
		n += count
	}
	return n
}

// A suspectFinder collects the suspects of one world.
type suspectFinder struct {
	Suspects
	w     *World
	limit int
	lives []uint64 // for each index, its living generation plus 1
}

// Suspects looks through every row. It lists at most limit of each kind.
func (w *World) Suspects(ctx context.Context, limit int) (Suspects, error) {
	d := &suspectFinder{Suspects: Suspects{Counts: map[SuspectKind]int{}}, w: w, limit: limit}
	floats := &seeker{[]archive.Kind{archive.Float32, archive.Float64, archive.Complex64, archive.Complex128}, notFinite}
	references := &seeker{[]archive.Kind{archive.Entity}, func(t *archive.Type, data []byte) bool {
		id := archive.ID(bitsOf(t, data))
		return id != 0 && !d.alive(id)
	}}
	placeholders := w.placeholders()
	err := work(ctx, "checking", w.cells(), func(j *job) error {
		for _, t := range w.Archive.Tables {
			for i := range t.Columns {
				c := &t.Columns[i]
				if !plainlyFinite(c) {
					d.sweep(j, t, c, NotFinite, floats)
				}
				if t.Role == archive.Relation {
					d.edges(j, t, c)
					d.sweep(j, t, c, BadRelation, references)
				} else {
					d.sweep(j, t, c, Dangling, references)
				}
				d.sweep(j, t, c, MissingPrefab, placeholders)
			}
		}
		return nil
	})
	return d.Suspects, err
}

func (w *World) cells() int {
	n := 0
	for _, t := range w.Archive.Tables {
		n += len(t.IDs) * len(t.Columns)
	}
	return n
}

func (d *suspectFinder) alive(id archive.ID) bool {
	if d.lives == nil {
		d.lives = make([]uint64, d.w.indices())
		for _, t := range d.w.Archive.Tables {
			if t.Role != archive.Component {
				continue
			}
			for _, id := range t.IDs {
				d.lives[id.Index()] = uint64(id.Generation()) + 1
			}
		}
	}
	return int64(id.Index()) < int64(len(d.lives)) && d.lives[id.Index()] == uint64(id.Generation())+1
}

func notFinite(t *archive.Type, data []byte) bool {
	if encoded.IsComplex(t) {
		return notFinite(encoded.Part(t), data) || notFinite(encoded.Part(t), data[t.Size()/2:])
	}
	f := floatOf(t, data)
	return math.IsNaN(f) || math.IsInf(f, 0)
}

// plainlyFinite is a quick pass for the commonest column, a struct of floats of one width. It looks
// at the top two bytes of each for an exponent of all ones.
func plainlyFinite(c *archive.Column) bool {
	fields := c.Schema.Type.Fields
	for _, f := range fields {
		if !encoded.IsFloat(f.Type) || f.Type.Kind != fields[0].Type.Kind {
			return false
		}
	}
	if c.Schema.Type.Kind != archive.Struct || len(fields) == 0 {
		return false
	}
	size, mask := fields[0].Type.Size(), byte(0xf0)
	if size == 4 {
		mask = 0x80
	}
	for i := size - 1; i < len(c.Data); i += size {
		if c.Data[i]&0x7f == 0x7f && c.Data[i-1]&mask == mask {
			return false
		}
	}
	return true
}

func (d *suspectFinder) add(s Suspect) {
	d.Counts[s.Kind]++
	if d.Counts[s.Kind] <= d.limit {
		d.List = append(d.List, s)
	}
}

func (d *suspectFinder) sweep(j *job, t *archive.Table, c *archive.Column, kind SuspectKind, s *seeker) {
	d.Counts[kind] += d.w.sweep(j, t, c, s, d.limit-d.Counts[kind], func(id archive.ID, leaf Node) {
		found := Suspect{kind, id, c.Schema, leaf.Path, "is " + d.w.Text(leaf, 0)}
		if kind == MissingPrefab {
			found.Text += ", which the game's catalogue lacked"
		} else if kind != NotFinite {
			found.Text = "refers to " + d.w.Text(leaf, 0) + ", which is not alive"
		}
		d.List = append(d.List, found)
	})
	if d.Counts[kind] == 0 {
		delete(d.Counts, kind)
	}
}

// sweep counts the leaves of a column that a seeker finds, and calls list with the first few.
func (w *World) sweep(j *job, t *archive.Table, c *archive.Column, s *seeker, few int, list func(archive.ID, Node)) (count int) {
	if !s.within(c.Schema.Type) {
		return 0
	}
	counter := &seeker{s.kinds, func(t *archive.Type, data []byte) bool {
		if s.test(t, data) {
			count++
		}
		return false
	}}
	for row, id := range t.IDs {
		before := count
		counter.finds(c.Schema.Type, c.Row(row))
		if count > before && few > 0 {
			w.leaves(s, w.root(c.Schema, c.Row(row)), func(leaf Node) bool {
				list(id, leaf)
				few--
				return few > 0
			})
		}
		j.rows(1)
	}
	return count
}

// placeholders finds the references to prefabs that the game lacked when it wrote the save.
func (w *World) placeholders() *seeker {
	s, missing := &seeker{}, map[uint64]bool{}
	if marks := w.Archive.Schema(missingPrefabs); marks != nil && marks.Role == archive.PrefabState {
		for t := range w.columns(marks) {
			s.kinds = []archive.Kind{archive.Prefab}
			for _, ref := range t.IDs {
				missing[uint64(ref)] = true
			}
		}
	}
	s.test = func(t *archive.Type, data []byte) bool { return missing[bitsOf(t, data)] }
	return s
}

func (d *suspectFinder) edges(j *job, t *archive.Table, c *archive.Column) {
	blame := func(id archive.ID, text string) { d.add(Suspect{BadRelation, id, c.Schema, d.w.Name(c.Schema), text}) }
	var source, last archive.ID
	check := d.w.whole(c.Schema).through(true).field(0).reader(func(data []byte) bool {
		target := archive.ID(bitsOf(c.Schema.Edge().Fields[0].Type, data))
		if target == 0 {
			blame(source, "has an edge with no target")
		} else if target.Index() <= last.Index() {
			blame(source, "has its edge to "+target.String()+" twice or out of order")
		}
		last = target
		return false
	})
	for row, id := range t.IDs {
		source, last = id, 0
		check(c.Row(row))
		j.rows(1)
	}
	// Other relations may well go round, as when two units attack each other.
	if c.Schema.Type.Kind == archive.Struct && (c.Schema.Name == parentRelation || strings.HasSuffix(c.Schema.Name, "ChildOf")) {
		d.cycles(t, c, func(id archive.ID) { blame(id, "makes the entity its own ancestor") })
	}
}

// cycles calls found with one entity of each cycle in a relation with one target.
func (d *suspectFinder) cycles(t *archive.Table, c *archive.Column, found func(archive.ID)) {
	walks := make([]uint32, len(t.IDs)) // the walk that first came to each row
	for start := range t.IDs {
		row, next := start, c
		for next != nil && walks[row] == 0 {
			walks[row] = uint32(start + 1)
			next, row = d.w.find(archive.ID(bitsOf(c.Schema.Type.Fields[0].Type, c.Row(row))), c.Schema)
		}
		if next != nil && walks[row] == uint32(start+1) {
			found(t.IDs[row])
		}
	}
}

// A Reference is a place that holds an entity's ID.
type Reference struct {
	ID     archive.ID // of the row, as [World.Cell] takes it
	Schema *archive.Schema
	Path   string
}

// Referrers returns the first limit references and edges that point at an entity, and counts them all.
func (w *World) Referrers(ctx context.Context, id archive.ID, limit int) (found []Reference, total int, err error) {
	s := &seeker{[]archive.Kind{archive.Entity}, func(t *archive.Type, data []byte) bool { return bitsOf(t, data) == uint64(id) }}
	err = work(ctx, "searching", 0, func(j *job) error {
		for _, t := range w.Archive.Tables {
			for i := range t.Columns {
				c := &t.Columns[i]
				total += w.sweep(j, t, c, s, limit-total, func(from archive.ID, leaf Node) {
					found = append(found, Reference{from, c.Schema, leaf.Path})
				})
			}
		}
		return nil
	})
	return found, total, err
}
