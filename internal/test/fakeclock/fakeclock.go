// Package fakeclock runs tests of portable packages on the clock of [synctest].
package fakeclock

import (
	"runtime"
	"testing"
	"testing/synctest"
)

// Test runs a test in which waiting takes no time. It skips the test in wasm, where Go 1.26 can leave
// the clock standing although every goroutine of the test is asleep.
func Test(t *testing.T, test func(*testing.T)) {
	t.Helper()
	if runtime.GOOS == "js" {
		t.Skip("synctest's clock can stand still in wasm")
	}
	synctest.Test(t, test)
}
