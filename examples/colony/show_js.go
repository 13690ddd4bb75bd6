package main

import (
	"errors"
	"fmt"
	"strconv"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
)

// A notice is something to tell the player, with the failure behind it, if any.
type notice struct {
	text  string
	cause error
	time  time.Time
}

// show draws the whole page from the app's state, so nothing on it outlives its cause.
func (a *app) show() {
	showColony(a.canvas, a.game, a.game.Tick())
	a.showSaving()
	a.showNotices()
	a.showCloud()
}

func showColony(c *canvas, g *game.Game, tick uint64) {
	c.draw(g, tick)
	setText("tick", strconv.FormatUint(tick, 10))
	if g.Len() == 0 {
		return
	}
	setText("summary", g.Summary())
	setText("hint", g.Hint())
	locked := !g.CanBuild("tower")
	element("tower").Set("disabled", locked)
	if locked {
		element("house").Set("checked", true)
	}
}

func (a *app) showSaving() {
	state, text := a.saving()
	if a.working != "" {
		element("status").Set("className", "saving")
		setText("status", a.working)
		return
	}
	element("status").Set("className", state)
	setText("status", text)

	const promise = "Close the tab or kill the browser: the colony goes on when you come back. "
	healthy := state == "saved" || state == "saving"
	switch {
	case !healthy && a.playing():
		setText("storage", "What you play now is lost when the tab closes, unless you export it.")
	case !healthy:
		setText("storage", "")
	case a.lasting:
		setText("storage", promise+"This browser has promised to keep the save.")
	default:
		setText("storage", promise+"This browser may clear the save when it needs space.")
	}
	setShown("keep", healthy && !a.lasting)
}

// saving returns how saving goes, as a class of the style sheet and in words.
func (a *app) saving() (state, text string) {
	slot := a.session.Slot()
	if slot == nil {
		return "off", "Not saving"
	}
	switch status := slot.Status(); {
	case status.Err != nil:
		return "failing", fmt.Sprintf("Not saved since tick %d. %s", status.Tick, page.Explain(status.Err))
	case status.Time.IsZero() || status.Lag > 2*time.Second:
		return "saving", "Saving…"
	default:
		return "saved", fmt.Sprint("Saved at tick ", status.Tick)
	}
}

func (a *app) showNotices() {
	trouble, slot := a.session.Status().OpenErr, a.session.Slot()
	setShown("notice", trouble != nil)
	if trouble != nil {
		setText("notice-text", page.Explain(trouble))
		setText("notice-detail", page.Detail(trouble))
		setShown("retry", !errors.Is(trouble, persist.ErrUnavailable))
		setShown("salvage", errors.Is(trouble, persist.ErrCorrupt) || errors.Is(trouble, persist.ErrDiverged))
	}
	// That something failed for want of room is no news once there is room again.
	savedSince := slot != nil && slot.Status().Err == nil && slot.Status().Time.After(a.news.time)
	if errors.Is(a.news.cause, persist.ErrFull) && savedSince {
		a.news = notice{}
	}
	// A colony that does not load can still be looked into.
	if a.playing() {
		element("inspect").Set("hash", "game=colony")
	} else {
		element("inspect").Set("hash", "db="+database+"&slot="+game.SlotName)
	}
	setShown("news", a.news.text != "")
	setText("news-text", a.news.text)
	setText("news-detail", page.Detail(a.news.cause))

	element("new").Set("disabled", errors.Is(trouble, persist.ErrLocked))
	setText("confirm-detail", a.newGameWarning())
}

// newGameWarning says what a new game would do to the present one.
func (a *app) newGameWarning() string {
	switch slot := a.session.Slot(); {
	case !a.playing():
		return "The save that does not open is set aside, and is not deleted."
	case slot == nil:
		return "This one is not saved, and will be gone."
	case slot.Status().Err != nil:
		return "What is not saved of this one may be lost. Export it first to keep it."
	case a.session.Status().Connected:
		return "It replaces this one in the cloud too, and your other devices will ask which to keep. This one stays under Earlier for a while."
	}
	return "This one stays under Earlier for a while."
}

func (a *app) showCloud() {
	status := a.session.Status()
	setText("cloud-status", a.cloudStatus(status))
	setText("cloud-result", a.cloudStatus(status))
	setText("cloud-detail", page.Detail(status.SyncErr))
	setShown("choice", status.Choose)
	if status.Choose {
		setText("summary-local", fmt.Sprintf("%s\ntick %d,\non this page now", a.game.Label(), a.game.Tick()))
		setText("summary-remote", describe(status.Last.Remote))
	}
	if status.Choose && !a.asked && !element("cloud-dialog").Get("open").Bool() {
		element("cloud-dialog").Call("showModal")
	}
	a.asked = status.Choose
}

func (a *app) cloudStatus(s cloud.Status) string {
	inCloud := s.Last.Remote.Tick
	switch {
	case !s.Connected:
		return ""
	case s.SyncErr != nil:
		return "Not synced. " + page.Explain(s.SyncErr)
	case s.Choose:
		return "Not synced until you choose a colony."
	case s.Last.Outcome == "":
		return "Asking the cloud…"
	case s.Last.Remote.Name == "":
		return "Nothing is in the cloud yet."
	case a.game.Tick() < inCloud || !game.SameColony(a.game.Label(), s.Last.Remote.Label):
		return "The cloud is behind this device."
	case s.Last.Outcome == cloud.Pulled:
		return fmt.Sprintf("Continued from the cloud at tick %d.", inCloud)
	case a.game.Tick() >= inCloud+game.TicksPerSecond:
		return fmt.Sprintf("In the cloud at tick %d. It is %d s behind.", inCloud, (a.game.Tick()-inCloud)/game.TicksPerSecond)
	}
	return fmt.Sprintf("In the cloud at tick %d.", inCloud)
}

func describe(s persist.Summary) string {
	played := js.Global().Get("Date").New(s.Time.UnixMilli()).Call("toLocaleString").String()
	return fmt.Sprintf("%s\ntick %d,\nplayed %s", s.Label, s.Tick, played)
}
