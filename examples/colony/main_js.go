package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/idb"
)

const database = "cairn-colony"

// An app is the page. Callbacks from JavaScript must not wait, so they pass whatever does to main's
// goroutine, which also runs the ticks.
type app struct {
	game    *game.Game
	saves   *idb.Store
	slot    *persist.Slot // nil while nothing is being saved
	playing bool
	actions chan func(context.Context) error
	canvas  *canvas
	account account
}

func main() {
	ctx := context.Background()
	a := &app{game: game.New(), saves: idb.New(database), actions: make(chan func(context.Context) error, 8), canvas: newCanvas()}
	a.listen()
	a.listenToCloud()
	a.actions <- a.start
	go a.showPersistence(ctx)
	frames, last := animationFrames(), time.Now()
	for {
		select {
		case act := <-a.actions:
			showNotice(act(ctx))
		case <-a.account.due.C:
			a.sync(ctx)
		case <-a.account.leaving:
			a.sync(ctx)
		case finish := <-a.account.finished:
			finish(ctx)
		case <-frames:
		}
		// After a pause the colony goes on from where it was, and does not race to catch up.
		if floor := time.Now().Add(-5 * game.TickTime); last.Before(floor) {
			last = floor
		}
		for ; time.Since(last) >= game.TickTime; last = last.Add(game.TickTime) {
			if a.playing && !paused() {
				a.game.Update(game.TickTime)
			}
		}
		a.show()
	}
}

// animationFrames signals each frame that the browser draws.
func animationFrames() <-chan struct{} {
	frames := make(chan struct{}, 1)
	var onFrame js.Func
	onFrame = js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case frames <- struct{}{}:
		default:
		}
		js.Global().Call("requestAnimationFrame", onFrame)
		return nil
	})
	onFrame.Invoke()
	return frames
}

func (a *app) listen() {
	action := func(id string, act func(context.Context) error) {
		on(element(id), "click", func(js.Value) { a.queue(act) })
	}
	action("export", a.export)
	action("export-history", a.exportHistory)
	action("inspect", a.inspect)
	action("retry", func(ctx context.Context) error { return a.open(ctx) })
	action("salvage", func(ctx context.Context) error { return a.open(ctx, persist.Salvage()) })
	on(element("new"), "click", func(js.Value) { element("confirm").Call("showModal") })
	action("confirm-new", a.newGame)
	on(element("import"), "click", func(js.Value) { element("file").Call("click") })
	on(element("file"), "change", func(js.Value) {
		if file := element("file").Get("files").Index(0); file.Truthy() {
			element("file").Set("value", "")
			a.queue(func(ctx context.Context) error { return a.importFile(ctx, file) })
		}
	})
	on(element("map"), "click", func(event js.Value) {
		if !a.playing {
			return
		}
		plan := document.Call("querySelector", "[name=plan]:checked").Get("value").String()
		a.game.Order(game.Order{At: a.canvas.point(event), Plan: plan})
		if a.slot != nil {
			a.slot.Commit() // the order is safe even if the tab closes before the next tick
		}
	})
}

// queue passes an action to main's goroutine. It drops clicks that pile up behind a slow one.
func (a *app) queue(act func(context.Context) error) {
	select {
	case a.actions <- act:
	default:
	}
}
