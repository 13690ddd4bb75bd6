//go:build !js

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

func init() { register(newVerifyCommand) }

type verifyFlags struct {
	reading
	at           tickFlag
	limit        uint
	json, strict bool
}

func newVerifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify SAVE",
		Short: "Check a save's checksums, its log's chain, and its references",
		Long: `Check the checksums of every file of a slot, the chain of its log, and its values.

Damage makes the exit code 1. A suspect is a value that loads, and may yet be a
game's fault: a reference to a dead entity, NaN, an infinity, a missing prefab or
a broken relation. Suspects are listed, and change the exit code only with --strict.`,
		Example: `  cairn verify saves/world.cairn
  cairn verify --strict --json saves/world.cairn`,
		Args: arguments(1, 1),
		RunE: withConsole(func(c *console, args []string) error { return f.run(c, args[0]) }),
	}
	cmd.Flags().BoolVar(&f.strict, "strict", false, "count suspects, an edit by hand and kept evidence as damage")
	cmd.Flags().UintVar(&f.limit, "limit", 20, "list at most `N` suspects of each kind")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object")
	cmd.Flags().Var(&f.at, "tick", "look for suspects at this tick, and not the newest")
	f.flags(cmd)
	return cmd
}

func (f *verifyFlags) run(c *console, save string) error {
	o, err := f.source(c.cmd, save)
	if err != nil {
		return err
	}
	defer o.release()
	v, err := o.Verify(c.ctx)
	if err != nil {
		return o.explain(err)
	}
	for i, damage := range v.Damage {
		v.Damage[i] = advise(damage)
	}
	w := v.World
	if f.at.given && w != nil {
		if w, err = o.world(c, f.at); err != nil {
			return err
		}
	}
	var suspects inspect.Suspects
	if w != nil {
		if suspects, err = w.Suspects(c.ctx, int(min(f.limit, 1<<30))); err != nil {
			return err
		}
	}
	failed := len(v.Damage) > 0 || f.strict && (suspects.Total() > 0 || v.Edited || len(v.Evidence) > 0)
	if f.json {
		err = c.json(verdictObject(v, w, suspects, !failed))
	} else {
		printSuspects(c, w, suspects)
		printVerdict(c, o.shown, v, suspects.Total())
	}
	if err == nil && failed {
		return errFinding
	}
	return err
}

func printSuspects(c *console, w *inspect.World, suspects inspect.Suspects) {
	for _, kind := range slices.Sorted(maps.Keys(suspects.Counts)) {
		rest := suspects.Counts[kind]
		for _, s := range suspects.List {
			if s.Kind == kind {
				c.line("%s: %s %s %s", kind, w.Subject(s.Schema.Role, s.ID), s.Path, s.Text)
				rest--
			}
		}
		if rest > 0 {
			c.line("%s: and %s more", kind, grouped(rest))
		}
	}
}

func printVerdict(c *console, shown string, v *inspect.Verdict, suspects int) {
	for _, damage := range v.Damage {
		c.line("damage: %s", damage)
	}
	for _, damage := range v.Evidence {
		c.line("kept from before a repair or migration: %s", damage)
	}
	if v.Edited {
		c.line("edited: its contents do not match its digest, so it was changed after it was saved")
	}
	switch {
	case len(v.Damage) == 0:
		text := fmt.Sprintf("tick %d, %s", v.World.Archive.Tick, count(v.World.Archive.Len(), "entity", "entities"))
		if v.Chunks > 0 || v.Checkpoints > 1 {
			text += ", " + count(v.Checkpoints, "checkpoint", "checkpoints") + ", " + count(v.Chunks, "chunk", "chunks")
		}
		if suspects > 0 {
			text += "; " + count(suspects, "suspect", "suspects")
		}
		c.line("%s is sound: %s", shown, text)
	case v.Loads:
		c.line("%s is damaged, but only in its past: it loads, at tick %d", shown, v.World.Archive.Tick)
	default:
		c.line("%s is damaged: %s", shown, strings.Join(v.Lost, "; "))
		if v.World != nil {
			c.note("'cairn repair' writes that state to a new file")
		}
	}
}

func verdictObject(v *inspect.Verdict, w *inspect.World, suspects inspect.Suspects, ok bool) any {
	type suspect struct {
		Kind    inspect.SuspectKind `json:"kind"`
		Subject string              `json:"subject"`
		Path    string              `json:"path"`
		Message string              `json:"message"`
	}
	list := []suspect{}
	for _, s := range suspects.List {
		list = append(list, suspect{s.Kind, w.Subject(s.Schema.Role, s.ID), s.Path, s.Text})
	}
	var tick *uint64
	if w != nil {
		tick = &w.Archive.Tick
	}
	counts := map[inspect.SuspectKind]int{}
	maps.Copy(counts, suspects.Counts)
	return struct {
		OK          bool                        `json:"ok"`
		Loads       bool                        `json:"loads"`
		Edited      bool                        `json:"edited"`
		Tick        *uint64                     `json:"tick"`
		Checkpoints int                         `json:"checkpoints"`
		Chunks      int                         `json:"chunks"`
		Commits     int                         `json:"commits"`
		Damage      []string                    `json:"damage"`
		Evidence    []string                    `json:"evidence,omitempty"`
		Salvage     string                      `json:"salvage,omitempty"`
		Counts      map[inspect.SuspectKind]int `json:"counts"`
		Suspects    []suspect                   `json:"suspects"`
	}{ok, v.Loads, v.Edited, tick, v.Checkpoints, v.Chunks, v.Commits, append([]string{}, v.Damage...), v.Evidence, strings.Join(v.Lost, "; "), counts, list}
}
