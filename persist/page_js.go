package persist

import "syscall/js"

// whenHidden calls f when the page is hidden or left, until stop is called. Goroutines that f wakes
// run before the event ends, so a small write still starts.
func whenHidden(f func()) (stop func()) {
	window, document := js.Global(), js.Global().Get("document")
	if !document.Truthy() {
		return func() {} // a worker, or Node
	}
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if args[0].Get("type").String() == "pagehide" || document.Get("hidden").Truthy() {
			f()
		}
		return nil
	})
	document.Call("addEventListener", "visibilitychange", listener)
	window.Call("addEventListener", "pagehide", listener)
	return func() {
		document.Call("removeEventListener", "visibilitychange", listener)
		window.Call("removeEventListener", "pagehide", listener)
		listener.Release()
	}
}
