package persist

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// Default gives what a save lacks. A field that T has gained takes its value from v, and a field or a
// resource of type T that is not in the save becomes a copy of v. Without a default they are zero. It
// has no effect on a world that is not loaded.
func Default[T any](w *ecs.World, v T) {
	binding.Declarations(w).Declare(reflect.TypeFor[T](), func(rule *govalue.Rule) { rule.Default = raw.Of(&v) })
}

// DropField lets loading discard saved fields that the struct T no longer has.
func DropField[T any](w *ecs.World, names ...string) {
	binding.Declarations(w).Declare(reflect.TypeFor[T](), func(rule *govalue.Rule) { rule.Dropped = slices.Concat(rule.Dropped, names) })
}

// Drop discards the data of saved types that the game does not register, which would otherwise be kept
// as unknown. It applies at once to what the world holds, and to every later load and merge.
func Drop(w *ecs.World, names ...string) {
	for _, name := range names {
		binding.Declarations(w).Drop(name)
	}
}

// Migrate adds a step that takes the values of the registered type T from one [ecs.Version] to another.
// Old and New are what T was at those versions; for a relation, all three are payloads:
//
//	persist.Migrate[Health](w, 0, 1, func(old HealthV0) (Health, error) { … })
//
// Loading chains the steps from the saved version to the present one, under whichever name T was saved.
// Before and after each, values evolve automatically. from equals to for a change that shipped without
// a new version. step must not use the world, and may be called more than once for one value.
func Migrate[T, Old, New any](w *ecs.World, from, to int, step func(Old) (New, error)) {
	if from < 0 || to < 0 || from > math.MaxInt32 || to > math.MaxInt32 {
		misuse[T]("Migrate", "is given the versions %d and %d; a version is from 0 to 2147483647", from, to)
	}
	b := binding.Declarations(w)
	how := &evolve.Typed{From: from, To: to, Old: reflect.TypeFor[Old](), New: reflect.TypeFor[New](), Run: onMemory(step)}
	b.Steps = append(b.Steps, binding.Step{For: reflect.TypeFor[T](), How: how})
}

// MigrateRaw is [Migrate] on the binary encoding of each value, between two schema hashes. The error for
// a missing step gives both. step owns its argument, and what it returns is checked.
func MigrateRaw[T any](w *ecs.World, from, to uint64, step func(old []byte) ([]byte, error)) {
	b := binding.Declarations(w)
	b.Steps = append(b.Steps, binding.Step{For: reflect.TypeFor[T](), How: &evolve.Raw{From: from, To: to, Run: step}})
}

// MigrateWorld adds a step for changes that span types. It runs on each save from before the given
// version of the [Game], after the steps of earlier versions.
//
// setup is given an empty world, and registers there the types that the step reads and writes, as they
// were in that release. The save is then loaded into that world, with w's declarations, and run is
// called. The result loads as a save of that version. Types that setup does not register pass through
// untouched. If run fails, so does loading, and nothing has changed.
func MigrateWorld(w *ecs.World, version int, setup func(*ecs.World) (run func() error)) {
	b := binding.Declarations(w)
	at, taken := slices.BinarySearchFunc(b.WorldSteps, version, func(s binding.WorldStep, version int) int { return s.Version - version })
	if taken || version < 1 {
		panic(fmt.Sprintf("persist: MigrateWorld is given the version %d; each step needs one of its own, from 1 up", version))
	}
	b.WorldSteps = slices.Insert(b.WorldSteps, at, binding.WorldStep{Version: version, How: evolve.Setup(setup)})
}
