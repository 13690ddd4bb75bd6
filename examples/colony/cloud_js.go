package main

import (
	"context"
	"strings"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/store/remote"
)

func (a *app) listenToCloud() {
	fields := []string{"cloud-address", "cloud-token"}
	for _, id := range fields {
		element(id).Set("value", page.Setting(database+"-"+id))
	}
	a.connect()
	on(element("cloud"), "click", func(js.Value) { element("cloud-dialog").Call("showModal") })
	a.onClick("cloud-sync", func(context.Context) {
		for _, id := range fields {
			_ = page.SetSetting(database+"-"+id, element(id).Get("value").String()) // A browser without storage only forgets it.
		}
		a.connect()
	})
	a.onClick("choose-local", func(ctx context.Context) { _ = a.session.ChooseLocal(ctx) }) // the status has any failure
	a.onClick("choose-remote", func(ctx context.Context) { _ = a.session.ChooseRemote(ctx) })
}

// connect uses the address and token in the dialog. A real game gets its token from its backend, at sign-in.
func (a *app) connect() {
	address := strings.TrimSpace(element("cloud-address").Get("value").String())
	if address == "" {
		a.session.Connect(nil)
		return
	}
	token := remote.Token(element("cloud-token").Get("value").String())
	a.session.Connect(remote.New(address, token, remote.Timeout(10*time.Second), remote.Retries(1)))
}
