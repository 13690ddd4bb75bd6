//go:build !js

package persist

// whenHidden calls f when the page is hidden or left, until stop is called. There is no page here.
func whenHidden(func()) (stop func()) { return func() {} }
