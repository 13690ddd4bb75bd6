package evolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// CheckSteps refuses a migration that could never run, since saves would load without it.
func CheckSteps(b *binding.Binding) error {
	if b.World.PrefabOwner != nil {
		return nil // a recording shares the steps of types that it does not have
	}
	for _, s := range b.Steps {
		registered, version := false, 0
		for _, bound := range b.Types() {
			if bound.Type.Declared == s.For {
				registered, version = true, max(version, bound.Schema.Version)
			}
		}
		if !registered {
			return fmt.Errorf("the world has a migration for %v, which is not a saved type of it; give persist.Migrate the type that is registered now", s.For)
		}
		if to := s.How.(step).reaches(); to > version {
			return fmt.Errorf("the world has a persist.Migrate[%v] step to version %d, and that type has version %d; register it with ecs.Version(%[2]d)", s.For, to, version)
		}
	}
	return nil
}

// checkMoved refuses to leave a type unknown that has evidently moved to another package: the game has
// one of the same Go name and shape, which is named by its import path and is not in the save. Loading
// would keep the data, but the game would play on without it.
func (e *evolver) checkMoved(saved *archive.Archive) error {
	if len(e.Unknown) == 0 {
		return nil
	}
	heirs, err := e.heirs(saved.Schemas)
	if err != nil {
		return err
	}
	loaded := make(map[*binding.Bound]bool, len(heirs))
	for _, heir := range heirs {
		loaded[heir] = true
	}
	for _, bound := range e.b.Types() {
		now, t := bound.Schema, bound.Type.Declared
		if loaded[bound] || t == nil || now.Name != t.PkgPath()+"."+t.Name() {
			continue
		}
		for _, s := range saved.Schemas {
			if strings.HasSuffix(s.Name, "."+t.Name()) && s.Role == now.Role && s.Type.String() == now.Type.String() && slices.Contains(e.Unknown, s.Name) {
				return fault.New(fault.ErrSchema, "%s seems to have moved to %s; register that with ecs.RenamedFrom(%[1]q), or give it an ecs.Name if it is another type", s.Name, now.Name)
			}
		}
	}
	return nil
}
