//go:build !js

// Package eventloop keeps background work from holding a browser's one thread.
package eventloop

// Slices returns a function for one goroutine to call often during long work. In a browser, it
// yields to the event loop whenever a time slice is used up. Elsewhere it is nil.
func Slices() func() { return nil }
