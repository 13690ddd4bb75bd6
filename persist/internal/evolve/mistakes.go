package evolve

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// CheckSteps refuses a migration that could never run, since saves would load without it.
func CheckSteps(b *binding.Binding) error {
	if b.World.PrefabOwner != nil || len(b.Steps) == 0 {
		return nil // a recording shares the steps of types that it does not have
	}
	versions := map[reflect.Type]int{}
	for _, bound := range b.Types() {
		t := bound.Type.Declared
		versions[t] = max(versions[t], bound.Schema.Version)
	}
	for _, s := range b.Steps {
		version, registered := versions[s.For]
		if !registered {
			return fmt.Errorf("the world has a migration for %v, which is not a saved type of it; give persist.Migrate the type that is registered now", s.For)
		}
		if to := s.How.(step).reaches(); to > version {
			return fmt.Errorf("the world has a persist.Migrate[%v] step to version %d, and that type has version %d; register it with ecs.Version(%[2]d)", s.For, to, version)
		}
	}
	return nil
}

// checkUnknown refuses to leave a type unknown that has evidently moved to another package: the game has
// one of the same Go name and shape, which is named by its import path and is not in the save. Loading
// would keep the data, but the game would play on without it. A strict load refuses every unknown type.
func (e *evolver) checkUnknown(unknown []*archive.Schema, successors map[string]*binding.Bound) {
	if len(unknown) == 0 || e.b != e.game {
		return // a whole-world step knows only the types that it needs
	}
	loaded := make(map[*binding.Bound]bool, len(successors))
	for _, successor := range successors {
		loaded[successor] = true
	}
	candidates := map[string]string{} // the names of types that the save lacks, by their likeness
	for _, bound := range e.b.Types() {
		t := bound.Type.Declared
		if !loaded[bound] && t != nil && bound.Schema.Name == storage.DefaultName(t) {
			candidates[likeness(bound.Schema)] = bound.Schema.Name
		}
	}
	for _, s := range unknown {
		now, moved := candidates[likeness(s)]
		switch {
		case moved && strings.Contains(s.Name, "."):
			e.problems.Add(fault.New(fault.ErrSchema, "%s seems to have moved to %s; register that with ecs.RenamedFrom(%[1]q), or give it an ecs.Name if it is another type", s.Name, now))
		case e.Strict != nil && !binding.BuiltIn(s.Name):
			e.problems.Add(errNoSuccessor(s))
		}
	}
}

func errNoSuccessor(s *archive.Schema) error {
	return fault.New(fault.ErrSchema, "%s: no registered type loads it; register its successor with ecs.RenamedFrom(%[1]q), or declare it dropped with persist.Drop(w, %[1]q)", s.Name)
}

// likeness is all of a schema that stays when types move between packages.
func likeness(s *archive.Schema) string {
	return withoutPackages(s.Name) + " " + s.Role.String() + " " + s.Type.String()
}

// withoutPackages turns "a/b.Bag[a/c.Item]" into "Bag[Item]".
func withoutPackages(name string) string {
	var short []byte
	word := 0 // where in short the present qualified name starts
	for i := range len(name) {
		switch c := name[i]; c {
		case '.':
			short = short[:word]
		case '[', ']', '(', ')', '{', '}', '*', ',', ';', ' ':
			short = append(short, c)
			word = len(short)
		default:
			short = append(short, c)
		}
	}
	return string(short)
}
