package main

import (
	"context"
	"strings"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/store/remote"
)

func (a *app) listenToCloud() {
	eachSetting(func(storage, field js.Value, key string) { field.Set("value", storage.Call("getItem", key)) })
	a.connect()
	on(element("cloud"), "click", func(js.Value) { element("cloud-dialog").Call("showModal") })
	a.onClick("cloud-sync", func(context.Context) {
		eachSetting(func(storage, field js.Value, key string) { storage.Call("setItem", key, field.Get("value")) })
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

// eachSetting calls f with the dialog's fields. A browser without storage only forgets them.
func eachSetting(f func(storage, field js.Value, key string)) {
	for _, id := range []string{"cloud-address", "cloud-token"} {
		_ = jsawait.Try(func() { f(jsawait.Global("localStorage"), element(id), database+"-"+id) })
	}
}
