package idb

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/store"
)

// openDeadline turns a browser that never answers into an error.
const openDeadline = 10 * time.Second

// A database is a connection, made when needed. Wasm has one thread, so only opening needs a lock.
type database struct {
	name       string
	connection js.Value
	lost       chan struct{} // closed if the browser closes that connection by force
	opening    chan struct{} // holds a token while the connection is being made
	locks      []*webLock
}

func newDatabase(name string) database { return database{name: name, opening: make(chan struct{}, 1)} }

// classify sorts a browser's exception into the kinds of package store.
func classify(err error) error {
	if thrown, ok := errors.AsType[*jsawait.Exception](err); ok {
		switch thrown.Name {
		case "ConstraintError":
			return store.ErrConflict
		case "QuotaExceededError":
			return fmt.Errorf("%w: the browser's quota for this site is used up", store.ErrFull)
		}
	}
	return fmt.Errorf("%w: IndexedDB: %w", store.ErrUnavailable, err)
}

// threw reports whether an error comes from the browser's exception with the given name.
func threw(err error, name string) bool {
	thrown, ok := errors.AsType[*jsawait.Exception](err)
	return ok && thrown.Name == name
}

// begin starts a transaction. If the browser has closed the connection, it makes a new one.
func (d *database) begin(ctx context.Context, mode string) (tx js.Value, err error) {
	start := func() {
		tx = d.connection.Call("transaction", []any{heads, pieces}, mode, map[string]any{"durability": "strict"})
	}
	if d.connection.Truthy() && jsawait.Try(start) == nil {
		return tx, nil
	}
	select {
	case d.opening <- struct{}{}:
		defer func() { <-d.opening }()
	case <-ctx.Done():
		return tx, ctx.Err()
	}
	// Another goroutine may have connected meanwhile.
	if d.connection.Truthy() && jsawait.Try(start) == nil {
		return tx, nil
	}
	d.disconnect()
	if d.connection, err = d.connect(ctx); err != nil {
		return tx, err
	}
	d.watchConnection()
	if err := jsawait.Try(start); err != nil {
		d.disconnect()
		return tx, classify(fmt.Errorf("database %q is not a Cairn store; give idb.New a name of its own: %w", d.name, err))
	}
	return tx, nil
}

// watchConnection gives the connection a channel for its loss. Chromium may never answer a transaction that begins just as
// it clears the site's storage, so the closing of the connection is the only sign that the transaction is over.
func (d *database) watchConnection() {
	lost := make(chan struct{})
	// A connection that is closed in any other way keeps its listener, which is small, for the life of the page.
	var listener js.Func
	listener = js.FuncOf(func(js.Value, []js.Value) any {
		listener.Release()
		close(lost)
		return nil
	})
	d.connection.Call("addEventListener", "close", listener, map[string]any{"once": true})
	d.lost = lost
}

func (d *database) disconnect() {
	if d.connection.Truthy() {
		d.connection.Call("close")
	}
	d.connection = js.Undefined()
}

// connect opens the database. While a browser is clearing the site's storage it aborts that, so connect waits a little.
func (d *database) connect(ctx context.Context) (js.Value, error) {
	for wait := 10 * time.Millisecond; ; wait *= 2 {
		connection, err := d.open(ctx)
		if !threw(err, "AbortError") || wait > time.Second {
			return connection, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return js.Undefined(), ctx.Err()
		}
	}
}

func (d *database) open(ctx context.Context) (js.Value, error) {
	var factory js.Value
	if err := jsawait.Try(func() { factory = jsawait.Global("indexedDB") }); err != nil {
		return js.Undefined(), classify(err)
	}
	if !factory.Truthy() {
		return js.Undefined(), classify(errors.New("this browser has none, or it is switched off"))
	}
	var request js.Value
	if err := jsawait.Try(func() { request = factory.Call("open", d.name, 1) }); err != nil {
		return js.Undefined(), classify(err)
	}
	done := make(chan error, 1)
	abandoned := false // Nobody waits any longer, so a connection that comes now is closed.
	var listener js.Func
	listener = js.FuncOf(func(_ js.Value, args []js.Value) any {
		switch args[0].Get("type").String() {
		case "upgradeneeded":
			request.Get("result").Call("createObjectStore", heads)
			request.Get("result").Call("createObjectStore", pieces)
			return nil
		case "success":
			// An open connection would block whoever deletes or upgrades the database.
			connection := request.Get("result")
			connection.Set("onversionchange", connection.Get("close").Call("bind", connection))
			if abandoned {
				connection.Call("close")
			}
			done <- nil
		default:
			args[0].Call("preventDefault")
			done <- classify(jsawait.ExceptionOf(request.Get("error")))
		}
		listener.Release()
		return nil
	})
	for _, event := range []string{"onupgradeneeded", "onsuccess", "onerror"} {
		request.Set(event, listener)
	}
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(openDeadline):
		err = classify(fmt.Errorf("database %q did not open in %v; another tab may be blocking it", d.name, openDeadline))
	}
	if err != nil {
		abandoned = true
		return js.Undefined(), err
	}
	return request.Get("result"), nil
}
