package binding

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// Declared is what a game has said about its types, now and in earlier releases. A world shares it with
// its recordings.
type Declared struct {
	Rules    govalue.Rules
	Steps    []Step
	Dropped  map[string]bool // names of saved types
	revision int             // counts the changes to rules that change plans
}

// A Migration is a kind of step of package evolve. It is an interface so that a game links only the kinds that it declares.
type Migration interface{ IsMigration() }

// A Step migrates the values of the types that are registered as For.
type Step struct {
	For reflect.Type
	How Migration
}

// A WorldStep migrates saves from before a version of the game.
type WorldStep struct {
	Version int
	How     Migration
}

// Declarations returns the binding of an *ecs.World, without compiling its types.
func Declarations(world storage.Owner) *Binding {
	return declarations(storage.Of(world))
}

func declarations(w *storage.World) *Binding {
	switch {
	case w.Binding != nil:
	case w.PrefabOwner != nil:
		w.Binding = &Binding{World: w, Declared: declarations(w.PrefabOwner).Declared}
	default:
		w.Binding = &Binding{World: w, Declared: &Declared{Rules: govalue.StandardRules(), Dropped: map[string]bool{}}}
	}
	return w.Binding.(*Binding)
}

// Storage implements [storage.Binding].
func (b *Binding) Storage() *storage.World { return b.World }

// Declare edits the rule of a type, in a way that does not change its plan.
func (b *Binding) Declare(t reflect.Type, edit func(*govalue.Rule)) {
	rule := b.Rules[t]
	edit(&rule)
	b.Rules[t] = rule
}

// Reshape edits the rule of a type in an *ecs.World, in a way that changes its plan.
func Reshape(world storage.Owner, t reflect.Type, edit func(*govalue.Rule)) {
	b := Declarations(world)
	if b.World.Sealed {
		panic(fmt.Sprintf("persist: how %v is saved is declared after a save was opened, loaded or merged; declare it before", t))
	}
	b.Declare(t, edit)
	b.revision++
	if encoding := b.Rules[t].Encoding; encoding.StandIn != nil {
		if b.World.Encodings == nil {
			b.World.Encodings = storage.Encodings{}
		}
		b.World.Encodings[t] = encoding
	}
}

// Drop discards what is saved under a name that the game does not know, now and at each later load.
func (b *Binding) Drop(name string) {
	b.Dropped[name] = true
	i := slices.IndexFunc(b.unknown, func(u *Bound) bool { return u.Schema.Name == name })
	if i < 0 {
		return
	}
	if ty := b.unknown[i].Type; ty != nil {
		holders := slices.Clone(ty.Set.IDs)
		for _, t := range slices.SortedFunc(slices.Values(b.World.LiveTables()), (*storage.Table).Compare) {
			if t.Has(ty) {
				holders = append(holders, t.IDs...)
			}
		}
		for _, e := range holders {
			b.World.Remove(ty, e)
		}
	}
	b.unknown = slices.Delete(b.unknown, i, i+1)
	b.view.all = nil
	b.carried = slices.DeleteFunc(b.carried, func(t *archive.Table) bool { return t.Columns[0].Schema.Name == name })
	CloseGaps(b.carried)
}
