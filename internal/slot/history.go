package slot

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A History is everything that can be proved from the blobs of a slot. It is held in memory, so it does
// not change with the store.
type History struct {
	Timelines []*Timeline // the current one, if NAME can be read, and then the others, newest first
	Damage    []Damage

	strands []*strand // newest first
	head    error     // of decoding NAME
	unsure  bool      // something newer than any known stamp may be lost
}

// Damage is what is wrong with one blob.
type Damage struct {
	Name string
	Err  error
}

// A strand is what was found of one lineage.
type strand struct {
	Timeline
	links   []link
	aliases []uint64 // the lineages in the names of its blobs
	newest  Stamp    // that any of its blobs tells of, even one that cannot be used
	known   uint64   // the highest sequence number whose stamp is known
	blind   uint64   // the highest whose stamp is not
	edited  bool     // it is one checkpoint, whose stamp cannot be trusted
	age     int      // 0 unless an envelope names it as replaced; then higher for older ones
}

// A link is a sound chunk or checkpoint.
type link struct {
	name  string
	seq   uint64
	chunk *Chunk
	base  *archive.Archive
	head  bool
}

// ReadHistory verifies every blob of the slot. Damage is no error.
func (s *Slot) ReadHistory(ctx context.Context) (*History, error) {
	b, err := s.Gather(ctx)
	if err != nil {
		return nil, err
	}
	return s.historyOf(ctx, b), nil
}

// Refusal returns why a game should not use the history: it is empty, or NAME is whole but unreadable, and
// an older build must not go back behind that.
func (h *History) Refusal() error {
	if h.head != nil && !Salvageable(h.head) || len(h.Timelines) == 0 {
		return cmp.Or(h.head, fault.Corrupt("the checkpoint is gone, and no earlier one is sound"))
	}
	return nil
}

// A survey builds a history.
type survey struct {
	History
	slot      *Slot
	env       archive.Env
	budget    int // of bytes that blobs may still expand to
	lineages  map[uint64]*strand
	envelopes []archive.Envelope
}

func (s *Slot) historyOf(ctx context.Context, b *Bundle) *History {
	v := &survey{slot: s, env: s.WithFiles(ctx, s.env()), lineages: map[uint64]*strand{}}
	v.budget = logBudget(v.env.Limits)
	if b.Head == nil {
		v.unsure = true
		v.damaged(b.Name, fault.Corrupt("it is missing"))
	} else {
		v.checkpoint(b.Name, b.Head, 0, true)
	}
	for _, f := range b.Files {
		if f.Chunk {
			v.chunk(f)
		} else {
			v.checkpoint(f.Name(), f.Data, f.Lineage, false)
		}
		v.env.Yield()
	}
	for _, t := range v.strands { // not the forks that this adds
		v.join(b.Name, t)
	}
	v.order()
	return &v.History
}

func (v *survey) damaged(name string, err error) { v.Damage = append(v.Damage, Damage{name, err}) }

func (v *survey) strand(lineage uint64) *strand {
	if v.lineages[lineage] == nil {
		v.lineages[lineage] = &strand{Timeline: Timeline{Lineage: lineage, env: v.env}, aliases: []uint64{lineage}}
		v.strands = append(v.strands, v.lineages[lineage])
	}
	return v.lineages[lineage]
}

func (t *strand) saw(seq uint64, stamp Stamp) {
	if seq >= t.known {
		t.known, t.newest = seq, stamp
	}
}

func (v *survey) checkpoint(name string, data []byte, named uint64, head bool) {
	env := v.env
	env.Limits.Bytes = max(min(env.Limits.WithDefaults().Bytes, v.budget), 1)
	c, err := v.slot.Decode(data, env)
	v.budget -= max(c.Size-len(data), 0)
	a := c.Archive
	if err != nil {
		if v.damaged(name, err); head {
			v.head = err
		}
		if a, _ = v.slot.head(data, env); a == nil {
			v.unsure = v.unsure || head
			return
		}
	}
	e := a.Envelope
	v.envelopes = append(v.envelopes, e)
	if c.Edited {
		e.Lineage = xxhash.Sum64(data) // as when it is kept: no chunk continues it
	}
	t := v.strand(e.Lineage)
	t.edited = c.Edited
	if t.saw(e.Seq, stampOf(a)); !head {
		t.aliases = append(t.aliases, named)
	}
	if err == nil {
		t.links = append(t.links, link{name: name, seq: e.Seq, base: a, head: head})
	}
}

