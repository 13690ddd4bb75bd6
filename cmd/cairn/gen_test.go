//go:build !js

package main

import (
	"strings"
	"testing"
)

func TestGenAgreesWithTheCommittedExample(t *testing.T) {
	if got := cairn(t, "gen", "--check", "--prefix", "tictactoe.", "../../examples/tictactoe"); got.code != exitFine {
		t.Errorf("got %+v; run go generate ./examples/tictactoe", got)
	}
}

func TestGenFailsWithFileLineAndField(t *testing.T) {
	got := cairn(t, "gen", "internal/gen/testdata/bad")
	if got.code != exitFailure || !strings.Contains(got.stderr, "bad.go:27:2: Unit.Brains[].think: a func cannot be saved") {
		t.Errorf("got %+v", got)
	}
}
