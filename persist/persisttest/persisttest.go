// Package persisttest checks, in a game's own tests, that an edit has not broken saves already shipped.
//
//   - Compare the registered types with a committed file: [CheckSchemas].
package persisttest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
)

// recordVariable, when it is not empty in the environment, lets CheckSchemas add to the file.
const recordVariable = "CAIRN_RECORD"

// CheckSchemas fails the test, naming the remedy, unless w could load a save of every release in the file
// at path, whatever values it holds. w has all its types and declarations, and version is the one that
// the game gives to persist.Game, or 0.
//
// It also fails while the file lacks w's own schemas, since later edits would go unchecked against them.
// Run the test with CAIRN_RECORD=1 to add them, and commit the file. That never hides a failure.
func CheckSchemas(t testing.TB, w *ecs.World, version int, path string) {
	t.Helper()
	for _, err := range check(w, version, path, os.Getenv(recordVariable) != "") {
		t.Errorf("%s: %v", path, err)
	}
}

func check(w *ecs.World, version int, path string, record bool) (problems []error) {
	b, err := binding.Of(w)
	if err != nil {
		return []error{err}
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(preamble)
	} else if err != nil {
		return []error{err}
	}
	releases, err := parse(string(text))
	if err != nil {
		return []error{err}
	}
	now := release{version: version}
	for _, bound := range b.Types() {
		if !binding.BuiltIn(bound.Schema.Name) {
			now.schemas = append(now.schemas, bound.Schema)
		}
	}
	if steps := b.WorldSteps; len(steps) > 0 && steps[len(steps)-1].Version > version {
		return []error{fmt.Errorf("a persist.MigrateWorld step is to version %d, and the game is version %d; raise it", steps[len(steps)-1].Version, version)}
	}
	problems = breaks(b, now, releases)
	if problems != nil || slices.ContainsFunc(releases, now.equal) {
		return problems
	}
	if !record {
		return []error{fmt.Errorf("the present schemas break no save, but are not in the file; run this test with %s=1, and commit the file", recordVariable)}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return []error{err}
	}
	extended := strings.TrimRight(string(text), "\r\n") + "\n\n" + now.String()
	if err := os.WriteFile(path, []byte(extended), 0o666); err != nil {
		return []error{err}
	}
	return nil
}

// breaks returns each problem once, for the first release that has it.
func breaks(b *binding.Binding, now release, releases []release) (problems []error) {
	seen := map[string]bool{}
	for _, r := range releases {
		found := evolve.Check(b, r.schemas, r.version)
		if r.version > now.version {
			found = []error{fmt.Errorf("they are too new for version %d; raise the version", now.version)}
		}
		for _, err := range found {
			if !seen[err.Error()] {
				seen[err.Error()] = true
				problems = append(problems, fmt.Errorf("saves of version %d (line %d) would break: %w", r.version, r.line, err))
			}
		}
	}
	return problems
}

func (r release) equal(other release) bool {
	return r.version == other.version && slices.EqualFunc(r.schemas, other.schemas, (*archive.Schema).Equal)
}
