package idb

import (
	"context"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

// navigator returns a property of the navigator object, which may be undefined.
func navigator(property string) (v js.Value) {
	_ = jsawait.Try(func() { v = js.Global().Get("navigator").Get(property) })
	return v
}

// persistent reports whether the site's storage is safe from eviction, after asking for that if told to.
func (*database) persistent(ctx context.Context, ask bool) (bool, error) {
	manager := navigator("storage")
	if !manager.Truthy() {
		return false, nil
	}
	method := "persisted"
	if ask && manager.Get("persist").Truthy() { // a worker cannot ask
		method = "persist"
	}
	answer, err := jsawait.Promise(ctx, func() js.Value { return manager.Call(method) })
	if err != nil {
		return false, classify(err)
	}
	return answer.Truthy(), nil
}
