//go:build !js

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func init() { register(newQueryCommand) }

// terminalRows is how many matches a terminal shows unasked.
const terminalRows = 100

type queryFlags struct {
	reading
	at               tickFlag
	fields           []string
	sort             string
	limit            int
	json, csv, count bool
}

func newQueryCommand() *cobra.Command {
	var f queryFlags
	cmd := &cobra.Command{
		Use:   "query SAVE [QUERY]",
		Short: "List the entities that match a query",
		Long: `List the entities that match a query, or all of them.

  Health                   has the component; any unambiguous last part names it
  Health.HP < 10           == != < <= > >=, exact on 64-bit integers
  Health.HP < Health.Max   another field
  Unit.State == Idle       an enum's member, a prefab's key, true, nil, NaN
  Bag.Items[0].ID == 7     an element; [*] for any, ["key"] in a map, len(Bag.Items)
  Parent == 12v3           an entity; id == 12 finds that one
  Name ~ "ada"             contains the text, in any case; "ada" alone looks everywhere
  Treasury.Gold < 0        a resource
  && || ! ( )              or and, or, not`,
		Example: `  cairn query saves/world.cairn 'Health.HP < 10 && !Dead'
  cairn query saves/world.cairn Health --sort -Health.HP --limit 5 --select Name,Health.HP
  cairn query saves/world.cairn 'id == 12' --json --tick 600`,
		Args: arguments(1, 2),
		RunE: withConsole(func(c *console, args []string) error { return f.run(c, args[0], strings.Join(args[1:], "")) }),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.fields, "select", nil, "show these components or `fields`, separated by commas")
	flags.StringVar(&f.sort, "sort", "", "order by this `field`; with a - before it, the largest first")
	flags.IntVar(&f.limit, "limit", 0, "show at most `N` entities; 0 for all (default 100 in a table on a terminal)")
	flags.BoolVar(&f.json, "json", false, "print a line of JSON for each entity")
	flags.BoolVar(&f.csv, "csv", false, "print CSV, with a column for each field")
	flags.BoolVar(&f.count, "count", false, "print only the number of matches")
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "count")
	f.at.flag(cmd)
	f.flags(cmd)
	return cmd
}

func (f *queryFlags) run(c *console, save, query string) error {
	if f.limit < 0 {
		return misused(c.cmd, errors.New("--limit cannot be negative"))
	}
	w, err := f.world(c, save, f.at)
	if err != nil {
		return err
	}
	chosen, err := selection(w, f.fields)
	if err != nil {
		return err
	}
	ids, err := w.Query(c.ctx, query)
	if err != nil {
		return pointAt(query, err)
	}
	if err := sortBy(c, w, ids, f.sort); err != nil {
		return err
	}
	if f.count {
		c.line("%d", len(ids))
		return nil
	}
	matches, limit := len(ids), f.limit
	if c.width > 0 && !f.json && !f.csv && !c.cmd.Flags().Changed("limit") {
		limit = terminalRows
	}
	if limit > 0 {
		ids = ids[:min(matches, limit)]
	}
	l := listing{console: c, w: w, ids: ids, mentioned: w.Mentions(query), chosen: chosen}
	switch {
	case f.json:
		return l.lines()
	case f.csv:
		return w.WriteCSV(c.ctx, c.out, ids, slices.Concat(l.columns()...))
	}
	hidden, err := l.table()
	if err != nil || slices.Equal(ids, []archive.ID{0}) {
		return err
	}
	summary := count(matches, "entity", "entities") + " of " + grouped(w.Archive.Len())
	if len(ids) < matches {
		summary += fmt.Sprintf(", the first %s shown (--limit 0 shows all)", grouped(len(ids)))
	}
	if len(hidden) > 0 {
		summary += "; no room for " + strings.Join(hidden, ", ") + " (use --select or --json)"
	}
	c.note("%s", summary)
	return nil
}

// selection reads lists of paths. A comma inside quotes or brackets belongs to its path.
func selection(w *inspect.World, lists []string) ([]*inspect.Path, error) {
	var paths []*inspect.Path
	for _, list := range lists {
		parts := strings.Split(list, ",")
		for len(parts) > 0 {
			p, err := w.Path(parts[0])
			first, used := err, 1
			for ; err != nil && used < len(parts); used++ {
				p, err = w.Path(strings.Join(parts[:used+1], ","))
			}
			if err != nil {
				return nil, fmt.Errorf("--select: %w", pointAt(parts[0], first))
			}
			paths = append(paths, p)
			parts = parts[used:]
		}
	}
	return paths, nil
}

func sortBy(c *console, w *inspect.World, ids []archive.ID, order string) error {
	text, descending := strings.CutPrefix(order, "-")
	if text == "id" && descending {
		slices.Reverse(ids)
	}
	if text == "id" || order == "" {
		return nil
	}
	p, err := w.Path(text)
	if err != nil {
		return fmt.Errorf("--sort: %w", pointAt(text, err))
	}
	return p.Sort(c.ctx, ids, descending)
}
