package page

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store/remote"
)

type explanation struct {
	kind error
	text string
}

var ofTheCloud = []explanation{
	{remote.ErrUnauthorized, "The server refuses the token."},
	{persist.ErrFull, "There is no room for the game in the cloud."},
	{persist.ErrUnavailable, "The cloud is out of reach."},
	{context.DeadlineExceeded, "The cloud is out of reach."},
	{persist.ErrCorrupt, "The save in the cloud is damaged."},
	{persist.ErrLocked, "The save in the cloud is in use."},
	{persist.ErrWrongGame, "The save in the cloud belongs to another game."},
	{persist.ErrTooNew, "The save in the cloud comes from a newer version of the game."},
}

var ofAnySave = []explanation{
	{persist.ErrLocked, "The game is open in another tab."},
	{persist.ErrFenced, "The save was changed from elsewhere. Export this game, or reload."},
	{persist.ErrFull, "The browser's storage is full. Free some space, or export the game."},
	{persist.ErrUnavailable, "The browser's storage is unavailable. Export the game to keep it."},
	{persist.ErrWrongGame, "That save belongs to another game."},
	{persist.ErrTooNew, "That save comes from a newer version of the game."},
	{persist.ErrCorrupt, "That save is damaged, or is not a save."},
	{persist.ErrDiverged, "That save's files do not belong together."},
	{persist.ErrLimit, "That save is too large."},
	{persist.ErrSchema, "That save does not fit this version of the game."},
	{persist.ErrCodec, "That save is in a format that this game does not read."},
}

// Explain says in English what a failure of saving or syncing means for the player, and is empty for nil. A game in
// another language tells the kinds apart with [errors.Is], and the two sides with [cloud.ErrRemote].
func Explain(err error) string {
	if err == nil {
		return ""
	}
	explanations := ofAnySave
	if errors.Is(err, cloud.ErrRemote) {
		explanations = slices.Concat(ofTheCloud, ofAnySave)
	}
	for _, e := range explanations {
		if errors.Is(err, e.kind) {
			return e.text
		}
	}
	return "Something needs your attention."
}

// Detail returns the text of an error without its advice to programmers, for the small print under [Explain]. It is empty for nil.
func Detail(err error) string {
	if err == nil {
		return ""
	}
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "persist: "), ";")
	return cause
}
