package cloud

import "syscall/js"

// watchPage calls f when the page is hidden or shown again, until stop is called.
func watchPage(f func(hidden bool)) (stop func()) {
	document := js.Global().Get("document")
	if !document.Truthy() {
		return func() {} // a worker, or Node
	}
	listener := js.FuncOf(func(js.Value, []js.Value) any {
		f(document.Get("hidden").Truthy())
		return nil
	})
	document.Call("addEventListener", "visibilitychange", listener)
	return func() {
		document.Call("removeEventListener", "visibilitychange", listener)
		listener.Release()
	}
}
