package main

import (
	"context"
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
