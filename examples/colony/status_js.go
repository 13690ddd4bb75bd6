package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/persist"
)

// show brings the page up to date.
func (a *app) show() {
	a.canvas.draw(a.game)
	state, text := "off", "Not saving"
	if a.slot != nil {
		status := a.slot.Status()
		switch state, text = "saved", "Saved at tick "+strconv.FormatUint(status.Tick, 10); {
		case status.Err != nil:
			state, text = "failing", "Not saved since tick "+strconv.FormatUint(status.Tick, 10)+". "+explain(status.Err)
		case status.Time.IsZero() || status.Lag > 2*time.Second:
			state, text = "saving", "Saving…"
		}
	}
	element("status").Set("className", state)
	setText("status", text)
	setText("tick", strconv.FormatUint(a.game.Tick(), 10))
	if a.game.Len() > 0 {
		setText("summary", a.game.Summary())
		setText("hint", a.game.Hint())
	}
}

func (a *app) showPersistence(ctx context.Context) {
	if kept, _ := a.saves.Persistent(ctx); kept {
		setText("storage", "This browser has promised to keep the save.")
	} else {
		setText("storage", "This browser may clear the save when it needs space. Export keeps a copy.")
	}
}

// showNotice shows why an action failed, with the ways out. For nil it clears the notice.
func showNotice(err error) {
	element("notice").Set("hidden", err == nil)
	if err == nil {
		return
	}
	setText("notice-text", explain(err))
	setText("notice-detail", err.Error())
	_, opening := errors.AsType[openError](err)
	element("retry").Set("hidden", !opening || errors.Is(err, persist.ErrUnavailable))
	element("salvage").Set("hidden", !opening || !errors.Is(err, persist.ErrCorrupt) && !errors.Is(err, persist.ErrDiverged))
}

// An openError is why the stored colony did not resume.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

// explain says what a failure means for a player.
func explain(err error) string {
	for _, kind := range []struct {
		err  error
		text string
	}{
		{persist.ErrLocked, "The colony is open in another tab."},
		{persist.ErrFenced, "The save was changed from elsewhere. Export this colony, or reload."},
		{persist.ErrFull, "The browser's storage is full. Free some space, or export the colony."},
		{persist.ErrUnavailable, "The browser's storage is unavailable. Export the colony to keep it."},
		{persist.ErrWrongGame, "That save belongs to another game."},
		{persist.ErrTooNew, "That save comes from a newer version of the game."},
		{persist.ErrCorrupt, "That save is damaged, or is not a save."},
	} {
		if errors.Is(err, kind.err) {
			return kind.text
		}
	}
	return "Something needs your attention."
}
