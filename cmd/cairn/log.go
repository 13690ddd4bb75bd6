//go:build !js

package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func init() { register(newLogCommand) }

type logFlags struct {
	reading
	at                   tickFlag
	first, field, entity string
	json                 bool
}

func newLogCommand() *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:   "log SLOT",
		Short: "List a slot's commits, or find when something happened",
		Long: `List the commits that a slot keeps, oldest first, or find when something happened.

Any of their ticks can be given to the other commands with --tick. The exit code
is 1 if damage leaves commits out.`,
		Example: `  cairn log saves/world.cairn
  cairn log saves/world.cairn --first 'Treasury.Gold < 0'
  cairn log saves/world.cairn --entity 12 --field Health.HP
  cairn log saves/world.cairn --tick 600`,
		Args: arguments(1, 1),
		RunE: withConsole(func(c *console, args []string) error { return f.run(c, args[0]) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.first, "first", "", "find the first commit at which this `query` matches")
	flags.StringVar(&f.field, "field", "", "show each change of this `field`, of a resource or of --entity")
	flags.StringVar(&f.entity, "entity", "", "the `id` whose --field is shown, such as 12 or 12v3")
	flags.Var(&f.at, "tick", "show what the commit at this tick changed")
	flags.BoolVar(&f.json, "json", false, "print a line of JSON for each result")
	cmd.MarkFlagsMutuallyExclusive("first", "field", "tick")
	f.flags(cmd)
	return cmd
}

func (f *logFlags) run(c *console, slot string) error {
	if f.entity != "" && f.field == "" {
		return misused(c.cmd, errors.New("--entity needs --field"))
	}
	o, err := f.source(c.cmd, slot)
	if err != nil {
		return err
	}
	defer o.release()
	h, err := o.history(c)
	switch {
	case err != nil:
	case c.cmd.Flags().Changed("first"):
		err = f.findFirst(c, h)
	case f.field != "":
		err = f.follow(c, h)
	case f.at.given:
		err = f.changes(c, o, h)
	default:
		err = f.list(c, h)
	}
	if err == nil && len(h.Damage) > 0 {
		return errFinding
	}
	return err
}

// A commitObject starts every line of JSON that is about a commit.
type commitObject struct {
	Tick       uint64 `json:"tick"`
	Time       string `json:"time,omitempty"`
	Label      string `json:"label,omitempty"`
	Bytes      int    `json:"bytes"`
	Checkpoint bool   `json:"checkpoint"`
	Generation int    `json:"generation"`
	// A log of format 1 has neither of these.
	Played  *float64     `json:"played,omitempty"` // seconds
	Follows inspect.Link `json:"follows,omitempty"`
}

func objectOf(c inspect.Commit) commitObject {
	o := commitObject{Tick: c.Tick, Time: clock(c.Time), Label: c.Label, Bytes: c.Bytes, Checkpoint: c.Checkpoint, Generation: c.Generation}
	if c.Format2 {
		o.Played = new(c.Played.Seconds())
		o.Follows = c.Link
	}
	return o
}

func (f *logFlags) list(c *console, h *inspect.History) error {
	g := grid{right: []bool{true, false, true}}
	g.add("tick", "time", "size", "")
	for _, commit := range h.Commits {
		if f.json {
			if err := c.json(objectOf(commit)); err != nil {
				return err
			}
			continue
		}
		bytes, notes := "-", []string{}
		if commit.Bytes > 0 {
			bytes = size(commit.Bytes)
		}
		if commit.Generation > 0 {
			notes = append(notes, fmt.Sprintf("[generation -%d]", commit.Generation))
		}
		if commit.Checkpoint {
			notes = append(notes, "[checkpoint]")
		}
		if note := linkNotes[commit.Link]; note != "" && commit.Format2 {
			notes = append(notes, note)
		}
		g.add(strconv.FormatUint(commit.Tick, 10), clock(commit.Time), bytes, strings.Join(append(notes, commit.Label), " "))
	}
	if f.json {
		return nil
	}
	g.print(c.out)
	if reach, ok := h.Reach(); ok {
		c.note("the history reaches back %s, and %s", describeReach(reach), describeGrain(reach))
	}
	return nil
}

