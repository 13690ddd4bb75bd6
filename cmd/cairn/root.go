//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

const (
	exitFine    = 0
	exitFinding = 1 // a save is damaged, or two saves differ
	exitFailure = 2
)

// errFinding ends a command that has already printed what is damaged or different.
var errFinding = errors.New("damaged or different")

var subcommands []func() *cobra.Command

// register adds a subcommand, from the init function of its file. build is called for each run, so
// that flags hold no state between runs.
func register(build func() *cobra.Command) { subcommands = append(subcommands, build) }

// run is the whole program but its process. It returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "cairn",
		Short: "Inspect, convert and repair Cairn saves, without the game's code",
		Long: `Inspect, convert and repair Cairn saves, without the game's code.

A SAVE is a file in any format; a slot's checkpoint, which includes its log; an
export; - for standard input; or postgres://USER@HOST/DATABASE#SLOT.
Reading takes no lock and writes nothing, so the game may be running.

The exit code is 0 for fine or equal, 1 for damaged or different, and 2 for any
other failure.`,
		Example: `  cairn info saves/world.cairn
  cairn query saves/world.cairn 'Health.HP < 10 && !Dead'`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, build := range subcommands {
		root.AddCommand(build())
	}
	root.SetArgs(append([]string{}, args...)) // nil would mean the arguments of the process
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetFlagErrorFunc(misused)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, errFinding):
		return exitFinding
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprint(stderr, "cairn: ")
	for line := range strings.Lines(redacted(err.Error(), args)) {
		fmt.Fprintln(stderr, plain(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	if fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged) {
		return exitFinding
	}
	return exitFailure
}

// redacted leaves out of a message any argument that may be an address with a password.
func redacted(message string, args []string) string {
	for _, arg := range args {
		if _, rest, ok := strings.Cut(arg, "://"); ok && (strings.Contains(rest, "@") || strings.Contains(rest, "password")) {
			quoted := strconv.Quote(rest)
			message = strings.NewReplacer("://"+rest, "://...", "://"+quoted[1:len(quoted)-1], "://...").Replace(message)
		}
	}
	return message
}

// misused adds the command's usage line to an error in its arguments.
func misused(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for examples", err, cmd.UseLine(), cmd.CommandPath())
}

// arguments accepts from least to most positional arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return misused(cmd, errors.New("an argument is missing"))
		case len(args) > most:
			return misused(cmd, fmt.Errorf("%q is one argument too many; put quotes around one that has spaces", args[most]))
		}
		return nil
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
