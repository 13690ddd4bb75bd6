package remote

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

type transport struct{}

// exchange makes one request, and calls progress whenever some of the answer arrives.
func (transport) exchange(ctx context.Context, r *request, token string, progress func()) (*response, error) {
	controller := js.Global().Get("AbortController").New()
	defer func() {
		if ctx.Err() != nil {
			controller.Call("abort")
		}
	}()
	headers := map[string]any{}
	for name, value := range r.headers(token) {
		headers[name] = value
	}
	options := map[string]any{
		"method": r.method, "headers": headers, "signal": controller.Get("signal"),
		"cache": "no-store", "redirect": "manual",
	}
	if r.method == "PUT" {
		array := js.Global().Get("Uint8Array").New(len(r.body))
		js.CopyBytesToJS(array, r.body)
		options["body"] = js.Global().Get("Blob").New([]any{array})
	}
	res, err := jsawait.Promise(ctx, func() js.Value { return js.Global().Call("fetch", r.url, options) })
	if err != nil {
		// A browser does not tell a page which of these it was.
		return nil, fmt.Errorf("the server is out of reach, or does not allow this page's origin (%w)", err)
	}
	answer := &response{status: res.Get("status").Int(), header: func(name string) string {
		if value := res.Get("headers").Call("get", name); !value.IsNull() {
			return value.String()
		}
		return ""
	}}
	if res.Get("body").IsNull() {
		return answer, nil
	}
	reader := res.Get("body").Call("getReader")
	for len(answer.body) <= maxAnswer {
		progress()
		next, err := jsawait.Promise(ctx, func() js.Value { return reader.Call("read") })
		if err != nil {
			return nil, err
		}
		if next.Get("done").Bool() {
			return answer, nil
		}
		piece := next.Get("value")
		start := len(answer.body)
		answer.body = append(answer.body, make([]byte, piece.Length())...)
		js.CopyBytesToGo(answer.body[start:], piece)
	}
	controller.Call("abort")
	return nil, errTooLong
}
