package main

import (
	"context"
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

const (
	syncEvery = 5 * time.Second
	syncSoon  = time.Second // after the player has done something
	// At the start, the colony stands still this long for a sign of life from the cloud, and then for its colony.
	answerDelay, pullDelay = 2 * time.Second, 20 * time.Second
)

// An account is the player's cloud saves. A real game gets its token from its backend, at sign-in.
type account struct {
	server  store.Store // nil until the player connects
	busy    bool        // a sync is under way
	again   bool        // another is wanted after it
	due     *time.Ticker
	awaited time.Time    // until then the colony waits for a sync
	last    cloud.Result // of the last sync that worked
	err     error        // why the last one failed

	kept     store.Store // where the colony that lost the last choice is, if there was one
	keptName string
}

// choosing reports whether the player must choose between this device's colony and the cloud's. The cloud's
// replaces this one without a question only if it is the same colony, played further.
func (c *account) choosing() bool {
	return c.last.Outcome == cloud.Diverged || c.last.Outcome == cloud.Behind && !game.SameColony(c.last.Local.Label, c.last.Remote.Label)
}

func (c *account) hurry() { c.due.Reset(syncSoon) }

// connect uses the address and token in the dialog.
func (c *account) connect() {
	c.server = nil
	c.last = cloud.Result{}
	c.err = nil
	if address := strings.TrimSpace(element("cloud-address").Get("value").String()); address != "" {
		token := remote.Token(element("cloud-token").Get("value").String())
		c.server = remote.New(address, token, remote.Timeout(10*time.Second), remote.Retries(1))
	}
}

// eachSetting calls f with the dialog's fields. A browser without storage only forgets them.
func eachSetting(f func(storage, field js.Value, key string)) {
	for _, id := range []string{"cloud-address", "cloud-token"} {
		_ = jsawait.Try(func() { f(jsawait.Global("localStorage"), element(id), database+"-"+id) })
	}
}

func (a *app) listenToCloud() {
	a.account.due = time.NewTicker(syncEvery)
	eachSetting(func(storage, field js.Value, key string) { field.Set("value", storage.Call("getItem", key)) })
	a.account.connect()

	on(document, "visibilitychange", func(js.Value) { a.queue(a.sync) }) // push on leaving, and pull on return
	on(element("cloud"), "click", func(js.Value) { element("cloud-dialog").Call("showModal") })
	a.onClick("cloud-sync", func(ctx context.Context) {
		eachSetting(func(storage, field js.Value, key string) { storage.Call("setItem", key, field.Get("value")) })
		a.account.connect()
		a.sync(ctx)
	})
	a.onClick("choose-local", a.chooseLocal)
	a.onClick("choose-remote", a.chooseRemote)
	a.onClick("export-kept", a.exportKept)
}

// startSyncing holds the colony for a moment, in case another device has played: a tick here would diverge.
func (a *app) startSyncing(ctx context.Context) {
	c, server := &a.account, a.account.server
	a.sync(ctx)
	if !c.busy {
		return
	}
	c.awaited = time.Now().Add(answerDelay)
	go func() {
		_, err := server.Stat(ctx, game.SlotName)
		a.actions <- func(context.Context) {
			if err == nil && time.Now().Before(c.awaited) {
				c.awaited = time.Now().Add(pullDelay)
			}
		}
	}()
}

// sync runs beside the game, which goes on ticking.
func (a *app) sync(ctx context.Context) {
	c, server, options := &a.account, a.account.server, a.options()
	if server == nil || a.slot == nil || c.choosing() {
		return
	}
	c.again = c.busy
	if c.busy {
		return
	}
	c.busy = true
	a.flush(ctx)
	go func() {
		result, err := cloud.Sync(ctx, a.saves, server, game.SlotName, options...)
		a.actions <- func(ctx context.Context) {
			c.busy = false
			if c.server == server { // else the player has left that account
				a.synced(result, err)
				a.pullIfBehind(ctx)
			}
			c.awaited = time.Time{}
			if c.again {
				a.sync(ctx)
			}
		}
	}()
}

func (a *app) pullIfBehind(ctx context.Context) {
	c := &a.account
	if c.err != nil || c.last.Outcome != cloud.Behind || c.choosing() {
		return
	}
	var result cloud.Result
	err := a.reopen(ctx, func() (err error) {
		result, err = cloud.Sync(ctx, a.saves, c.server, game.SlotName, a.options()...)
		return err
	})
	a.synced(result, err)
}

// synced notes the result of a sync, and asks for a choice if one is due.
func (a *app) synced(result cloud.Result, err error) {
	c := &a.account
	c.due.Reset(syncEvery)
	c.err = err
	if err != nil {
		return
	}
	c.last = result
	if c.choosing() && !element("cloud-dialog").Get("open").Bool() {
		element("cloud-dialog").Call("showModal")
	}
}

func (a *app) chooseLocal(ctx context.Context) {
	a.choose(a.account.server, func(result *cloud.Result) (err error) {
		a.flush(ctx)
		*result, err = result.ChooseLocal(ctx)
		return err
	})
}

func (a *app) chooseRemote(ctx context.Context) {
	a.choose(a.saves, func(result *cloud.Result) error {
		return a.reopen(ctx, func() (err error) {
			*result, err = result.ChooseRemote(ctx)
			return err
		})
	})
}

// choose settles the choice that is due. The second click of a double click finds none.
func (a *app) choose(keeper store.Store, settle func(*cloud.Result) error) {
	c := &a.account
	if !c.choosing() {
		return
	}
	result := c.last
	c.last = cloud.Result{}
	err := settle(&result)
	a.synced(result, err)
	if err == nil && result.Kept != "" {
		c.kept, c.keptName = keeper, result.Kept
	}
}

func (a *app) exportKept(ctx context.Context) {
	a.attempt("Exporting…", "Nothing was exported.", func() error {
		data, err := persist.Export(ctx, a.account.kept, a.account.keptName)
		if err == nil {
			download(a.account.keptName, data)
		}
		return err
	})
}
