package main

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

const (
	thumbnailKey   = "thumbnail"
	thumbnailEvery = time.Minute
)

// An earlierColony was replaced by a new game, an import or the cloud, or was set aside by a choice.
type earlierColony struct {
	label     string
	tick      uint64
	played    time.Time
	where     string // empty for one in the history of the present save
	thumbnail []byte
	restore   func(context.Context) error
}

func (a *app) attachThumbnail(ctx context.Context) {
	if a.slot == nil || a.paused() {
		return
	}
	if jpeg, err := a.canvas.thumbnail(); err == nil {
		_ = persist.Attach(ctx, a.saves, game.SlotName, thumbnailKey, jpeg) // a list can do without
	}
}

func (a *app) listEarlier(ctx context.Context) {
	a.attempt("Looking…", "Not all earlier colonies could be listed.", func() error {
		defer a.showEarlier()
		a.flush(ctx)
		a.earlier = nil
		if err := a.findKept(ctx, a.saves, "kept on this device"); err != nil {
			return err
		}
		if err := a.findReplaced(ctx); err != nil || a.account.server == nil {
			return err
		}
		soon, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		return a.findKept(soon, a.account.server, "kept in the cloud")
	})
}

// findReplaced lists the last moment of each earlier generation.
func (a *app) findReplaced(ctx context.Context) error {
	if a.slot == nil {
		return nil
	}
	moments, err := persist.History(ctx, a.saves, game.SlotName, a.options()...)
	listed := map[int]bool{0: true}
	for _, m := range slices.Backward(moments) {
		if listed[m.Generation] {
			continue
		}
		listed[m.Generation] = true
		a.earlier = append(a.earlier, earlierColony{
			label: m.Label, tick: m.Tick, played: m.Time,
			restore: func(ctx context.Context) error { return a.slot.Rewind(ctx, m) },
		})
	}
	return err
}

// findKept lists the colonies that lost a choice between this device and the cloud.
func (a *app) findKept(ctx context.Context, keeper store.Store, where string) error {
	kept, err := persist.List(ctx, keeper, strings.TrimSuffix(game.SlotName, ".cairn")+".kept-")
	for _, s := range kept {
		a.earlier = append(a.earlier, earlierColony{
			label: s.Label, tick: s.Tick, played: s.Time, where: ", " + where,
			thumbnail: s.Attachment(thumbnailKey),
			restore: func(ctx context.Context) error {
				data, err := persist.Export(ctx, keeper, s.Name)
				if err != nil {
					return err
				}
				return a.importData(ctx, data)
			},
		})
	}
	return err
}

func (a *app) showEarlier() {
	// A colony that was kept may also be in the history. The kept one lasts longer, so it is the one to list.
	all := a.earlier
	a.earlier = slices.DeleteFunc(slices.Clone(all), func(c earlierColony) bool {
		return c.where == "" && slices.ContainsFunc(all, func(k earlierColony) bool { return k.where != "" && k.label == c.label && k.tick == c.tick })
	})
	slices.SortStableFunc(a.earlier, func(x, y earlierColony) int { return y.played.Compare(x.played) })
	list := element("earlier-list")
	list.Call("replaceChildren")
	for i, colony := range a.earlier {
		item := appendNew(list, "li", "")
		if colony.thumbnail != nil {
			picture := appendNew(item, "img", "")
			picture.Set("alt", "")
			picture.Set("src", jpegURL+base64.StdEncoding.EncodeToString(colony.thumbnail))
		}
		appendNew(item, "span", describe(colony.label, colony.tick, colony.played)+colony.where)
		appendNew(item, "button", "Restore").Set("index", i)
	}
	setText("earlier-note", "The colony that you leave joins this list.")
	if len(a.earlier) == 0 {
		setText("earlier-note", "There are none. A colony comes here when another takes its place.")
	}
	element("earlier-dialog").Call("showModal")
}

// restore goes back to a colony of the list. It empties the list, so a double click counts once.
func (a *app) restore(ctx context.Context, index int) {
	listed := a.earlier
	a.earlier = nil
	if index >= len(listed) {
		return
	}
	element("earlier-dialog").Call("close")
	a.attempt("Restoring…", "That colony was not restored.", func() error { return listed[index].restore(ctx) })
	a.account.hurry()
}
