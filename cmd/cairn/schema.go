//go:build !js

package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/persist/archive"
)

func init() { register(newSchemaCommand) }

func newSchemaCommand() *cobra.Command {
	var (
		in     reading
		at     tickFlag
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "schema SAVE [NAME...]",
		Short: "Show the types that a save holds",
		Example: `  cairn schema saves/world.cairn
  cairn schema saves/world.cairn Health Inventory
  diff <(cairn schema old.cairn) <(cairn schema new.cairn)`,
		Args: arguments(1, 1<<20),
		RunE: withConsole(func(c *console, args []string) error {
			w, err := in.world(c, args[0], at)
			if err != nil {
				return err
			}
			schemas := w.Archive.Schemas
			if len(args) > 1 {
				schemas = nil
			}
			for _, name := range args[1:] {
				s, err := w.Schema(name)
				if err != nil {
					return pointAt(name, err)
				}
				schemas = append(schemas, s)
			}
			if asJSON {
				return c.json(schemaObjects(schemas))
			}
			for i, s := range schemas {
				if i > 0 {
					c.line("")
				}
				printSchema(c, s)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with a member for each type")
	at.flag(cmd)
	in.flags(cmd)
	return cmd
}

func schemaObjects(schemas []*archive.Schema) any {
	type object struct {
		Role    string `json:"role"`
		Version int    `json:"version"`
		Hash    string `json:"hash"`
		Type    string `json:"type"`
	}
	objects := map[string]object{}
	for _, s := range schemas {
		objects[s.Name] = object{s.Role.String(), s.Version, fmt.Sprintf("%016x", s.Hash()), s.Type.String()}
	}
	return objects
}

func printSchema(c *console, s *archive.Schema) {
	head := s.Role.String() + " " + s.Name
	if s.Version != 0 {
		head += fmt.Sprintf(" (version %d)", s.Version)
	}
	for _, line := range unfold(head+" ", s.Type.String()) {
		c.line("%s", line)
	}
}

// unfold lays out a type expression with a line for each field and variant.
func unfold(line, expr string) []string {
	var lines []string
	depth, quoted, enum := 0, false, false
	next := func() {
		lines = append(lines, line)
		line = strings.Repeat("  ", depth)
	}
	for i := 0; i < len(expr); i++ {
		switch c := expr[i]; {
		case quoted && c == '\\', !quoted && strings.HasPrefix(expr[i:], "{}"):
			line += expr[i : i+2]
			i++
		case c == '"':
			line, quoted = line+`"`, !quoted
		case quoted:
			line += expr[i : i+1]
		case c == '{':
			line, depth = line+"{", depth+1
			next()
		case c == '}':
			depth--
			next()
			line += "}"
		case c == ',' && !enum:
			next()
			i++ // the space after it
		default:
			line += expr[i : i+1]
			enum = c == '(' || enum && c != ')'
		}
	}
	return append(lines, line)
}
