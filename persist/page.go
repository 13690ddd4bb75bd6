//go:build !js

package persist

// watchPage calls functions when the page is hidden and when it comes back, until stop is called. There is no page here.
func watchPage(_, _ func()) (stop func()) { return func() {} }
