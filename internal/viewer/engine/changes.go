package engine

import (
	"cmp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
)

// diffWindow is how many changes are kept around the page. Two large worlds can differ in millions.
const diffWindow = 4 * maxPage

// A diff counts all the changes between two worlds, and holds those from one position on.
type diff struct {
	counts message.Counts
	total  int
	from   int
	kept   []inspect.Change
}

// sides returns the two worlds that the request compares. By default they are a commit and the one that it
// follows, without any edits, which the game did not make. They are nil if it follows none.
func (c *call) sides(shown *view) (before, after *view, err error) {
	if c.Against != nil {
		before, err = c.view(*c.Against)
		return before, shown, err
	}
	s, err := c.save(c.Moment.Save)
	if err != nil {
		return nil, nil, err
	}
	if shown.frame != nil {
		return c.sinceLastCommit(s, shown)
	}
	i := slices.Index(s.keys, shown.key)
	if i <= 0 {
		return nil, nil, nil // It is no commit, or the first.
	}
	if before, err = c.moment(s, s.keys[i-1]); err != nil {
		return nil, nil, err
	}
	after, err = c.moment(s, shown.key)
	return before, after, err
}

// sinceLastCommit is sides for the world of a running game: the commit before it, and what a save of it would hold.
func (c *call) sinceLastCommit(s *save, shown *view) (before, after *view, err error) {
	commits := s.locate(shown).Before
	if commits == 0 {
		return nil, nil, nil
	}
	if before, err = c.moment(s, s.keys[commits-1]); err != nil {
		return nil, nil, err
	}
	after, err = c.views.get(key(s.origin, shown.key, "saved"), func() (*view, error) {
		w, err := shown.saved(c.config.Formats.Env.Limits)
		if err != nil {
			return nil, err
		}
		return newView(w, s.origin, shown.key), nil
	})
	return before, after, err
}

func (c *call) changes(shown *view) (result, error) {
	before, after, err := c.sides(shown)
	if err != nil || before == nil {
		return message.Changes{}, err
	}
	// Windows overlap by half, so that any page lies wholly in one.
	offset := max(c.Offset, 0)
	start := offset - offset%(diffWindow/2)
	var baseline []message.Moment
	if c.Against != nil {
		baseline = append(baseline, *c.Against)
	}
	d, err := after.diffs.get(key(before.origin, before.key, baseline, strconv.Itoa(start)), func() (*diff, error) {
		d := &diff{from: start}
		return d, inspect.Diff(c.ctx, before.World, after.World, func(change inspect.Change) bool {
			// In the list of one commit's changes, the tick is the heading.
			if c.Against != nil || change.Subject != "world" || change.Path != "tick" {
				d.add(change)
			}
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	r := message.Changes{Total: d.total, Counts: d.counts}
	from, to := c.page(d.total)
	for i := from; i < to; i++ {
		change := d.kept[i-d.from]
		row := message.Change{Kind: string(change.Kind), Label: change.Subject, Field: change.Path}
		row.Old, row.New = excerpts(change.Old, change.New)
		if change.ID != 0 {
			row.Entity = change.ID.String()
			row.Label = cmp.Or(after.label(change.ID), before.label(change.ID))
		}
		r.Changes = append(r.Changes, row)
	}
	return r, nil
}

// excerpts leaves out most of a long start that two texts share, so that a narrow column shows where they part.
func excerpts(before, after string) (string, string) {
	const longest, context = 24, 10 // bytes of the shared start
	shared := 0
	for shared < min(len(before), len(after)) && before[shared] == after[shared] {
		shared++
	}
	if shared <= longest {
		return clipped(before), clipped(after)
	}
	from := shared - context
	for from > 0 && !utf8.RuneStart(before[from]) {
		from--
	}
	return "…" + clipped(before[from:]), "…" + clipped(after[from:])
}

func (d *diff) add(change inspect.Change) {
	if d.total >= d.from && len(d.kept) < diffWindow {
		d.kept = append(d.kept, change)
	}
	d.total++
	switch change.Kind {
	case inspect.Added:
		d.counts.Added++
	case inspect.Removed:
		d.counts.Removed++
	case inspect.Changed:
		d.counts.Changed++
	}
}
