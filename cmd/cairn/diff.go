//go:build !js

package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

func init() { register(newDiffCommand) }

func newDiffCommand() *cobra.Command {
	var (
		in           reading
		at, from, to tickFlag
		report       changeReport
	)
	cmd := &cobra.Command{
		Use:   "diff A [B]",
		Short: "Compare two saves, or two moments of one, field by field",
		Long: `Compare two saves, or two moments of one, field by field. The formats may differ.

A line starts with - for what only A has, + for what only B has, and ~ for what
changed. The exit code is 0 if the worlds are equal, and 1 if they differ.`,
		Example: `  cairn diff before.cairn after.json
  cairn diff saves/world.cairn --from 600 --to 660
  cairn diff --tick 600 client/world.cairn server/world.cairn`,
		Args: arguments(1, 2),
		RunE: withConsole(func(c *console, args []string) error {
			from = cmp.Or(from, at)
			if len(args) == 2 {
				to = cmp.Or(to, at)
			} else if !from.given {
				return misused(c.cmd, errors.New("give a second save, or --from and a tick of this one"))
			}
			a, err := in.world(c, args[0], from)
			if err != nil {
				return err
			}
			b, err := in.world(c, args[len(args)-1], to)
			if err != nil {
				return err
			}
			if err := inspect.Diff(c.ctx, a, b, report.printer(c)); err != nil || report.changes == 0 {
				return err
			}
			report.sum(c)
			return errFinding
		}),
	}
	flags := cmd.Flags()
	flags.Var(&from, "from", "use A at this tick")
	flags.Var(&to, "to", "use B at this tick")
	flags.Var(&at, "tick", "use both at this tick; with one save, the same as --from")
	flags.BoolVar(&report.json, "json", false, "print a line of JSON for each difference")
	flags.BoolVarP(&report.quiet, "quiet", "q", false, "print nothing, and stop at the first difference")
	flags.UintVar(&report.limit, "limit", 0, "stop after `N` differences")
	in.flags(cmd)
	return cmd
}

// A changeReport prints differences as they are found.
type changeReport struct {
	json, quiet bool
	limit       uint
	changes     int
	cut         bool // there are more than the limit
}

func (r *changeReport) printer(c *console) func(inspect.Change) bool {
	return func(change inspect.Change) bool {
		r.cut = r.limit > 0 && uint(r.changes) == r.limit
		if r.cut {
			return false
		}
		r.changes++
		where := change.Subject + " " + change.Path
		switch {
		case r.quiet:
			return false
		case r.json:
			return c.json(struct {
				Kind    inspect.ChangeKind `json:"kind"`
				Subject string             `json:"subject"`
				Path    string             `json:"path,omitempty"`
				Old     string             `json:"old,omitempty"`
				New     string             `json:"new,omitempty"`
			}{change.Kind, change.Subject, change.Path, change.Old, change.New}) == nil
		case change.Path == "" && change.Kind == inspect.Added:
			c.line("+ %s (spawned)", change.Subject)
		case change.Path == "":
			c.line("- %s (despawned)", change.Subject)
		case change.Kind == inspect.Added:
			c.line("+ %s: %s", where, change.New)
		case change.Kind == inspect.Removed:
			c.line("- %s: %s", where, change.Old)
		default:
			c.line("~ %s: %s -> %s", where, change.Old, change.New)
		}
		return true
	}
}

func (r *changeReport) sum(c *console) {
	if r.cut {
		c.note("more than %s", count(r.changes, "difference", "differences"))
	} else if !r.quiet && !r.json {
		c.note("%s", count(r.changes, "difference", "differences"))
	}
}
