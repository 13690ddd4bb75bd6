package page

import (
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

// Setting returns what localStorage holds under a key. It is empty if there is nothing, or if the player has blocked site
// data, where reading localStorage with [js.Value.Get] would end the program.
func Setting(key string) (value string) {
	_ = jsawait.Try(func() {
		if item := jsawait.Global("localStorage").Call("getItem", key); item.Type() == js.TypeString {
			value = item.String()
		}
	})
	return value
}

// SetSetting keeps a value for [Setting]. It fails if site data is blocked, or if localStorage is full.
func SetSetting(key, value string) error {
	return jsawait.Try(func() { jsawait.Global("localStorage").Call("setItem", key, value) })
}
