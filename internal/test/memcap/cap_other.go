//go:build !linux

package memcap

// capGrowth does nothing here: the child's memory is only measured, after it has run.
func capGrowth(int64) error { return nil }
