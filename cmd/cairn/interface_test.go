//go:build !js

package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var extendInterface = flag.Bool("extend", false, "add what is new in the command line to "+interfaceFile)

const interfaceFile = "testdata/interface.txt"

// interfaceRoot returns the tree that run builds, with the commands and flags that cobra adds.
func interfaceRoot(t *testing.T) (root *cobra.Command) {
	defer func(before []func() *cobra.Command) { subcommands = before }(subcommands)
	register(func() *cobra.Command {
		return &cobra.Command{Use: "probe", Run: func(probe *cobra.Command, _ []string) {
			root = probe.Root()
			root.RemoveCommand(probe)
		}}
	})
	if code := run(t.Context(), []string{"probe"}, strings.NewReader(""), io.Discard, io.Discard); code != exitFine {
		t.Fatalf("exit code %d", code)
	}
	return root
}

// interfaceLines has a line for each thing that a script may rely on, so that growth only adds lines.
func interfaceLines(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	lines := []string{path}
	for _, alias := range cmd.Aliases {
		lines = append(lines, path+" is also "+alias)
	}
	for n := range 4 {
		if cmd.Runnable() && cmd.ValidateArgs(slices.Repeat([]string{"x"}, n)) == nil {
			lines = append(lines, fmt.Sprintf("%s arguments=%d", path, n))
		}
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	describe := func(f *pflag.Flag) {
		line := fmt.Sprintf("%s --%s %s default=%q", path, f.Name, f.Value.Type(), f.DefValue)
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			line += " required"
		}
		if lines = append(lines, line); f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s --%s is also -%s", path, f.Name, f.Shorthand))
		}
	}
	cmd.LocalFlags().VisitAll(describe)
	cmd.InheritedFlags().VisitAll(describe)
	for _, sub := range cmd.Commands() {
		lines = append(lines, interfaceLines(sub)...)
	}
	return lines
}

func interfaceWithout(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestCommandLineOnlyGrows(t *testing.T) {
	data, err := os.ReadFile(interfaceFile)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	present := append(interfaceLines(interfaceRoot(t)), fmt.Sprintf("exit fine=%d finding=%d failure=%d", exitFine, exitFinding, exitFailure))
	if gone := interfaceWithout(promised, present); len(gone) > 0 {
		t.Fatalf("a release promised these, and they are gone or changed; put them back:\n%s", strings.Join(gone, "\n"))
	}
	added := strings.Join(interfaceWithout(present, promised), "\n")
	switch {
	case added == "":
	case !*extendInterface:
		t.Fatalf("these are new; to promise them, run go test ./cmd/cairn -run %s -extend\n%s", t.Name(), added)
	default:
		if err := os.WriteFile(interfaceFile, append(data, added+"\n"...), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
