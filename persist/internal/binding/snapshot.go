package binding

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A view is the archive that Snapshot returns, kept so that the next one needs no allocation.
type view struct {
	archive.Archive
	all       []*source // one for each table that the world can have, in the archive's order; nil when stale
	tables    int       // how many of the world's live tables are in all
	sweeps    int       // the world's count of sweeps when the first of those was added
	scrubber  encoded.Scrubber
	encoder   govalue.Encoder
	maps      govalue.MapCache
	skipped   bool // the last snapshot did not encode every row
	refresher refresher
}

// A source is where the rows of one of the archive's tables come from.
type source struct {
	archive.Table
	table   *storage.Table // for components
	bounds  []*Bound       // for each column
	carried *archive.Table
	history rowHistory
	tracked *tracked // nil unless a slot has asked for the changes of one of its types
}

var resourceIDs = []archive.ID{0}

// Snapshot returns the world as an archive, with references to prefabs as keys numbers them. The
// archive shares memory with the world and with the next snapshot, so use or clone it at once.
func (b *Binding) Snapshot(keys *Keys, limits archive.Limits) (*archive.Archive, error) {
	b.World.Commands.Admit()
	return b.snapshot(keys, limits)
}

// SortMaps sorts the world's large maps for a slot that has just loaded it, so that its first capture need not.
func (b *Binding) SortMaps(limits archive.Limits) {
	if slices.ContainsFunc(b.known, func(bound *Bound) bool { return bound.Schema.Type.Holds(archive.Map) }) {
		b.KeepMaps()
		_, _ = b.snapshot(b.NewKeys(nil), limits) // The first capture reports an error.
	}
}

// KeepMaps makes snapshots remember how large maps sort. It is for a slot, which reads the same world again and again.
func (b *Binding) KeepMaps() { b.view.encoder.Maps = &b.view.maps }

// forgetMaps follows a snapshot. One that has skipped tracked rows does not show which maps are gone.
func (b *Binding) forgetMaps() {
	allowed := 0
	if b.view.skipped {
		allowed = b.view.Size() + 1
	}
	b.view.maps.Forget(allowed)
}

// snapshot leaves out the commands that were submitted and are not yet in the queue.
func (b *Binding) snapshot(keys *Keys, limits archive.Limits) (*archive.Archive, error) {
	w, v := b.World, &b.view
	w.WritePrefabRows()
	b.updateSources()
	limits = limits.WithDefaults()
	v.Archive = archive.Archive{Tick: w.Tick, Schemas: v.Schemas, Tables: v.Tables[:0]}
	v.encoder.Limits = limits
	v.encoder.Memory = 0
	v.encoder.Round++
	v.skipped = false
	defer b.forgetMaps()
	b.tracker.encoded = b.tracker.encoded && b.tracker.reading
	for _, s := range v.all {
		if s.table != nil && len(s.table.IDs) == 0 {
			s.IDs = nil
		} else if err := b.read(s, keys); err != nil {
			return nil, err
		}
	}
	for _, s := range v.all {
		if s.Role == archive.PrefabState && s.bounds[0].Type == w.MissingPrefabs {
			s.IDs = keys.placeholders(s.IDs[:0])
		}
		if len(s.IDs) > 0 {
			v.Tables = append(v.Tables, &s.Table)
		}
	}
	b.numberCommands()
	v.Prefabs = keys.saved
	// What could not be loaded must not be saved.
	if len(w.Records)-1 > limits.Entities {
		return nil, archive.Exceeded("Entities", limits.Entities)
	}
	if v.Size() > limits.Bytes {
		return nil, archive.Exceeded("Bytes", limits.Bytes)
	}
	if err := govalue.CheckMemory(v.encoder.Memory, limits); err != nil {
		return nil, err
	}
	return &v.Archive, nil
}

// Schemas returns those of a snapshot, in a slice that never changes.
func (b *Binding) Schemas() []*archive.Schema {
	if b.view.all == nil {
		b.findSources()
	}
	return b.view.Schemas
}

func (b *Binding) updateSources() {
	if v := &b.view; v.all == nil || v.tables != len(b.World.LiveTables()) || v.sweeps != b.World.Sweeps {
		b.findSources()
	}
}

func (b *Binding) findSources() {
	v := &b.view
	add := func(role archive.Role, s *source) {
		s.Role = role
		for _, bound := range s.bounds {
			s.Columns = append(s.Columns, archive.Column{Schema: bound.Schema})
		}
		v.all = append(v.all, s)
	}
	if v.sweeps != b.World.Sweeps {
		v.all = slices.DeleteFunc(v.all, func(s *source) bool { return s.table != nil })
		v.tables = 0
		v.sweeps = b.World.Sweeps
	}
	sorted := len(v.all)
	if v.all == nil {
		v.Schemas = nil
		v.tables = 0
		add(archive.Free, &source{})
		bounds := slices.Concat(b.known, b.unknown)
		sortBounds(bounds)
		for _, bound := range bounds {
			v.Schemas = append(v.Schemas, bound.Schema)
			s := &source{bounds: []*Bound{bound}}
			if i := slices.IndexFunc(b.carried, func(t *archive.Table) bool { return t.Columns[0].Schema == bound.Schema }); i >= 0 {
				s.carried = b.carried[i]
			}
			if bound.Schema.Role != archive.Component {
				add(bound.Schema.Role, s)
			}
		}
	}
	for _, t := range b.World.LiveTables()[v.tables:] {
		if t.Transient {
			continue
		}
		s := &source{table: t}
		for _, ty := range t.Types {
			s.bounds = append(s.bounds, b.byID[ty.ID])
		}
		add(archive.Component, s)
	}
	v.tables = len(b.World.LiveTables())
	storage.SortTail(v.all, sorted, func(x, y *source) int { return x.Compare(&y.Table) })
}

