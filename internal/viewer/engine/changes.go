package engine

import (
	"cmp"
	"strconv"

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

func (c *call) changes(after *view) (result, error) {
	against := c.Against
	if against == nil {
		if after.commit < 1 {
			return message.Changes{}, nil
		}
		against = &message.Moment{Save: c.Moment.Save, At: after.save.keys[after.commit-1]}
	}
	before, err := c.view(*against)
	if err != nil {
		return nil, err
	}
	d := &diff{from: max(c.Offset, 0) / (diffWindow / 2) * (diffWindow / 2)}
	d, err = after.diffs.get(key(*against, strconv.Itoa(d.from)), func() (*diff, error) {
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
		row := message.Change{Kind: string(change.Kind), Label: change.Subject, Field: change.Path, Old: clipped(change.Old), New: clipped(change.New)}
		if change.ID != 0 {
			row.Entity, row.Label = change.ID.String(), cmp.Or(after.label(change.ID), before.label(change.ID))
		}
		r.Changes = append(r.Changes, row)
	}
	return r, nil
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
