//go:build !js

package main

import (
	"strings"
	"testing"
)

// An outcome is what a user sees of one run.
type outcome struct {
	code           int
	stdout, stderr string
}

// cairn runs the program in this process.
func cairn(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, build := range subcommands {
		name := build().Name()
		if got := cairn(t, name, "--help"); got.code != exitFine || !strings.Contains(got.stdout, "Examples:") {
			t.Errorf("cairn %s --help: %+v", name, got)
		}
	}
}

func TestMisuseExitsWithTwo(t *testing.T) {
	if got := cairn(t, "--bogus"); got.code != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "--bogus") {
		t.Errorf("%+v", got)
	}
}
