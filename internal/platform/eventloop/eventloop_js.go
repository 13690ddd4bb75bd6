// Package eventloop keeps background work from holding a browser's one thread.
package eventloop

import (
	"sync"
	"syscall/js"
	"time"
)

// slice leaves room, within 4 ms, for the step that overruns it.
const slice = 3 * time.Millisecond

// Slices returns a function for one goroutine to call often during long work. It yields to the event
// loop whenever a time slice is used up.
func Slices() func() {
	start := time.Now()
	return func() {
		if time.Since(start) >= slice {
			yield()
			start = time.Now()
		}
	}
}

var (
	waiting []chan struct{} // wasm has one thread, so this needs no lock
	// A message is a task of its own, as a timer is, but is neither delayed nor throttled in a hidden tab.
	port = sync.OnceValue(func() js.Value {
		channel := js.Global().Get("MessageChannel").New()
		channel.Get("port1").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
			close(waiting[0])
			waiting = waiting[1:]
			return nil
		}))
		return channel.Get("port2")
	})
)

func yield() {
	done := make(chan struct{})
	waiting = append(waiting, done)
	port().Call("postMessage", 0)
	<-done
}
