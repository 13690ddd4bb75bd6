//go:build !js

package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/slot"
)

func init() { register(newRepairCommand) }

func newRepairCommand() *cobra.Command {
	var (
		in  reading
		out writing
	)
	cmd := &cobra.Command{
		Use:   "repair IN OUT",
		Short: "Write the newest sound state of a damaged slot to a new save",
		Long: `Write the newest state of a damaged slot that its checksums prove, and say what is lost.

IN is never changed. The ending of OUT picks its format, as in 'cairn convert'.
To put the result in the game's hands, move all of the slot's files away, and
give OUT the slot's name; or convert OUT to the slot with --force, which keeps them.`,
		Example: `  cairn repair saves/world.cairn repaired.cairn`,
		Args:    arguments(2, 2),
		RunE: withConsole(func(c *console, args []string) error {
			from, err := in.source(c.cmd, args[0])
			if err != nil {
				return err
			}
			defer from.release()
			if p, err := locate(c.ctx, args[1]); err == nil {
				p.release()
				if sameSlot(from.place, p) {
					return errors.New("repair never writes in place, so that the evidence is kept; give OUT another name")
				}
			}
			to, err := out.destination(c, args[1], in.limits)
			if err != nil {
				return err
			}
			defer to.release()
			w, lost, err := from.Salvage(c.ctx)
			if err != nil {
				return from.explain(err)
			}
			for _, text := range lost {
				c.note("%s", advise(text))
			}
			if len(lost) == 0 {
				c.note("%s loads as it is, so nothing is lost", from.shown)
			}
			if err := to.write(c, w.Archive); err != nil {
				return err
			}
			c.note("wrote %s: tick %d, %s", to.shown, w.Archive.Tick, count(w.Archive.Len(), "entity", "entities"))
			return nil
		}),
	}
	out.flags(cmd)
	in.flags(cmd)
	return cmd
}

// sameSlot reports whether out is in, by any path, or one of its files.
func sameSlot(in, out place) bool {
	if in.path == "" || out.path == "" {
		return in.path == out.path && in.shown == out.shown
	}
	same := func(a, b string) bool {
		x, errX := os.Stat(a)
		y, errY := os.Stat(b)
		return errX == nil && errY == nil && os.SameFile(x, y)
	}
	if b, ok := slot.ParseBlob(out.name); ok {
		out.name = b.Slot
	}
	return same(in.path, out.path) || in.name == out.name && same(filepath.Dir(in.path), filepath.Dir(out.path))
}
