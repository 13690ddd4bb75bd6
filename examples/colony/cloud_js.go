package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote"
)

const syncEvery = 30 * time.Second

// An account is the player's cloud saves. A real game gets its token from its backend, at sign-in.
type account struct {
	server   store.Store                // nil until the player connects
	busy     bool                       // a sync is under way
	again    bool                       // another is wanted after it
	finished chan func(context.Context) // brings its result to main's goroutine
	due      *time.Ticker
	leaving  chan struct{}               // the page was hidden
	diverged cloud.Result                // the choice that is due, if any
	export   func(context.Context) error // downloads the colony that was not chosen
}

// connect uses the address and token in the dialog.
func (c *account) connect() {
	c.server, c.diverged = nil, cloud.Result{}
	element("choice").Set("hidden", true)
	showCloud("", "")
	if address := strings.TrimSpace(element("cloud-address").Get("value").String()); address != "" {
		token := remote.Token(element("cloud-token").Get("value").String())
		c.server = remote.New(address, token, remote.Timeout(10*time.Second), remote.Retries(1))
	}
}

// eachSetting calls f with the dialog's fields. A browser without storage only forgets them.
func eachSetting(f func(storage, field js.Value, key string)) {
	for _, id := range []string{"cloud-address", "cloud-token"} {
		_ = jsawait.Try(func() { f(js.Global().Get("localStorage"), element(id), database+"-"+id) })
	}
}

func (a *app) listenToCloud() {
	a.account.finished, a.account.leaving = make(chan func(context.Context), 1), make(chan struct{}, 1)
	a.account.due = time.NewTicker(syncEvery)
	eachSetting(func(storage, field js.Value, key string) { field.Set("value", storage.Call("getItem", key)) })
	a.account.connect()

	on(document, "visibilitychange", func(js.Value) {
		if document.Get("hidden").Bool() && len(a.account.leaving) == 0 {
			a.account.leaving <- struct{}{}
		}
	})
	on(element("cloud"), "click", func(js.Value) { element("cloud-dialog").Call("showModal") })
	on(element("cloud-sync"), "click", func(js.Value) {
		eachSetting(func(storage, field js.Value, key string) { storage.Call("setItem", key, field.Get("value")) })
		a.queue(func(ctx context.Context) error {
			a.account.connect()
			a.sync(ctx)
			return nil
		})
	})
	on(element("choose-local"), "click", func(js.Value) { a.queue(a.chooseLocal) })
	on(element("choose-remote"), "click", func(js.Value) { a.queue(a.chooseRemote) })
	on(element("export-kept"), "click", func(js.Value) { a.queue(a.account.export) })
}

// paused reports whether time stands still. Play that nobody sees would make this device diverge from
// the one that the player has moved to.
func paused() bool {
	return element("cloud-dialog").Get("open").Bool() || document.Get("hidden").Bool()
}

// start pulls what another device has played, and only then opens the slot. It waits for a slow network,
// since playing on would diverge; a dead one fails at the first request.
func (a *app) start(ctx context.Context) error {
	if a.account.server == nil {
		return a.open(ctx)
	}
	setText("status", "Asking the cloud…")
	result, syncErr := cloud.Sync(ctx, a.saves, a.account.server, game.SlotName, a.options()...)
	err := a.open(ctx)
	if a.slot != nil {
		a.synced(result, syncErr)
	}
	return err
}

// sync runs beside the game, which goes on ticking.
func (a *app) sync(ctx context.Context) {
	c, server, options := &a.account, a.account.server, a.options()
	if server == nil || a.slot == nil || c.diverged.Outcome != "" {
		return
	}
	showCloud("Syncing…", "")
	if c.again = c.busy; c.busy {
		return
	}
	c.busy = true
	a.flush(ctx)
	go func() {
		result, err := cloud.Sync(ctx, a.saves, server, game.SlotName, options...)
		c.finished <- func(ctx context.Context) {
			if c.busy = false; c.server != server {
				result, err = cloud.Result{}, nil // it is about an account that the player has left
			}
			if result.Outcome == cloud.Behind {
				err = a.reopen(ctx, func() (err error) {
					result, err = cloud.Sync(ctx, a.saves, server, game.SlotName, options...)
					return err
				})
			}
			if a.synced(result, err); c.again {
				a.sync(ctx)
			}
		}
	}()
}

func (a *app) chooseLocal(ctx context.Context) error {
	a.flush(ctx)
	result, err := a.account.diverged.ChooseLocal(ctx)
	a.chose(result, err, a.account.server, "The cloud's colony is kept there as ")
	return nil
}

func (a *app) chooseRemote(ctx context.Context) error {
	var result cloud.Result
	err := a.reopen(ctx, func() (err error) {
		result, err = a.account.diverged.ChooseRemote(ctx)
		return err
	})
	a.chose(result, err, a.saves, "This device's colony is kept here as ")
	return nil
}

// chose offers the colony that lost as a file, which Import takes.
func (a *app) chose(result cloud.Result, err error, keeper store.Store, where string) {
	if a.synced(result, err); result.Kept == "" {
		return
	}
	element("kept").Set("hidden", false)
	setText("kept-text", where+result.Kept+".")
	a.account.export = func(ctx context.Context) error {
		data, err := persist.Export(ctx, keeper, result.Kept)
		if err == nil {
			download(result.Kept, data)
		}
		return err
	}
}

// synced shows the result of a sync, and asks for a choice if one is due.
func (a *app) synced(result cloud.Result, err error) {
	a.account.diverged = cloud.Result{}
	a.account.due.Reset(syncEvery)
	text, detail := fmt.Sprintf("In the cloud at tick %d.", result.Remote.Tick), ""
	switch {
	case err != nil:
		text, detail = "Not synced. "+explainCloud(err), err.Error()
	case result.Outcome == "":
		text = ""
	case result.Remote.Name == "":
		text = "Nothing is in the cloud yet."
	case result.Outcome == cloud.Pulled:
		text = fmt.Sprintf("Continued from the cloud at tick %d.", result.Local.Tick)
	case result.Outcome == cloud.Diverged:
		a.account.diverged, text = result, "Not synced until you choose a colony."
		setText("summary-local", describe(result.Local))
		setText("summary-remote", describe(result.Remote))
		if dialog := element("cloud-dialog"); !dialog.Get("open").Bool() {
			dialog.Call("showModal")
		}
	}
	element("choice").Set("hidden", a.account.diverged.Outcome == "")
	showCloud(text, detail)
}

func showCloud(text, detail string) {
	setText("cloud-status", text)
	setText("cloud-result", text)
	setText("cloud-detail", detail)
}

func describe(s persist.Summary) string {
	played := js.Global().Get("Date").New(s.Time.UnixMilli()).Call("toLocaleString").String()
	return fmt.Sprintf("%s\ntick %d,\nplayed %s", s.Label, s.Tick, played)
}

func explainCloud(err error) string {
	switch {
	case errors.Is(err, remote.ErrUnauthorized):
		return "The server refuses the token."
	case errors.Is(err, persist.ErrFull):
		return "There is no room for the colony."
	case errors.Is(err, persist.ErrUnavailable):
		return "The cloud is out of reach; the colony is saved on this device."
	}
	return explain(err)
}
