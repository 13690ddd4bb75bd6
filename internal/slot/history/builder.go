package history

import (
	"cmp"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A lineage is what was found of one, whether or not any moment of it can be restored.
type lineage struct {
	Timeline
	checkpoints, chunks []*finding
	aliases             []uint64 // the lineages in the names of its blobs

	newest        slot.Stamp // that any of its blobs tells of, even one that cannot be used
	lastStamped   uint64     // the highest sequence number whose stamp is known
	lastUnstamped uint64     // the highest sequence number whose stamp is not known
	edited        bool       // it is one checkpoint that was edited, so its stamp cannot be trusted
	fork          bool       // it is one checkpoint of another copy of the save
	age           int        // 0 unless an envelope names it as replaced; then higher for older ones
}

// A builder joins findings into timelines.
type builder struct {
	*History
	slot      *slot.Slot
	env       archive.Env
	byID      map[uint64]*lineage
	envelopes []*archive.Envelope
}

var errMissing = fault.Corrupt("it is missing")

func (b *builder) build(findings []*finding) {
	b.byID = map[uint64]*lineage{}
	if b.head == nil {
		b.damaged(b.slot.Name, errMissing)
	} else {
		findings = append([]*finding{b.head}, findings...)
	}
	for _, f := range findings {
		b.add(f)
	}
	for _, l := range b.lineages { // The forks that this adds are left out.
		b.join(l)
	}
	b.order()
}

func (b *builder) damaged(name string, err error) { b.Damage = append(b.Damage, Damage{name, err}) }

func (b *builder) newLineage(id uint64) *lineage {
	l := &lineage{Timeline: Timeline{Lineage: id, slot: b.slot, env: b.env}, aliases: []uint64{id}}
	b.lineages = append(b.lineages, l)
	return l
}

func (b *builder) add(f *finding) {
	if f.err != nil {
		b.damaged(f.name, f.err)
	}
	if !f.blob.Chunk && !f.stamped && !f.unread {
		return
	}
	l := b.byID[f.lineage]
	if l == nil {
		l = b.newLineage(f.lineage)
		b.byID[f.lineage] = l
	}
	if f.stamped && f.seq >= l.lastStamped {
		l.lastStamped = f.seq
		l.newest = f.stamp
	}
	if f.blob.Chunk {
		l.chunks = append(l.chunks, f)
		if !f.stamped {
			l.lastUnstamped = max(l.lastUnstamped, f.seq)
		}
		return
	}
	b.envelopes = append(b.envelopes, &f.envelope)
	l.edited = f.checkpoint.Edited
	if f != b.head {
		l.aliases = append(l.aliases, f.blob.Lineage)
	}
	if f.err == nil {
		l.checkpoints = append(l.checkpoints, f)
	}
}

// join follows the hashes from each checkpoint of a lineage, and makes its moments.
func (b *builder) join(l *lineage) {
	slot.SortStably(l.checkpoints, func(x, y *finding) int {
		return cmp.Or(cmp.Compare(x.seq, y.seq), falseFirst(x == b.head, y == b.head))
	})
	sound := map[slot.Blob]*finding{}
	for _, f := range l.chunks {
		if f.err == nil {
			sound[f.blob] = f
			l.Timeline.chunks = append(l.Timeline.chunks, f.blob)
		}
	}
	w := walk{builder: b, lineage: l, sound: sound}
	for _, f := range l.checkpoints {
		w.follow(f.seq)
		w.arrive(f)
	}
	w.follow(math.MaxUint64)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// A walk goes along one lineage.
type walk struct {
	*builder
	lineage   *lineage
	sound     map[slot.Blob]*finding
	open      bool // the last moment is the state at seq and hash
	seq, hash uint64
}

// follow adds the moments of the chunks that lead on, up to a number.
func (w *walk) follow(last uint64) {
	if !w.open {
		return
	}
	l := w.lineage
	for _, blob := range slot.Route(l.Timeline.chunks, w.seq, math.MaxUint64) {
		f := w.sound[blob]
		if blob.Seq > last {
			return
		}
		if f.prev != w.hash {
			w.damaged(f.name, fault.New(fault.ErrDiverged, "it continues another copy of this save"))
			w.open = false
			return
		}
		for _, m := range f.moments {
			l.add(m, false)
		}
		w.seq = f.seq
		w.hash = f.hash
	}
	if w.seq < last {
		w.stopAtGap(last)
	}
}

// stopAtGap reports the next chunk as missing, if there are later ones before the given checkpoint's number. Without
// any, the chunks gave way to a full store. The one that a second store keeps for its own sake does not count.
func (w *walk) stopAtGap(last uint64) {
	later, nextIsDamaged := false, false
	for _, f := range w.lineage.chunks {
		isAnchor := f.seq == last && f.blob.Elsewhere
		if w.seq < f.seq && f.seq <= last && !isAnchor {
			later = true
		}
		if f.err != nil && f.blob.First() == w.seq+1 {
			nextIsDamaged = true
		}
	}
	if later && !nextIsDamaged {
		w.damaged(slot.Blob{Slot: w.slot.Name, Chunk: true, Lineage: w.lineage.Lineage, Seq: w.seq + 1}.Name(), errMissing)
	}
	w.open = false
}

// arrive adds a checkpoint, which holds the last moment if the chunks lead to it, and otherwise a new one.
func (w *walk) arrive(f *finding) {
	l := w.lineage
	reached := w.open && f.seq == w.seq
	switch {
	case w.open && !reached:
		return // A compacted chunk spans it, so it is of no use.
	case reached && f.hash != w.hash:
		w.damaged(f.name, fault.New(fault.ErrDiverged, "it is from another copy of this save than the log is"))
		fork := w.newLineage(l.Lineage)
		fork.aliases = l.aliases
		fork.newest = f.stamp
		fork.lastStamped = f.seq
		fork.fork = true
		fork.addCheckpoint(f, false, f == w.head)
	default:
		l.addCheckpoint(f, reached, f == w.head)
		w.open = true
		w.seq = f.seq
		w.hash = f.hash
	}
}

func (t *Timeline) addCheckpoint(f *finding, reached, current bool) {
	if !reached {
		t.add(Moment{Stamp: f.stamp, Seq: f.seq}, true)
	}
	m := &t.Moments[len(t.Moments)-1]
	m.Checkpoint = true
	t.bases = append(t.bases, base{name: f.name, seq: f.seq, moment: len(t.Moments) - 1, archive: f.checkpoint.Archive})
	t.Game = f.game
	t.GameVersion = f.gameVersion
	t.Current = t.Current || current
}

func (t *Timeline) add(m Moment, afterGap bool) {
	if len(t.Moments) > 0 {
		m.Follows = follows(&t.Moments[len(t.Moments)-1], &m, afterGap)
	}
	t.Moments = append(t.Moments, m)
}

func follows(before, m *Moment, afterGap bool) Follows {
	switch {
	case m.Branch != before.Branch:
		return Branching
	case afterGap:
		return AfterGap
	case m.Number > before.Number+1:
		return Coarsely
	}
	return Directly
}

// order sorts the lineages by what the envelopes say, and trusts the clock only where they are silent.
func (b *builder) order() {
	ages, pinned := map[uint64]int{}, map[uint64]bool{}
	for _, e := range b.envelopes {
		generations := slot.Generations(e)
		for i, g := range generations {
			ages[g.Lineage] = max(ages[g.Lineage], len(generations)-i)
			pinned[g.Lineage] = pinned[g.Lineage] || g.Keeping == slot.Pinned
		}
	}
	for _, l := range b.lineages {
		for _, id := range l.aliases {
			l.age = max(l.age, ages[id])
			l.Pinned = l.Pinned || pinned[id]
		}
	}
	slot.SortStably(b.lineages, func(x, y *lineage) int {
		return cmp.Or(x.age-y.age, falseFirst(x.edited, y.edited), compareTimes(y.newest, x.newest), cmp.Compare(x.Lineage, y.Lineage))
	})
	for _, l := range b.lineages {
		if l.Current {
			b.Timelines = slices.Insert(b.Timelines, 0, &l.Timeline)
		} else if len(l.Moments) > 0 {
			b.Timelines = append(b.Timelines, &l.Timeline)
		}
	}
}

func compareTimes(a, b slot.Stamp) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Tick, b.Tick))
}