func (b *Binding) read(s *source, keys *Keys) error {
	b.readIDs(s, keys)
	for i, bound := range s.bounds {
		encoder := &b.view.encoder
		before := encoder.Memory
		refreshed := b.tracker.refreshes(s, i)
		var err error
		if refreshed {
			err = b.refreshColumn(s, i, s.base(bound), keys)
		} else {
			err = b.readColumn(s, &s.Columns[i], bound, keys)
		}
		if err != nil {
			return err
		}
		if refreshed {
			encoder.Memory += s.tracked.columns[i].memory
			b.view.skipped = true
		}
		if s.tracked != nil {
			s.tracked.columns[i].memory = encoder.Memory - before
		}
		encoder.Memory += bound.memory(len(s.IDs))
	}
	return nil
}

func (b *Binding) readIDs(s *source, keys *Keys) {
	switch {
	case s.Role == archive.Free:
		s.IDs = archiveIDs(b.World.Free)
	case s.Role == archive.Component:
		s.IDs = archiveIDs(s.table.IDs)
	case s.carried != nil:
		s.IDs = append(s.IDs[:0], s.carried.IDs...)
	case s.Role == archive.Resource && s.bounds[0].Type.Idle != nil && s.bounds[0].Type.Idle():
		s.IDs = nil
	case s.Role == archive.Resource:
		s.IDs = resourceIDs
	case s.Role.OnEntities():
		s.bounds[0].Type.GatherEdges()
		s.IDs = archiveIDs(s.bounds[0].Type.Set.IDs)
	default: // They are renumbered, so they need a copy.
		s.IDs = append(s.IDs[:0], archiveIDs(s.bounds[0].Type.Set.IDs)...)
	}
	if s.Role == archive.PrefabState {
		for i, id := range s.IDs {
			s.IDs[i] = archive.ID(keys.number(uint64(id)))
		}
	}
}

// base returns the first value of one of the source's types, unless its rows are carried.
func (s *source) base(bound *Bound) raw.Pointer {
	switch s.Role {
	case archive.Component:
		return bound.Type.Base(s.table.ID)
	case archive.Resource:
		return bound.Type.Value
	default:
		return bound.Type.Set.Base
	}
}

// viewable reports whether a snapshot's column of the type is the world's own memory. References to prefabs are renumbered,
// and a tracked type would otherwise be searched whole for references to transient entities.
func (bound *Bound) viewable() bool {
	t := bound.Schema.Type
	return bound.Plan.Plain() && !t.Holds(archive.Prefab) && (!bound.Type.Tracked || !t.Holds(archive.Entity))
}

// scrub takes the references to transient entities out of a column, which then has memory of its own.
func (b *Binding) scrub(c *archive.Column, rows int) {
	if len(b.World.Transients.Records) > 1 {
		b.view.scrubber.Column(c, rows, func(ref uint64) bool { return storage.Entity(ref).Transient() })
	}
}

func (b *Binding) readColumn(s *source, c *archive.Column, bound *Bound, keys *Keys) error {
	switch n := len(s.IDs); {
	case s.carried != nil:
		from := &s.carried.Columns[0]
		c.Data = append(c.Data[:0], from.Data...)
		c.Ends = from.Ends
	case bound.Plan == nil:
		c.Data = c.Data[:0]
		c.Ends = c.Ends[:0]
		for _, row := range raw.Slice[string](s.base(bound), n) {
			c.Data = append(c.Data, row...)
			c.EndRow()
		}
	case bound.viewable():
		c.Data = bound.Plan.View(s.base(bound), n)
	default:
		if row, err := b.view.encoder.Column(c, bound.Plan, s.base(bound), n); err != nil {
			return govalue.Locate(err, c.Schema.Name, s.Role, s.IDs[row])
		}
	}
	keys.remapper.Column(c, len(s.IDs))
	b.scrub(c, len(s.IDs))
	return nil
}

// numberCommands puts the game's commands, which it numbers from 0, behind the unknown ones.
func (b *Binding) numberCommands() {
	ahead := 0
	for _, t := range b.carried {
		if t.Role == archive.Command {
			ahead += len(t.IDs)
		}
	}
	for _, s := range b.view.all {
		if ahead > 0 && s.Role == archive.Command && s.carried == nil {
			for i := range s.IDs {
				s.IDs[i] += archive.ID(ahead)
			}
		}
	}
}
