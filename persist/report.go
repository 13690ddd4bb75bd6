package persist

import (
	"cmp"
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
	"github.com/cairn-ecs/cairn/persist/internal/refs"
)

// A Report says what loading found, and what it had to do. A path is the name of a type, or of a place
// within it, as in "Bag.Items[].Count". Paths and names are sorted.
type Report struct {
	_ struct{} // so that fields can be added
	Recovery
	// Renamed lists the types, fields, variants and enum members that were saved under earlier names.
	Renamed []Rename
	// Defaulted has the paths of the fields and resources that the save lacks.
	Defaulted []string
	// Converted has the paths of what changed its type, numbering or storage with no loss.
	Converted []string
	// Dropped has the paths of the saved fields and types that the game declared dropped.
	Dropped []string
	// Migrated lists the migrations that ran.
	Migrated []Migration
	// Unknown names the saved types that the game does not know. Their data is kept, and saved again.
	Unknown []string
	// MissingPrefabs has the keys that the save refers to and the game's catalogue lacks.
	MissingPrefabs []string
	// Dangling lists the references to entities that are not alive in the save. They stay dead, and an
	// edge of a relation to such an entity is removed.
	Dangling []Reference
	// Cut lists the edges that were removed since no world could hold them, as an edited save may have:
	// one with no target, a second to one target, and one in each cycle of parents.
	Cut []Reference
	// Rejected has an error for each saved value in which [Salvage] put zero for a part that its own
	// unmarshaler or [Encoding] refuses.
	Rejected []error
	// Entities is set by [Merge]. It has, for each entity of the save, the one that it became.
	Entities map[ecs.Entity]ecs.Entity
}

// A Rename is something that was saved under an earlier name.
type Rename struct {
	_    struct{} // so that fields can be added
	Path string
	Was  string // the saved name of the last part of Path
}

// A Migration is the steps that took one type, or the whole world, from one version to another.
type Migration struct {
	_        struct{} // so that fields can be added
	Type     string   // empty for the whole world, whose versions are the game's
	From, To int
}

// A Reference is an entity that a loaded value holds.
type Reference struct {
	_      struct{}   // so that fields can be added
	Type   string     // the name of the value's type
	Holder ecs.Entity // the entity in the world that has the value; zero if the type is not on entities
	Target ecs.Entity // as the save has it
}

func newReport(b *binding.Binding, a *archive.Archive, j *evolve.Journal, dangling, cut []refs.Reference) Report {
	r := Report{Unknown: j.Unknown, MissingPrefabs: b.MissingPrefabs(a), Dangling: references(dangling), Cut: references(cut)}
	sort.Slice(j.Notes, func(i, k int) bool {
		x, y := j.Notes[i], j.Notes[k]
		return cmp.Or(cmp.Compare(x.Path, y.Path), int(x.Action)-int(y.Action), cmp.Compare(x.Old, y.Old)) < 0
	})
	for _, note := range slices.Compact(j.Notes) {
		switch note.Action {
		case convert.Renamed:
			r.Renamed = append(r.Renamed, Rename{Path: note.Path, Was: note.Old})
		case convert.Defaulted:
			r.Defaulted = append(r.Defaulted, note.Path)
		case convert.Converted, convert.Unnamed:
			r.Converted = append(r.Converted, note.Path)
		case convert.Dropped:
			r.Dropped = append(r.Dropped, note.Path)
		}
	}
	r.Converted = slices.Compact(r.Converted)
	for _, m := range j.Migrated {
		r.Migrated = append(r.Migrated, Migration{Type: m.Name, From: m.From, To: m.To})
	}
	sort.SliceStable(r.Migrated, func(i, k int) bool { return r.Migrated[i].Type < r.Migrated[k].Type })
	return r
}

func references(found []refs.Reference) (list []Reference) {
	list = slices.Grow(list, len(found))
	for _, ref := range found {
		list = append(list, Reference{Type: ref.Type, Holder: binding.Entity(ref.Holder), Target: binding.Entity(ref.Target)})
	}
	return list
}
