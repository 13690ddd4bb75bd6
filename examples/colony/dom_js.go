package main

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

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

// openBeside opens a page in a window of its own. As a tab it would hide this one, which would pause.
func openBeside(url js.Value) (opened bool) {
	screen := js.Global().Get("screen")
	half := screen.Get("availWidth").Int() / 2
	features := fmt.Sprintf("popup,left=%d,top=0,width=%d,height=%d", half, half, screen.Get("availHeight").Int())
	return js.Global().Call("open", url, "cairn-viewer", features).Truthy()
}

// on calls f for each event, for the life of the page. f must not wait.
func on(target js.Value, event string, f func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	}))
}

func download(name string, data []byte) {
	bytes := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(bytes, data)
	urls := js.Global().Get("URL")
	url := urls.Call("createObjectURL", js.Global().Get("Blob").New([]any{bytes}))
	link := document.Call("createElement", "a")
	link.Set("href", url)
	link.Set("download", name)
	link.Call("click")
	js.Global().Call("setTimeout", urls.Get("revokeObjectURL").Call("bind", urls, url), 60_000)
}

func readFile(ctx context.Context, file js.Value) ([]byte, error) {
	buffer, err := jsawait.Promise(ctx, func() js.Value { return file.Call("arrayBuffer") })
	if err != nil {
		return nil, err
	}
	bytes := js.Global().Get("Uint8Array").New(buffer)
	data := make([]byte, bytes.Length())
	js.CopyBytesToGo(data, bytes)
	return data, nil
}
