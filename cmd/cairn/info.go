//go:build !js

package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

func init() { register(newInfoCommand) }

func newInfoCommand() *cobra.Command {
	var (
		in     reading
		at     tickFlag
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "info SAVE",
		Short: "Show a save's game, tick, format, and size by component",
		Long: `Show a save's game, tick, format, and size by component.

Sizes are those of the values as the binary format holds them, without compression.`,
		Example: `  cairn info saves/world.cairn
  cairn info --json --tick 600 saves/world.cairn`,
		Args: arguments(1, 1),
		RunE: withConsole(func(c *console, args []string) error {
			o, err := in.source(c.cmd, args[0])
			if err != nil {
				return err
			}
			defer o.release()
			w, err := o.world(c, at)
			if err != nil {
				return err
			}
			reach, err := o.reach(c)
			if err != nil {
				return err
			}
			if asJSON {
				return c.json(infoObject(w, reach))
			}
			printInfo(c, w, reach)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	at.flag(cmd)
	in.flags(cmd)
	return cmd
}

func infoObject(w *inspect.World, reach *inspect.Reach) any {
	type usage struct {
		Count int    `json:"count"`
		Bytes int    `json:"bytes"`
		Role  string `json:"role"`
	}
	sum := w.Summary()
	components := map[string]usage{}
	for _, u := range sum.Components {
		components[u.Schema.Name] = usage{u.Count, u.Bytes, u.Schema.Role.String()}
	}
	return struct {
		Game       string           `json:"game"`
		Version    int              `json:"version"`
		Tick       uint64           `json:"tick"`
		Time       string           `json:"time,omitempty"`
		Label      string           `json:"label,omitempty"`
		Scene      bool             `json:"scene,omitempty"`
		Format     string           `json:"format"`
		Entities   int              `json:"entities"`
		Free       int              `json:"free"`
		Prefabs    int              `json:"prefabs"`
		Bytes      int              `json:"bytes"`
		Components map[string]usage `json:"components"`
		History    *reachObject     `json:"history,omitempty"`
	}{
		sum.Game, sum.GameVersion, sum.Tick, clock(sum.Time), sum.Label, w.Archive.Scene, sum.Format,
		sum.Entities, sum.Free, len(w.Archive.Prefabs), sum.Bytes, components, objectOfReach(reach),
	}
}

func printInfo(c *console, w *inspect.World, reach *inspect.Reach) {
	sum := w.Summary()
	var facts grid
	fact := func(name, text string, shown bool) {
		if shown {
			facts.add(name, text)
		}
	}
	game := cmp.Or(sum.Game, "(unnamed)")
	if sum.Game != "" || sum.GameVersion != 0 {
		game += ", version " + strconv.Itoa(sum.GameVersion)
	}
	fact("game", game, true)
	fact("kind", "scene", w.Archive.Scene)
	fact("label", sum.Label, sum.Label != "")
	fact("tick", strconv.FormatUint(sum.Tick, 10), true)
	fact("saved", clock(sum.Time), sum.Time != 0)
	fact("format", sum.Format, true)
	fact("entities", grouped(sum.Entities), true)
	fact("free ids", grouped(sum.Free), sum.Free > 0)
	fact("prefabs", grouped(len(w.Archive.Prefabs)), len(w.Archive.Prefabs) > 0)
	fact("size", size(sum.Bytes), true)
	if reach != nil {
		facts.add("history", describeReach(*reach))
		facts.add("", describeGrain(*reach))
	}
	facts.print(c.out)
	if len(sum.Components) == 0 {
		return
	}

	share := func(bytes int) string { return fmt.Sprintf("%.1f%%", 100*float64(bytes)/float64(max(sum.Bytes, 1))) }
	table := grid{right: []bool{false, false, true, true, true}}
	ids := sum.Bytes
	table.add("name", "role", "count", "size", "share")
	for _, u := range sum.Components {
		if u.Count == 0 && strings.HasPrefix(u.Schema.Name, "cairn.") {
			continue // every save declares these
		}
		table.add(u.Short, u.Schema.Role.String(), grouped(u.Count), size(u.Bytes), share(u.Bytes))
		ids -= u.Bytes
	}
	table.add("(ids)", "", "", size(ids), share(ids))
	c.line("")
	table.print(c.out)
}
