//go:build !js

package main

import (
	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/cmd/cairn/internal/gen"
)

func init() { register(newGenCommand) }

func newGenCommand() *cobra.Command {
	c := gen.Config{Dir: "."}
	cmd := &cobra.Command{
		Use:   "gen [DIR]",
		Short: "Write the code that registers a package's marked types",
		Long: `Write the code that registers a package's marked types, and fail on a field
that cannot be saved. Mark a type with a line directly above it:

  //cairn:component [sparse]
  //cairn:relation [many] [ondeath=keep|despawn|orphan]
  //cairn:resource
  //cairn:command
  //cairn:prefabstate

Each also takes name=Name, was=OldName, version=N, transient and unchecked.

A saved integer type whose constants count with iota is saved by their names.
//cairn:enum asks that for any other, and //cairn:enum off prevents it.
//cairn:was OldName on a constant keeps an earlier name.`,
		Example: `  cairn gen --prefix game. ./game
  cairn gen --check ./game`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				c.Dir = args[0]
			}
			return gen.Run(cmd.Context(), c)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.Output, "output", "o", "cairn_gen.go", "the `file` to write, in the package")
	flags.StringVar(&c.Type, "type", "Types", "the `name` of the struct of handles, which RegisterNAME returns")
	flags.StringVar(&c.Prefix, "prefix", "", "save types under this `text` and their Go name, not their import path")
	flags.BoolVar(&c.Check, "check", false, "write nothing, and fail if the file is out of date")
	return cmd
}
