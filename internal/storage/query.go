package storage

import "slices"

// MaxTerms is how many values one query can yield.
const MaxTerms = 8

// A Query finds entities by the types that they have, in runs of contiguous rows. The saved ones come first.
type Query struct {
	World   *World
	Terms   []*Type // the values to yield; each is also in With unless it is optional
	With    []*Type
	Without []*Type
	AnyOf   [][]*Type
	Written []*Type  // the tracked terms that a loop may write
	Changes *Changes // nil unless it keeps only what is modified

	tables  []*Table // those that can match, sorted
	saved   int      // how many of them are not transient
	matches []bool   // by table ID
	seen    int      // how many of the world's live tables it has looked at
	sweeps  int      // [World.Sweeps] when it started to count those

	rowWise     bool    // a sparse set takes part, so that rows of one table differ
	oneByOne    bool    // a term is in a sparse set, so that no two rows are contiguous
	setsWith    []*Type // those in With that are not components
	setsWithout []*Type
	setsAnyOf   [][]*Type // the groups that have such a type
	skipped     []place   // memory for [Cursor.places]
}

// Begin starts a loop, which the caller must end with [World.EndLoop]. c must be zero.
func (q *Query) Begin(c *Cursor) {
	c.written = q.Written
	if q.Changes == nil {
		q.beginReading(c)
		return
	}
	c.found = q.beginChanges(c)
}

// beginReading starts a loop that leaves the query's changes as they are.
func (q *Query) beginReading(c *Cursor) {
	if q.Changes != nil {
		q.Changes.spare = q.beginChanges(c)
		return
	}
	q.update()
	q.World.BeginLoop()
	if q.rowWise {
		q.chooseWalk(c)
	}
}

func (w *World) refuseChangesInParallel() {
	if w.inParallel {
		panic("ecs: a query with Modified is used inside Parallel, where no loop comes before another; use it before or after")
	}
}

func (q *Query) beginChanges(c *Cursor) *found {
	q.World.refuseChangesInParallel()
	q.update()
	q.World.BeginLoop()
	f := q.Changes.findIn(q)
	c.walk = onlyPlaces
	c.places = f.modified
	return f
}

// chooseWalk lets the smallest side drive. It goes by the saved entities alone, so a loaded world makes the same choice.
func (q *Query) chooseWalk(c *Cursor) {
	c.walk = eachRow
	least := 0
	for _, t := range q.tables[:q.saved] {
		least += len(t.IDs)
	}
	for _, ty := range q.setsWith {
		if len(ty.Set.IDs) < least {
			c.walk = eachOfSet
			c.driver = &ty.Set
			least = len(ty.Set.IDs)
		}
	}
	if !q.oneByOne && len(q.setsWith)+len(q.setsAnyOf) == 0 {
		q.listSkipped(c, least)
	}
}

// listSkipped finds the rows that a query is without, if they are so few that sorting them beats testing all.
func (q *Query) listSkipped(c *Cursor, rows int) {
	const few = 16
	count := 0
	for _, ty := range q.setsWithout {
		count += len(ty.Set.IDs) + len(ty.TransientSet.IDs)
	}
	if count*few > rows && count > 0 {
		return
	}
	w := q.World
	// A loop of this query that is under way has listed the very same rows, so the memory can be shared.
	var places []place
	if !w.inParallel {
		places = q.skipped[:0]
	}
	for _, ty := range q.setsWithout {
		for _, set := range [...]*Set{&ty.Set, &ty.TransientSet} {
			for _, e := range set.IDs {
				if r := w.Find(e); q.matches[r.Table] {
					places = append(places, placeOf(r.Table, int(r.Row)))
				}
			}
		}
	}
	slices.Sort(places)
	if !w.inParallel {
		q.skipped = places
	}
	c.walk = aroundPlaces
	c.places = places
}

func (q *Query) update() {
	w := q.World
	if w.inParallel {
		w.Shared.Lock()
		defer w.Shared.Unlock()
	}
	if q.seen < len(w.live) || q.sweeps != w.Sweeps {
		q.refresh()
	}
}

// Count returns the number of entities that a loop would visit.
func (q *Query) Count() (n int) {
	q.update()
	if !q.rowWise && q.Changes == nil {
		for _, t := range q.tables {
			n += len(t.IDs)
		}
		return n
	}
	var c Cursor
	q.beginReading(&c)
	for q.Next(&c) {
		n += len(c.IDs)
	}
	q.World.endReading()
	return n
}

