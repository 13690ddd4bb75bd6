package binding

import (
	"fmt"
	"reflect"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/internal/plan"
)

// A History is what a game has declared about its earlier releases.
type History struct {
	Steps      []Step
	WorldSteps []WorldStep     // sorted by version
	Dropped    map[string]bool // names of saved types
}

// A Step migrates the values of the types that are registered as For. It is typed or raw.
type Step struct {
	For reflect.Type

	From, To int // versions
	Old, New reflect.Type
	Typed    plan.Function

	FromHash, ToHash uint64
	Raw              func([]byte) ([]byte, error)
}

// A WorldStep migrates saves from before a version of the game. Setup registers types with an empty
// world, and returns what to run once the save is in it.
type WorldStep struct {
	Version int
	Setup   func(*ecs.World) func() error
}

// Declarations returns the binding of an *ecs.World, without compiling its types.
func Declarations(world any) *Binding {
	w := storage.Unwrap(world)
	if w.Saving == nil {
		w.Saving = &Binding{World: w, Rules: plan.StandardRules(), History: History{Dropped: map[string]bool{}}}
	}
	return w.Saving.(*Binding)
}

// Declare edits the rule of a type, in a way that does not change its plan.
func (b *Binding) Declare(t reflect.Type, edit func(*plan.Rule)) {
	rule := b.Rules[t]
	edit(&rule)
	b.Rules[t] = rule
}

// Reshape edits the rule of a type in an *ecs.World, in a way that changes its plan.
func Reshape(world any, t reflect.Type, edit func(*plan.Rule)) {
	b := Declarations(world)
	if b.World.Sealed {
		panic(fmt.Sprintf("persist: how %v is saved is declared after a save was opened, loaded or merged; declare it before", t))
	}
	b.Declare(t, edit)
	b.stale = true
}
