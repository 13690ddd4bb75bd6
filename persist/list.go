package persist

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

// A Summary describes a slot for a menu of saves.
type Summary struct {
	_ struct{} // so that fields can be added

	Name    string
	Game    string // and Version, as given to [Game]
	Version int
	Tick    uint64
	Time    time.Time // of the last commit
	Label   string    // as given by [Label]
	Size    int64     // in the store, with its history and attachments
	// Err is why the slot cannot be described in full. When it is nil, loading may still find damage.
	Err error

	attached
}

// attached is an alias, so that the field which it makes is not exported.
type attached = settings.Attached

// List describes the slots whose names start with prefix, sorted by name, without loading them. It needs no
// lock and writes nothing.
//
// A damaged save is listed with an error, and a file that is no save is left out. Where its contents do not
// tell, a file counts as a damaged save if its extension is .cairn, or that of a save in the list. If the list
// has no other save, so does a file without an extension.
func List(ctx context.Context, s store.Store, prefix string, opts ...Option) ([]Summary, error) {
	c, _ := newConfig(s, "", opts) // The error is about the name, which is not used.
	listing, err := c.slot.List(ctx, prefix)
	if err != nil {
		return nil, failed("list", prefix, err)
	}
	var list []Summary
	unclear := map[string]bool{}
	for _, name := range listing.Names {
		sum, likeness, err := summarize(ctx, listing, name)
		if errors.Is(err, store.ErrNotFound) {
			continue // It was deleted meanwhile.
		} else if err != nil {
			return nil, failed("list", name, err)
		}
		if likeness != slot.LikeOther {
			list = append(list, sum)
			unclear[name] = likeness == slot.Unclear
		}
	}
	return withoutStrays(list, unclear), nil
}

// summarize describes one of the listed slots. An error that is about its contents goes into the summary.
func summarize(ctx context.Context, listing *slot.Listing, name string) (Summary, slot.Likeness, error) {
	s := listing.Slot(name)
	found, damage := s.Summary(ctx)
	if damage != nil && !slot.Unreadable(damage) {
		return Summary{}, slot.LikeSave, damage
	}
	sum := Summary{
		Name: name, Game: found.Game, Version: found.GameVersion, Tick: found.Tick, Time: timeOf(found.Stamp),
		Label: found.Label, Size: found.Size, Err: failed("list", name, damage),
	}
	if listing.HasAttachments(name) {
		blob, _, err := s.ReadAttachments(ctx)
		sum.Size += int64(len(blob))
		sum.attached = settings.NewAttached(blob)
		return sum, slot.LikeSave, err
	}
	if damage == nil {
		return sum, slot.LikeSave, nil
	}
	likeness, err := s.Likeness(ctx)
	return sum, likeness, err
}

// withoutStrays drops each unclear file that is not named as the saves are.
func withoutStrays(list []Summary, unclear map[string]bool) []Summary {
	extensions := map[string]bool{}
	for _, sum := range list {
		if !unclear[sum.Name] {
			extensions[path.Ext(sum.Name)] = true
		}
	}
	if len(extensions) == 0 {
		extensions[""] = true
	}
	extensions[".cairn"] = true
	return slices.DeleteFunc(list, func(sum Summary) bool { return !extensions[path.Ext(sum.Name)] })
}
