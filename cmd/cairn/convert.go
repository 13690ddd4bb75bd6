//go:build !js

package main

import "github.com/spf13/cobra"

func init() { register(newConvertCommand) }

func newConvertCommand() *cobra.Command {
	var (
		in  reading
		out writing
		at  tickFlag
	)
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a save in another format",
		Long: `Write a save in another format. IN is recognised by its content, and includes its
log. The ending of OUT picks its format:

` + endingsHelp(),
		Example: `  cairn convert saves/world.cairn world.json
  cairn convert world.json small.cairn.zst
  cairn convert --tick 600 saves/world.cairn before-the-bug.cairn
  cairn convert saves/world.cairn - --as json | jq .tick`,
		Args: arguments(2, 2),
		RunE: withConsole(func(c *console, args []string) error {
			to, err := out.destination(c, args[1], in.limits)
			if err != nil {
				return err
			}
			defer to.release()
			w, err := in.world(c, args[0], at)
			if err != nil {
				return err
			}
			return to.write(c, w.Archive)
		}),
	}
	out.flags(cmd)
	at.flag(cmd)
	in.flags(cmd)
	return cmd
}
