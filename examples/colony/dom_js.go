package main

import "syscall/js"

var document = js.Global().Get("document")

func element(id string) js.Value { return document.Call("getElementById", id) }

func setText(id, text string) {
	if e := element(id); e.Get("textContent").String() != text {
		e.Set("textContent", text)
	}
}

func setShown(id string, shown bool) { element(id).Set("hidden", !shown) }

// appendNew adds an element with the given text to a parent.
func appendNew(parent js.Value, tag, text string) js.Value {
	e := parent.Call("appendChild", document.Call("createElement", tag))
	e.Set("textContent", text)
	return e
}

// on calls f for each event, for the life of the page. f must not wait.
func on(target js.Value, event string, f func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	}))
}
