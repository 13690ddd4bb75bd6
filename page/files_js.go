package page

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/persist"
)

// Download offers data, such as an exported save, to the player as a file with the given name.
func Download(name string, data []byte) {
	const lastsMilliseconds = 60_000 // The browser reads the address some time after the click.
	bytes := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(bytes, data)
	urls := js.Global().Get("URL")
	url := urls.Call("createObjectURL", js.Global().Get("Blob").New([]any{bytes}))
	link := js.Global().Get("document").Call("createElement", "a")
	link.Set("href", url)
	link.Set("download", name)
	link.Call("click")
	js.Global().Call("setTimeout", urls.Get("revokeObjectURL").Call("bind", urls, url), lastsMilliseconds)
}

// ReadFile returns the contents of a File that the player has picked or dropped. One of over maxBytes gives
// [persist.ErrLimit] unread, since running out of memory would end the game. It waits, so it must not be called from a
// JavaScript callback.
func ReadFile(ctx context.Context, file js.Value, maxBytes int) ([]byte, error) {
	if size := file.Get("size").Int(); size > maxBytes {
		return nil, fault.New(persist.ErrLimit, "the file has %d bytes, and the most is %d", size, maxBytes)
	}
	buffer, err := jsawait.Promise(ctx, func() js.Value { return file.Call("arrayBuffer") })
	if err != nil {
		return nil, fmt.Errorf("the file cannot be read: %w", err)
	}
	bytes := js.Global().Get("Uint8Array").New(buffer)
	data := make([]byte, bytes.Length())
	js.CopyBytesToGo(data, bytes)
	return data, nil
}