func (v *survey) chunk(f File) {
	t := v.strand(f.Lineage)
	c, err := v.slot.openChunk(f.Blob, f.Data, v.env, v.budget)
	if c != nil {
		v.budget -= max(c.Size-len(f.Data), 0)
		t.saw(f.Seq, c.Stamp)
	} else {
		t.blind = max(t.blind, f.Seq)
	}
	if err != nil {
		v.damaged(f.Name(), err)
		t.links = append(t.links, link{name: f.Name(), seq: f.Seq})
		return
	}
	t.links = append(t.links, link{name: f.Name(), seq: f.Seq, chunk: c})
}

// join follows the hashes from each checkpoint of a strand, and makes its moments.
func (v *survey) join(slot string, t *strand) {
	// A checkpoint comes after the chunk with its number, and NAME after a copy of it.
	rank := func(l link) int { return count(l.base != nil) + count(l.head) }
	sort.Slice(t.links, func(i, j int) bool {
		a, b := t.links[i], t.links[j]
		return cmp.Or(cmp.Compare(a.seq, b.seq), rank(a)-rank(b), cmp.Compare(a.name, b.name)) < 0
	})
	var end position
	open := false // the last moment is the state at end
	for _, l := range t.links {
		switch {
		case l.base != nil && open && l.seq == end.seq && l.base.Envelope.Hash != end.hash:
			v.damaged(l.name, fault.New(fault.ErrDiverged, "it is from another copy of this save than the log is"))
			fork := &strand{Timeline: Timeline{Lineage: t.Lineage, env: v.env}, aliases: t.aliases, newest: stampOf(l.base)}
			fork.begin(l, false)
			v.strands = append(v.strands, fork)
		case l.base != nil:
			t.begin(l, open && l.seq == end.seq)
			open, end.seq, end.hash = true, l.seq, l.base.Envelope.Hash
		case !open || l.seq == end.seq: // left by pruning, or behind damage that is already reported
		case l.seq != end.seq+1:
			open = false
			v.damaged(Blob{Slot: slot, Chunk: true, Lineage: t.Lineage, Seq: end.seq + 1}.Name(), fault.Corrupt("it is missing"))
		case l.chunk == nil:
			open = false
		case l.chunk.Prev != end.hash:
			open = false
			v.damaged(l.name, fault.New(fault.ErrDiverged, "it continues another copy of this save"))
		default:
			end.seq, end.hash = l.seq, l.chunk.Hash
			for _, c := range l.chunk.Commits {
				stamp := Stamp{patch.Tick(c.Patch), c.Time, l.chunk.Label}
				t.Moments = append(t.Moments, Moment{Stamp: stamp, Seq: l.seq, Size: len(c.Patch), hash: end.hash, patch: c.Patch})
			}
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// begin adds a checkpoint, which holds the last moment if reached, and otherwise a new one.
func (t *strand) begin(l link, reached bool) {
	if !reached {
		t.Moments = append(t.Moments, Moment{Stamp: stampOf(l.base), Seq: l.seq})
	}
	t.Moments[len(t.Moments)-1].base = l.base
	t.Game, t.GameVersion, t.Current = l.base.Game, l.base.GameVersion, t.Current || l.head
}

// order sorts the strands by what the envelopes say, and trusts the clock only where they are silent.
func (v *survey) order() {
	ages, pinned := map[uint64]int{}, map[uint64]bool{}
	for _, e := range v.envelopes {
		for i, old := range e.Earlier {
			ages[old.Lineage] = max(ages[old.Lineage], len(e.Earlier)-i)
			pinned[old.Lineage] = pinned[old.Lineage] || old.Pinned
		}
	}
	for _, t := range v.strands {
		for _, lineage := range t.aliases {
			t.age, t.Pinned = max(t.age, ages[lineage]), t.Pinned || pinned[lineage]
		}
	}
	sort.Slice(v.strands, func(i, j int) bool {
		a, b := v.strands[i], v.strands[j]
		return cmp.Or(a.age-b.age, count(a.edited)-count(b.edited), compareStamps(b.newest, a.newest), cmp.Compare(a.Lineage, b.Lineage)) < 0
	})
	for _, t := range v.strands {
		if t.Current {
			v.Timelines = slices.Insert(v.Timelines, 0, &t.Timeline)
		} else if len(t.Moments) > 0 {
			v.Timelines = append(v.Timelines, &t.Timeline)
		}
	}
}

func compareStamps(a, b Stamp) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Tick, b.Tick))
}