var linkNotes = map[inspect.Link]string{inspect.Coarse: "[coarse]", inspect.Gap: "[after a gap]", inspect.Rewind: "[went back]"}

func (f *logFlags) changes(c *console, o *opened, h *inspect.History) error {
	i, err := o.commit(c, h, f.at.tick)
	if err != nil {
		return err
	}
	if i == 0 {
		return o.explain(errors.New("that is the oldest commit, so there is none to compare it with"))
	}
	report := changeReport{json: f.json}
	return o.explain(h.Changes(c.ctx, i, report.printer(c)))
}

func (f *logFlags) findFirst(c *console, h *inspect.History) error {
	i, ids, err := h.First(c.ctx, f.first)
	if err != nil {
		return pointAt(f.first, err)
	}
	if i < 0 {
		c.note("it matches at none of the %s", count(len(h.Commits), "kept commit", "kept commits"))
		return nil
	}
	matches := []string{}
	for _, id := range ids {
		if id != 0 {
			matches = append(matches, id.String())
		}
	}
	commit := h.Commits[i]
	var after *uint64 // the tick of the moment before, at which it did not match
	if commit.Format2 && i > 0 && commit.Link != inspect.Replacement {
		after = &h.Commits[i-1].Tick
	}
	if f.json {
		return c.json(struct {
			commitObject
			After    *uint64  `json:"after,omitempty"`
			Entities []string `json:"entities"`
		}{objectOf(commit), after, matches})
	}
	const most = 10
	text := fmt.Sprintf("tick %d", commit.Tick)
	if commit.Generation > 0 {
		text += fmt.Sprintf(" of generation -%d", commit.Generation)
	}
	if len(matches) > 0 {
		text += ": " + strings.Join(matches[:min(len(matches), most)], ", ")
	}
	if len(matches) > most {
		text += " and " + grouped(len(matches)-most) + " more"
	}
	c.line("%s", text)
	if note := whenItBegan(h, i); note != "" {
		c.note("%s", note)
	}
	return nil
}

// whenItBegan says between which two moments a match began, unless they are one tick apart.
func whenItBegan(h *inspect.History, i int) string {
	commit := h.Commits[i]
	if i == 0 {
		return "that is the oldest commit that is kept, so it may have matched before"
	}
	before := h.Commits[i-1].Tick
	between := fmt.Sprintf("it began after tick %d, and by tick %d", before, commit.Tick)
	switch {
	case commit.Link == inspect.Replacement:
		return "that is the oldest commit that is kept of its generation"
	case commit.Link == inspect.Rewind:
		return fmt.Sprintf("it began when the game went back there from tick %d", before)
	case commit.Link == inspect.Coarse:
		return between + "; the commits between were compacted away"
	case commit.Link == inspect.Gap:
		return between + "; the commits between are missing"
	case commit.Tick > before+1:
		return between + "; no tick between was committed"
	}
	return ""
}

func (f *logFlags) follow(c *console, h *inspect.History) error {
	var id archive.ID
	if f.entity != "" {
		var err error
		if id, err = archive.ParseID(f.entity); err != nil {
			return fmt.Errorf("--entity: %w", err)
		}
	}
	samples, err := h.Series(c.ctx, id, f.field)
	if err != nil {
		return pointAt(f.field, err)
	}
	g, found := grid{right: []bool{true}}, false
	g.add("tick", "time", f.field)
	for i, s := range samples {
		found = found || s.Present
		if !found || i > 0 && s.Present == samples[i-1].Present && s.Text == samples[i-1].Text {
			continue
		}
		text, shown := &s.Text, s.Text
		if !s.Present {
			text, shown = nil, "-"
		}
		if !f.json {
			g.add(strconv.FormatUint(s.Tick, 10), clock(h.Commits[s.Commit].Time), shown)
		} else if err := c.json(struct {
			commitObject
			Value *string `json:"value"`
		}{objectOf(h.Commits[s.Commit]), text}); err != nil {
			return err
		}
	}
	switch {
	case !found && id == 0:
		return fmt.Errorf("no kept commit has %s in a resource; for a component, name its --entity", f.field)
	case !found:
		return fmt.Errorf("entity %s has %s in no kept commit; an id such as 12v3 needs its generation", id, f.field)
	case !f.json:
		g.print(c.out)
	}
	return nil
}
