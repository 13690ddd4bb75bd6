package page

import (
	"fmt"
	"syscall/js"
)

// Frames signals each frame that the browser draws, for the life of the page. A hidden page has none, and those that
// the receiver misses do not pile up. Call it once: each call adds a callback to every frame.
func Frames() <-chan struct{} {
	frames := make(chan struct{}, 1)
	var onFrame js.Func
	onFrame = js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case frames <- struct{}{}:
		default:
		}
		js.Global().Call("requestAnimationFrame", onFrame)
		return nil
	})
	onFrame.Invoke()
	return frames
}

// OpenViewer opens the viewer at an address, in a window on the right half of the screen. As a tab it would hide the
// game, which would then get no frames. Call it from the handler of a click. It reports whether the browser allowed the window.
func OpenViewer(url string) (opened bool) {
	screen := js.Global().Get("screen")
	half := screen.Get("availWidth").Int() / 2
	features := fmt.Sprintf("popup,left=%d,top=0,width=%d,height=%d", half, half, screen.Get("availHeight").Int())
	return js.Global().Call("open", url, "cairn-viewer", features).Truthy()
}
