package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Commit is a moment that a slot can go back to.
type Commit struct {
	Tick       uint64
	Time       int64 // milliseconds since 1970; 0 if unknown
	Label      string
	Bytes      int  // of its patch; 0 if only a checkpoint holds it
	Checkpoint bool // a checkpoint holds just this moment
	// Generation is 0 for the present one, and counts up into the past. Whatever replaces a save, such as
	// persist.Save or a migration, starts one, as does going back, and ticks may start again with it.
	Generation int
	Link       Link
	Played     time.Duration // since its lineage began; 0 in format 1
	Format2    bool          // it is in a log of format 2, which knows its play time and whether commits were left out

	timeline *history.Timeline
	moment   int
}

// A Link says how a commit follows the one before it.
type Link string

// The links.
const (
	Direct      Link = ""
	Start       Link = "start"      // it is the oldest commit
	Coarse      Link = "coarse"     // the commits between were compacted away
	Gap         Link = "gap"        // the commits between are damaged or were deleted
	Rewind      Link = "rewind"     // the game went back
	Replacement Link = "generation" // the save was replaced
)

var links = map[history.Follows]Link{history.Coarsely: Coarse, history.AfterGap: Gap, history.Branching: Rewind}

// A History is the commits that a slot held when it was read. It reads their blobs again when it needs them, so a
// running game may have dropped one meanwhile. It is safe for concurrent use.
type History struct {
	Commits []Commit // oldest first; never empty
	Damage  []string // why commits are left out

	format   string
	ancestry []int // the positions of the commits that led to the newest, within its lineage
	mu       sync.Mutex
	job      *job // that the timelines report to
}

