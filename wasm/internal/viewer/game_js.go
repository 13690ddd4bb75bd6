package viewer

import (
	"context"
	"errors"
	"strings"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
)

// Game returns the running game of this origin with the given name, which the worker's script finds.
func (b *browser) Game(name string) link.Game {
	return func(ctx context.Context, request []byte) ([]byte, error) {
		data := js.Global().Get("Uint8Array").New(len(request))
		js.CopyBytesToJS(data, request)
		answer, err := jsawait.Promise(ctx, func() js.Value { return b.bridge.Call("callGame", name, data) })
		if thrown, ok := errors.AsType[*jsawait.Exception](err); ok {
			return nil, errors.New(strings.TrimPrefix(thrown.Error(), "Error: "))
		}
		if err != nil {
			return nil, err
		}
		reply := make([]byte, answer.Length())
		js.CopyBytesToGo(reply, answer)
		return reply, nil
	}
}
