package jsawait

import (
	"context"
	"syscall/js"
)

// An Exception is a value that JavaScript threw, or with which it rejected a promise.
type Exception struct {
	Name string // such as "QuotaExceededError"; empty if the value has none
	text string
}

func (e *Exception) Error() string { return e.text }

// ExceptionOf describes any value as an error.
func ExceptionOf(v js.Value) *Exception {
	e := &Exception{text: js.Global().Call("String", v).String()}
	if v.Type() == js.TypeObject && v.Get("name").Type() == js.TypeString {
		e.Name = v.Get("name").String()
	}
	return e
}

// Try runs f, and returns what JavaScript threw in it, or the misuse of a value of an unexpected type.
func Try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = ExceptionOf(thrown.Value)
		case *js.ValueError:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

// Global returns a global variable whose getter may throw, as localStorage's does where site data is blocked.
// [Try] catches that, whereas with js.Value.Get it would end the program.
func Global(name string) js.Value { return js.Global().Get("Reflect").Call("get", js.Global(), name) }

// Promise waits for the promise that start returns. It must not be called from a js.FuncOf callback.
func Promise(ctx context.Context, start func() js.Value) (js.Value, error) {
	var promise js.Value
	if err := Try(func() { promise = js.Global().Get("Promise").Call("allSettled", []any{start()}) }); err != nil {
		return js.Undefined(), err
	}
	settled := make(chan js.Value, 1)
	var then js.Func
	then = js.FuncOf(func(_ js.Value, args []js.Value) any {
		then.Release()
		settled <- args[0].Index(0)
		return nil
	})
	promise.Call("then", then)
	select {
	case outcome := <-settled:
		if outcome.Get("status").String() == "rejected" {
			return js.Undefined(), ExceptionOf(outcome.Get("reason"))
		}
		return outcome.Get("value"), nil
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}