// First moves a zero cursor to the first run, and returns the first entity there, or 0.
func (q *Query) First(c *Cursor) Entity {
	q.beginReading(c)
	q.World.endReading()
	if !q.Next(c) {
		return 0
	}
	for _, ty := range q.Written {
		q.World.Yielded(ty, c.IDs[0])
	}
	return c.IDs[0]
}

// Contains reports whether a loop would visit e.
func (q *Query) Contains(e Entity) bool {
	if !q.Matches(e) {
		return false
	}
	if q.Changes == nil {
		return true
	}
	q.World.refuseChangesInParallel()
	return q.Changes.hasIn(q.World, e)
}

// Matches reports whether e has the types that the query asks for, modified or not.
func (q *Query) Matches(e Entity) bool {
	return q.World.Find(e) != nil && q.Accepts(func(ty *Type) bool { return ty.Get(e) != nil })
}

// Accepts reports whether a living entity with the types that has reports would be visited.
func (q *Query) Accepts(has func(*Type) bool) bool { return q.accepts(has, has) }

// Types returns every type that the query mentions.
func (q *Query) Types() []*Type {
	return slices.Concat(q.Terms, q.With, q.Without, slices.Concat(q.AnyOf...))
}

func inSet(ty *Type) bool { return ty.Role != Component }

func (q *Query) classify() {
	q.oneByOne = slices.ContainsFunc(q.Terms, inSet)
	q.rowWise = slices.ContainsFunc(q.Types(), inSet)
	inTable := func(ty *Type) bool { return !inSet(ty) }
	q.setsWith = slices.DeleteFunc(slices.Clone(q.With), inTable)
	q.setsWithout = slices.DeleteFunc(slices.Clone(q.Without), inTable)
	q.setsAnyOf = slices.DeleteFunc(slices.Clone(q.AnyOf), func(group []*Type) bool { return !slices.ContainsFunc(group, inSet) })
}

// refresh takes note of the tables that were made or dropped since the last.
func (q *Query) refresh() {
	w := q.World
	if q.seen == 0 {
		q.classify()
	}
	if q.sweeps != w.Sweeps {
		q.tables = nil
		q.seen = 0
		q.sweeps = w.Sweeps
		clear(q.matches)
	}
	q.matches = append(q.matches, make([]bool, len(w.Tables)-len(q.matches))...)
	sorted := len(q.tables)
	for _, t := range w.live[q.seen:] {
		if q.accepts(func(ty *Type) bool { return inSet(ty) || t.Has(ty) }, t.Has) {
			q.matches[t.ID] = true
			q.tables = append(q.tables, t)
		}
	}
	q.seen = len(w.live)
	SortTail(q.tables, sorted, (*Table).Compare)
	q.saved = len(q.tables)
	for q.saved > 0 && q.tables[q.saved-1].Transient {
		q.saved--
	}
}

// SortTail sorts a list whose first elements are sorted already. It compares little if the rest are few.
func SortTail[E any](list []E, sorted int, compare func(a, b E) int) {
	const few = 256
	if len(list)-sorted > few {
		slices.SortFunc(list, compare)
		return
	}
	for i := sorted; i < len(list); i++ {
		next := list[i]
		at, _ := slices.BinarySearchFunc(list[:i], next, compare)
		copy(list[at+1:i+1], list[at:i])
		list[at] = next
	}
}

// accepts applies the filters to something that may have some types, and surely has some.
func (q *Query) accepts(may, surely func(*Type) bool) bool {
	for _, ty := range q.With {
		if !may(ty) {
			return false
		}
	}
	for _, group := range q.AnyOf {
		if !slices.ContainsFunc(group, may) {
			return false
		}
	}
	return !slices.ContainsFunc(q.Without, surely)
}

// acceptsRow is given an entity of one of the query's tables.
func (q *Query) acceptsRow(e Entity) bool {
	for _, ty := range q.setsWith {
		if ty.SetOf(e).Row(e) < 0 {
			return false
		}
	}
	for _, ty := range q.setsWithout {
		if ty.SetOf(e).Row(e) >= 0 {
			return false
		}
	}
	for _, group := range q.setsAnyOf {
		if !slices.ContainsFunc(group, func(ty *Type) bool { return ty.Get(e) != nil }) {
			return false
		}
	}
	return true
}
