//go:build !js

package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
)

type transport struct{ via http.RoundTripper }

// WithTransport sends requests through t, in place of [http.DefaultTransport]. It does not exist in wasm.
func WithTransport(t http.RoundTripper) Option { return option(func(s *Store) { s.via = t }) }

// exchange makes one request, and calls progress whenever some of the answer arrives.
func (t transport) exchange(ctx context.Context, r *request, token string, progress func()) (*response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return nil, errAddress
	}
	if len(r.body) > 0 {
		body := &requestBody{data: r.body}
		defer body.end()
		req.Body = io.NopCloser(body)
		req.ContentLength = int64(len(r.body))
	}
	for name, value := range r.headers(token) {
		req.Header.Set(name, value)
	}
	// A redirect would turn a put into a get, or take the token elsewhere.
	client := http.Client{Transport: t.via, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	res, err := client.Do(req)
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	var body bytes.Buffer
	body.Grow(int(min(max(res.ContentLength, 0), 64<<20)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(watched{res.Body, progress}, maxAnswer+1)); err != nil {
		return nil, err
	}
	if body.Len() > maxAnswer {
		return nil, errTooLong
	}
	return &response{status: res.StatusCode, header: res.Header.Get, body: body.Bytes()}, nil
}

type watched struct {
	from     io.Reader
	progress func()
}

func (w watched) Read(p []byte) (int, error) {
	w.progress()
	return w.from.Read(p)
}

// A requestBody reads the caller's bytes until it ends. After an early answer, net/http may go on reading a
// body, but the caller of Put is free to reuse it.
type requestBody struct {
	mu   sync.Mutex
	data []byte
}

func (b *requestBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p, b.data)
	b.data = b.data[n:]
	return n, nil
}

func (b *requestBody) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data = nil
}
