package persist_test

import (
	"syscall/js"
	"testing"
)

func TestObjectOfThePageLoadsAsUndefined(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		got := reloaded(s, nil, []js.Value{js.Global().Get("Object").New(), js.ValueOf(2.5), js.Null()})
		s.equal([]any{got[0].IsUndefined(), got[1].Float(), got[2].IsNull()}, []any{true, 2.5, true})
	})
}
