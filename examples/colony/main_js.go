package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store/idb"
)

const database = "cairn-colony"

// An action is something that may wait. Callbacks from JavaScript must not, so they pass actions to main's
// goroutine, which also runs the ticks.
type action func(context.Context)

// An app is all the state of the page. Actions change it, and [app.show] draws the page from it.
type app struct {
	game    *game.Game
	saves   *idb.Store
	session *cloud.Session
	news    notice          // how the player's last request ended, if that needs saying
	working string          // what the player is waiting for
	lasting bool            // the browser has promised to keep the save
	asked   bool            // the player has been asked to choose between this colony and the cloud's
	earlier []cloud.Earlier // as listed in their dialog
	ticked  time.Time       // when the last tick was due

	actions chan action
	canvas  *canvas
}

func main() {
	if path := document.Get("body").Get("dataset").Get("server"); path.Truthy() {
		playTogether(path.String())
	}
	ctx := context.Background()
	a := &app{game: game.New(), saves: idb.New(database).AskLater(), actions: make(chan action, 16), canvas: newCanvas()}
	live.Attach(a.game.World, "colony", live.AllowEdits()) // for Inspect
	a.session = a.newSession()
	a.listen()
	a.open(ctx)
	a.listenToCloud()
	a.lasting, _ = a.saves.Persisted(ctx)
	a.run(ctx)
}

// run is the game's loop. It never returns.
func (a *app) run(ctx context.Context) {
	frames := page.Frames()
	for {
		select {
		case act := <-a.actions:
			act(ctx)
		case <-frames:
		}
		a.session.Update(ctx)
		a.tick()
		a.show()
	}
}

// tick runs the ticks that are due. After a pause the colony goes on from where it was, and does not race to catch up.
func (a *app) tick() {
	if earliest := time.Now().Add(-5 * game.TickTime); a.ticked.Before(earliest) {
		a.ticked = earliest
	}
	for time.Since(a.ticked) >= game.TickTime {
		a.ticked = a.ticked.Add(game.TickTime)
		if a.playing() && !a.paused() {
			a.game.Update(game.TickTime)
		}
	}
}

// paused reports whether time stands still. Play that nobody sees would make this device diverge from
// the one that the player has moved to, and so would play before the cloud's first answer.
func (a *app) paused() bool {
	inDialog := document.Call("querySelector", "dialog[open]").Truthy()
	return inDialog || document.Get("hidden").Bool() || a.session.Status().Wait
}

func (a *app) listen() {
	a.onClick("export", a.export)
	a.onClick("export-history", a.exportHistory)
	a.onClick("retry", func(ctx context.Context) { a.open(ctx) })
	a.onClick("salvage", func(ctx context.Context) { a.open(ctx, persist.Salvage()) })
	a.onClick("dismiss", func(context.Context) { a.news = notice{} })
	a.onClick("confirm-new", a.newGame)
	a.onClick("earlier", a.listEarlier)
	a.onClick("keep", a.askToKeep)
	on(element("inspect"), "click", func(event js.Value) {
		if page.OpenViewer(element("inspect").Get("href").String()) {
			event.Call("preventDefault")
		}
	})
	on(element("new"), "click", func(js.Value) { element("confirm").Call("showModal") })
	on(element("import"), "click", func(js.Value) { element("file").Call("click") })
	on(element("file"), "change", func(js.Value) {
		if file := element("file").Get("files").Index(0); file.Truthy() {
			element("file").Set("value", "")
			a.queue(func(ctx context.Context) { a.importFile(ctx, file) })
		}
	})
	on(element("earlier-list"), "click", func(event js.Value) {
		if button := event.Get("target").Call("closest", "button"); button.Truthy() {
			a.queue(func(ctx context.Context) { a.restore(ctx, button.Get("index").Int()) })
		}
	})
	on(element("map"), "click", func(event js.Value) {
		order := a.canvas.order(event)
		a.queue(func(context.Context) { a.order(order) })
	})
}

func (a *app) order(o game.Order) {
	if a.playing() {
		a.game.Order(o)
		a.session.Hurry() // the order is safe even if the tab closes before the next tick
	}
}

func (a *app) onClick(id string, act action) {
	on(element(id), "click", func(js.Value) { a.queue(act) })
}

// queue passes an action to main's goroutine. It drops clicks that pile up behind a slow one.
func (a *app) queue(act action) {
	select {
	case a.actions <- act:
	default:
	}
}
