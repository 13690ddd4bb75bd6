package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cairn-ecs/cairn/internal/slot"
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
	// persist.Save or a migration, starts one, and ticks may start again with it.
	Generation int

	timeline *slot.Timeline
	moment   int
}

// A History is the commits that a slot held when it was read. It is safe for concurrent use.
type History struct {
	Commits []Commit // oldest first; never empty
	Damage  []string // why commits are left out

	format string
	mu     sync.Mutex
	job    *job // that the timelines report to
}

// History reads every blob of the slot. A plain save has one commit. Generations of another game are
// left out.
func (s *Source) History(ctx context.Context) (*History, error) {
	h := &History{}
	err := h.work(ctx, "reading the log", 0, func(*job) error {
		from := s.paced(h.pause)
		found, err := from.ReadHistory(ctx)
		if err == nil && len(found.Timelines) == 0 {
			var inner *slot.Slot
			if inner, err = unbundled(ctx, from); inner != nil && err == nil {
				from = inner
				found, err = from.ReadHistory(ctx)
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
		setEvidenceAside(found)
		h.fill(found)
		h.format = codecOf(ctx, from).Name()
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

func (h *History) fill(found *slot.History) {
	h.Damage = sentences(found.Damage, nil)
	game := found.Timelines[0].Game
	timelines := slices.DeleteFunc(found.Timelines, func(t *slot.Timeline) bool { return t.Game != game && t.Game != "" })
	for generation, t := range slices.Backward(timelines) {
		for i, m := range t.Moments {
			h.Commits = append(h.Commits, Commit{m.Tick, m.Time, m.Label, m.Size, m.Checkpoint(), generation, t, i})
		}
	}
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
	oldest, passed := newest, false
	for i, c := range slices.Backward(h.Commits) {
		// A generation that went further than the present one still has the later ticks.
		if passed = passed || c.Tick >= tick; passed && c.Tick <= tick {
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
func (h *History) replay(i int) (*archive.Archive, error) {
	if i < 0 || i >= len(h.Commits) {
		return nil, fmt.Errorf("there is no commit %d among the %d that are kept", i, len(h.Commits))
	}
	return h.Commits[i].timeline.At(h.Commits[i].moment)
}

func (h *History) keep(i int) (*World, error) {
	a, err := h.replay(i)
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
		w, err = h.keep(i)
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
// every commit has it, since an earlier generation may have other schemas.
func (h *History) walk(ctx context.Context, from int, f func(i int, w *World) (more bool, err error)) error {
	from = max(from, 0)
	return h.work(ctx, "replaying", len(h.Commits)-from, func(j *job) error {
		var last *World
		var misfit error
		fitted := false
		for i := from; i < len(h.Commits); i++ {
			j.done = i - from
			j.pause()
			a, err := h.replay(i)
			if err != nil {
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
			} else if fitted = true; err != nil || !more {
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
	var samples []Sample
	err := h.walk(ctx, 0, func(i int, w *World) (bool, error) {
		samples = append(samples, Sample{Commit: i, Tick: h.Commits[i].Tick, Number: math.NaN()})
		p, err := w.Path(path)
		if err != nil {
			return true, err
		}
		if c, row := w.search(id, p.Schema); c != nil {
			s := &samples[i]
			s.Text, s.Present = p.textIn(c.Row(row), sampleLimit)
			if n, ok := p.settled(false).first(c.Row(row)); ok && isNumber(n.Type) {
				s.Number = floatOf(n.Type, n.Data)
			}
		}
		return true, nil
	})
	return samples, err
}
