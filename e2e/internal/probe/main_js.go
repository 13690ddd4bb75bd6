// Probe is a game that a test plays step by step, through the functions of window.probe. Those that
// wait for the store return a promise of {value, error, kind}.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"syscall/js"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/idb"
	"github.com/cairn-ecs/cairn/store/mem"
)

const name = "probe.cairn"

// Each tick spawns one entity, so a world is at a whole tick when their numbers agree.
type step struct{ Ballast []byte }

func main() {
	ctx := context.Background()
	w := ecs.NewWorld()
	saves := idb.New("probe")
	steps := ecs.Register[step](w)
	ballast := 0 // how many random bytes the next tick adds
	w.AddSystem("spawn", func(*ecs.World) {
		s := step{make([]byte, ballast)}
		_, _ = rand.Read(s.Ballast)
		w.Spawn(steps.With(s))
	})
	var slot *persist.Slot
	var heard error
	loaded := func(from store.Store) (any, error) {
		other := ecs.NewWorld()
		ecs.Register[step](other)
		_, err := persist.Load(ctx, other, from, name)
		return wholeTick(other, err)
	}
	js.Global().Set("probe", map[string]any{
		"tick": immediate(func(size js.Value) any {
			ballast = size.Int()
			w.Update(0)
			return w.Tick()
		}),
		"commit": immediate(func(js.Value) any {
			slot.Commit()
			return nil
		}),
		"durable": immediate(func(js.Value) any { return slot.Status().Tick }),
		"failure": immediate(func(js.Value) any { return kind(slot.Status().Err) }),
		"heard":   immediate(func(js.Value) any { return kind(heard) }),
		"open": waiting(func(js.Value) (_ any, err error) {
			slot, err = persist.Open(ctx, w, saves, name, persist.OnError(func(err error) { heard = err }))
			return wholeTick(w, err)
		}),
		"flush":      waiting(func(js.Value) (any, error) { return w.Tick(), slot.Flush(ctx) }),
		"load":       waiting(func(js.Value) (any, error) { return loaded(saves) }),
		"export":     waiting(func(js.Value) (any, error) { return persist.ExportText(ctx, saves, name) }),
		"persistent": waiting(func(js.Value) (any, error) { return saves.Persistent(ctx) }),
		"import": waiting(func(text js.Value) (any, error) {
			return nil, persist.Import(ctx, w, saves, name, []byte(text.String()))
		}),
		"read": waiting(func(text js.Value) (any, error) {
			memory := mem.New()
			if err := persist.Import(ctx, w, memory, name, []byte(text.String())); err != nil {
				return nil, err
			}
			return loaded(memory)
		}),
	})
	select {}
}

func wholeTick(w *ecs.World, err error) (any, error) {
	if err == nil && uint64(w.Len()) != w.Tick() {
		err = errors.New("the world is not at a whole tick")
	}
	return w.Tick(), err
}

func kind(err error) string {
	if err == nil {
		return ""
	}
	for name, target := range map[string]error{
		"full": persist.ErrFull, "unavailable": persist.ErrUnavailable, "locked": persist.ErrLocked,
		"fenced": persist.ErrFenced, "corrupt": persist.ErrCorrupt, "missing": persist.ErrNotFound,
	} {
		if errors.Is(err, target) {
			return name
		}
	}
	return "other"
}

// immediate makes a function for JavaScript, whose one argument is 0 if it is left out.
func immediate(f func(arg js.Value) any) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		if len(args) == 0 {
			return f(js.ValueOf(0))
		}
		return f(args[0])
	})
}

func waiting(f func(arg js.Value) (any, error)) js.Func {
	return immediate(func(arg js.Value) any {
		pending := js.Global().Get("Promise").Call("withResolvers")
		go func() {
			value, err := f(arg)
			result := map[string]any{"value": value, "kind": kind(err)}
			if err != nil {
				result["error"] = err.Error()
			}
			pending.Call("resolve", result)
		}()
		return pending.Get("promise")
	})
}
