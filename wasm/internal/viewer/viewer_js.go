package viewer

import (
	"context"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/viewer/engine"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/idb"
)

// Run adds serve and cancel to the global object cairn, which the worker's script has made, and never returns.
func Run(readers slot.Formats, outputs formats.Outputs) {
	bridge := js.Global().Get("cairn")
	engine := engine.New(engine.Config{Formats: readers, Outputs: outputs, Browser: &browser{bridge, map[string]store.Store{}}})
	cancels := map[int]context.CancelFunc{} // wasm has one thread, so this needs no lock

	bridge.Set("serve", js.FuncOf(func(_ js.Value, args []js.Value) any {
		id := args[0].Int()
		request := args[1].String()
		input := make([]byte, args[2].Length())
		js.CopyBytesToGo(input, args[2])
		send := args[3]
		reply := func(line, output []byte) {
			data := js.Global().Get("Uint8Array").New(len(output))
			js.CopyBytesToJS(data, output)
			send.Invoke(string(line), data)
		}
		ctx, cancel := context.WithCancel(context.Background())
		cancels[id] = cancel
		go func() {
			defer cancel()
			reply(engine.Serve(ctx, []byte(request), input, func(line []byte) { reply(line, nil) }))
			delete(cancels, id)
		}()
		return nil
	}))
	bridge.Set("cancel", js.FuncOf(func(_ js.Value, args []js.Value) any {
		if cancel := cancels[args[0].Int()]; cancel != nil {
			cancel()
		}
		return nil
	}))
	select {}
}

type browser struct {
	bridge js.Value
	stores map[string]store.Store
}

func (b *browser) Databases(ctx context.Context) ([]string, error) {
	found, err := jsawait.Promise(ctx, func() js.Value { return b.bridge.Call("databases") })
	if err != nil {
		return nil, err
	}
	names := make([]string, found.Length())
	for i := range names {
		names[i] = found.Index(i).String()
	}
	return names, nil
}

func (b *browser) Store(database string) store.Store {
	if b.stores[database] == nil {
		b.stores[database] = remember(idb.New(database))
	}
	return b.stores[database]
}
