package main

import (
	"context"
	"encoding/base64"

	"github.com/cairn-ecs/cairn/persist/cloud"
)

func (a *app) listEarlier(ctx context.Context) {
	a.attempt("Looking…", "Not all earlier colonies could be listed.", func() (err error) {
		a.earlier, err = a.session.Earlier(ctx)
		return err
	})
	list := element("earlier-list")
	list.Call("replaceChildren")
	for i, colony := range a.earlier {
		item := appendNew(list, "li", "")
		if jpeg := colony.Attachment(cloud.ThumbnailKey); jpeg != nil {
			picture := appendNew(item, "img", "")
			picture.Set("alt", "")
			picture.Set("src", jpegURL+base64.StdEncoding.EncodeToString(jpeg))
		}
		text := describe(colony.Summary)
		if colony.Remote {
			text += ", kept in the cloud"
		} else if colony.Name != "" {
			text += ", kept on this device"
		}
		appendNew(item, "span", text)
		appendNew(item, "button", "Restore").Set("index", i)
	}
	setShown("earlier-none", len(a.earlier) == 0)
	setShown("earlier-some", len(a.earlier) > 0)
	element("earlier-dialog").Call("showModal")
}

// restore goes back to a colony of the list. It empties the list, so a double click counts once.
func (a *app) restore(ctx context.Context, index int) {
	listed := a.earlier
	a.earlier = nil
	if index < len(listed) {
		element("earlier-dialog").Call("close")
		a.attempt("Restoring…", "That colony was not restored.", func() error { return a.session.Restore(ctx, listed[index]) })
	}
}