// History reads every blob of the slot. A plain save has one commit. Generations of another game are
// left out.
func (s *Source) History(ctx context.Context) (*History, error) {
	h := &History{}
	err := h.work(ctx, "reading the log", 0, func(*job) error {
		from := s.paced(h.pause)
		found, err := s.readHistory(ctx, from, false)
		if err == nil && len(found.Timelines) == 0 {
			var inner *slot.Slot
			inner, err = unbundled(ctx, from)
			if inner != nil && err == nil {
				from = inner
				found, err = s.readHistory(ctx, from, true)
			}
		}
		if err != nil {
			return err
		}
		if err := found.Refusal(); err != nil {
			return err
		}
		if _, err := from.Summary(ctx); errors.Is(err, store.ErrNotFound) {
			return err // its log is elsewhere
		}
		h.fill(ctx, found, from)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

// codecOf returns the codec of a slot's checkpoint, which may be damaged.
func codecOf(ctx context.Context, from *slot.Slot) archive.Codec {
	data, _, _ := from.Store.Get(ctx, from.Name)
	data, _ = from.Expand(data, from.Env)
	for _, codec := range from.Codecs {
		if !archive.Binary.Detect(data) && codec.Detect(data) {
			return codec
		}
	}
	return archive.Binary
}

func (h *History) fill(ctx context.Context, found *history.History, from *slot.Slot) {
	damage, _ := splitEvidence(found)
	h.Damage = sentences(damage, nil)
	if codec := found.Head().Codec; codec != nil {
		h.format = codec.Name()
	} else {
		h.format = codecOf(ctx, from).Name()
	}
	current := found.Timelines[0]
	timelines := slices.DeleteFunc(slices.Clone(found.Timelines), func(t *history.Timeline) bool { return t.Game != current.Game && t.Game != "" })
	history.Generations(timelines, func(t *history.Timeline, i, generation int) {
		m := &t.Moments[i]
		c := Commit{
			Tick: m.Tick, Time: m.Time, Label: m.Label, Bytes: m.Size, Checkpoint: m.Checkpoint, Generation: generation,
			Link: links[m.Follows], Played: time.Duration(m.Played) * time.Millisecond, Format2: t.Moments[len(t.Moments)-1].Number > 0,
			timeline: t, moment: i,
		}
		if len(h.Commits) == 0 {
			c.Link = Start
		} else if i == 0 {
			c.Link = Replacement
		}
		h.Commits = append(h.Commits, c)
	})
	for _, i := range current.Ancestry() {
		h.ancestry = append(h.ancestry, len(h.Commits)-len(current.Moments)+i)
	}
}

// A Reach says how far back the history of the present lineage goes.
type Reach struct {
	Commits int
	Oldest  Commit
	Played  time.Duration // from the oldest commit to the newest
	// Fine is the oldest commit from which none has been compacted away. It is Oldest if the history is nowhere coarse.
	Fine      Commit
	WidestGap time.Duration // between two commits with others compacted away between them
}

// Reach returns false for a log of format 1, which does not know its play time.
func (h *History) Reach() (Reach, bool) {
	newest := h.Commits[len(h.Commits)-1]
	commits := h.Commits[len(h.Commits)-1-newest.moment:]
	r := Reach{Commits: len(commits), Oldest: commits[0], Fine: commits[0], Played: newest.Played - commits[0].Played}
	for i, c := range commits {
		if i > 0 && c.Link == Coarse {
			r.Fine = c
			r.WidestGap = max(r.WidestGap, c.Played-commits[i-1].Played)
		}
	}
	return r, newest.Format2
}

func (h *History) work(ctx context.Context, stage string, total int, f func(*job) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return work(ctx, stage, total, func(j *job) error {
		h.job = j
		return f(j)
	})
}

func (h *History) pause() { h.job.pause() }

// Find returns the position of the newest commit at or before a tick. A tick outside the history is an
// error that says which are kept.
func (h *History) Find(tick uint64) (int, error) {
	newest := h.Commits[len(h.Commits)-1].Tick
	for _, i := range slices.Backward(h.ancestry) {
		if h.Commits[i].Tick <= tick && tick <= newest {
			return i, nil
		}
	}
	oldest, passed := newest, false
	for i, c := range slices.Backward(h.Commits) {
		// A generation that went further than the present one still has the later ticks.
		passed = passed || c.Tick >= tick
		if passed && c.Tick <= tick {
			return i, nil
		}
		oldest = min(oldest, c.Tick)
	}
	if !passed {
		return 0, fmt.Errorf("there is no tick %d yet: the newest is %d", tick, newest)
	}
	return 0, fmt.Errorf("tick %d is no longer kept: the oldest is %d", tick, oldest)
}

// replay returns the archive of commit i, which the next call changes.
func (h *History) replay(ctx context.Context, i int) (*archive.Archive, error) {
	if i < 0 || i >= len(h.Commits) {
		return nil, fmt.Errorf("there is no commit %d among the %d that are kept", i, len(h.Commits))
	}
	c := &h.Commits[i]
	a, err := c.timeline.At(ctx, c.moment)
	if errors.Is(err, history.ErrGone) {
		return nil, fmt.Errorf("tick %d: %w; a running game thins out and drops old commits", c.Tick, err)
	}
	return a, err
}

func (h *History) keep(ctx context.Context, i int) (*World, error) {
	a, err := h.replay(ctx, i)
	if err != nil {
		return nil, err
	}
	w := NewWorld(a.Clone())
	detach(w.Archive)
	w.Format = h.format
	return w, nil
}

// At returns the world of Commits[i].
func (h *History) At(ctx context.Context, i int) (w *World, err error) {
	err = h.work(ctx, "replaying", 0, func(*job) error {
		w, err = h.keep(ctx, i)
		return err
	})
	return w, err
}

// Changes is [Diff] from the commit before to Commits[i]. Nothing comes before the first, so it has none.
func (h *History) Changes(ctx context.Context, i int, yield func(Change) bool) error {
	before, err := h.At(ctx, max(i-1, 0))
	if err != nil {
		return err
	}
	after, err := h.At(ctx, i)
	if err != nil {
		return err
	}
	return Diff(ctx, before, after, yield)
}

// walk calls f with the world of each commit from the given one on, until it returns false. A world is
// valid only during the call. An error of f that is a fault in a query or path is returned only if
// every commit has it, since an earlier generation may have other schemas. A commit that a running game has dropped
// since the history was read is passed over.
func (h *History) walk(ctx context.Context, from int, f func(i int, w *World) (more bool, err error)) error {
	from = max(from, 0)
	return h.work(ctx, "replaying", len(h.Commits)-from, func(j *job) error {
		var last *World
		var misfit error
		fitted := false
		for i := from; i < len(h.Commits); i++ {
			j.done = i - from
			j.pause()
			a, err := h.replay(ctx, i)
			if errors.Is(err, history.ErrGone) {
				continue
			} else if err != nil {
				return err
			}
			w := NewWorld(a)
			if last != nil && slices.Equal(last.Archive.Schemas, a.Schemas) {
				w.names = last.names
			}
			last = w
			more, err := f(i, w)
			if _, ok := errors.AsType[*SyntaxError](err); ok {
				misfit = err
				continue
			}
			fitted = true
			if err != nil || !more {
				return err
			}
		}
		if fitted {
			return nil
		}
		return misfit
	})
}

// A Sample is a value at one commit.
type Sample struct {
	Commit  int
	Tick    uint64
	Present bool
	Number  float64 // NaN unless the value is a number
	Text    string
}

const sampleLimit = 200

// Series returns the value at a path for one ID, as [World.Cell] takes it, at every commit.
func (h *History) Series(ctx context.Context, id archive.ID, path string) ([]Sample, error) {
	return h.SeriesBy(ctx, path, func(*World) archive.ID { return id })
}

// SeriesBy is [History.Series] for a row whose ID differs between commits, as that of a prefab can.
func (h *History) SeriesBy(ctx context.Context, path string, idIn func(*World) archive.ID) ([]Sample, error) {
	var samples []Sample
	err := h.walk(ctx, 0, func(i int, w *World) (bool, error) {
		samples = append(samples, Sample{Commit: i, Tick: h.Commits[i].Tick, Number: math.NaN()})
		p, err := w.Path(path)
		if err != nil {
			return true, err
		}
		if c, row := w.search(idIn(w), p.Schema); c != nil {
			s := &samples[len(samples)-1]
			s.Text, s.Present = p.textIn(c.Row(row), sampleLimit)
			if n, ok := p.settled(false).first(c.Row(row)); ok && encoded.IsNumber(n.Type) {
				s.Number = floatOf(n.Type, n.Data)
			}
		}
		return true, nil
	})
	return samples, err
}
