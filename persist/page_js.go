package persist

import "syscall/js"

// watchPage calls hidden when the page is hidden or left, and restored when it comes back from the back/forward cache,
// until stop is called. Goroutines that hidden wakes run before the event ends, so a small write still starts.
func watchPage(hidden, restored func()) (stop func()) {
	window, document := js.Global(), js.Global().Get("document")
	if !document.Truthy() {
		return func() {} // a worker, or Node
	}
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		event := args[0]
		switch event.Get("type").String() {
		case "pageshow":
			if event.Get("persisted").Truthy() {
				restored()
			}
		case "pagehide":
			hidden()
		default:
			if document.Get("hidden").Truthy() {
				hidden()
			}
		}
		return nil
	})
	listen := func(method string) {
		document.Call(method, "visibilitychange", listener)
		window.Call(method, "pagehide", listener)
		window.Call(method, "pageshow", listener)
	}
	listen("addEventListener")
	return func() {
		listen("removeEventListener")
		listener.Release()
	}
}
