//go:build !js

package checks

import (
	"os/exec"
	"regexp"
	"testing"
)

// These are at the edge of the compiler's budget, and much of the lead over Ark rests on them.
func TestHotPathsAreInlined(t *testing.T) {
	cmd := exec.Command("go", "build", "-gcflags=-m", "./internal/storage/raw", "./examples/colony/game")
	cmd.Dir = "../../.."
	out, err := cmd.CombinedOutput()
	noError(t, err)
	for _, want := range []string{
		`can inline \(\*Layout\)\.Copy`, `inlining call to ecs\.\(\*Component\[.*\]\)\.Get\n`, `inlining call to .*\.All\.func`,
	} {
		if !regexp.MustCompile(want).Match(out) {
			t.Errorf("the compiler does not say %s", want)
		}
	}
}
