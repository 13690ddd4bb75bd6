package idb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

// stallDeadline is how long a transaction may go without any progress.
const stallDeadline = 30 * time.Second

var errLost = errors.New("the browser closed the connection")

// A transaction runs steps inside IndexedDB's own events. One that waited in a goroutine could find
// that the transaction had committed by itself.
type transaction struct {
	tx, heads, pieces js.Value
	listener          js.Func
	steps             []func(result js.Value) // requests succeed in the order in which they were made
	beforeCommit      []js.Value              // the requests whose failure an explicit commit may hide
	progress          time.Time
	err               error
}

// read is run for a transaction that writes nothing. A browser that clears the site's storage aborts what is under way, so
// read then tries once more, on a new connection.
func (d *database) read(ctx context.Context, first func(*transaction)) error {
	err := d.run(ctx, "readonly", first)
	if threw(err, "AbortError") || errors.Is(err, errLost) {
		d.disconnect()
		return d.run(ctx, "readonly", first)
	}
	return err
}

// run calls first in a new transaction, and waits until that has completed.
func (d *database) run(ctx context.Context, mode string, first func(*transaction)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := d.begin(ctx, mode)
	if err != nil {
		return err
	}
	t := &transaction{tx: tx, heads: tx.Call("objectStore", heads), pieces: tx.Call("objectStore", pieces)}
	done, lost := make(chan struct{}), d.lost
	t.listener = js.FuncOf(func(target js.Value, args []js.Value) any {
		switch args[0].Get("type").String() {
		case "success":
			step := t.steps[0]
			t.steps = t.steps[1:]
			t.do(func() { step(target.Get("result")) })
			return nil
		case "abort":
			t.err = cmp.Or(t.err, t.requestError(), classify(jsawait.ExceptionOf(tx.Get("error"))))
		default:
			t.err = cmp.Or(t.err, t.requestError())
		}
		t.listener.Release()
		close(done)
		return nil
	})
	tx.Set("oncomplete", t.listener)
	tx.Set("onabort", t.listener)
	t.do(func() { first(t) })
	stall := time.NewTimer(stallDeadline)
	defer stall.Stop()
	for {
		select {
		case <-done:
			return t.err
		case <-ctx.Done():
			t.fail(ctx.Err())
			return t.err
		case <-lost:
			t.fail(classify(errLost))
			return t.err
		case <-stall.C:
			if time.Since(t.progress) >= stallDeadline {
				t.fail(classify(fmt.Errorf("no answer in %v", stallDeadline)))
				d.disconnect()
				return t.err
			}
			stall.Reset(stallDeadline - time.Since(t.progress))
		}
	}
}

// do runs a step, unless the transaction has failed: by then the caller may have its buffers back.
func (t *transaction) do(step func()) {
	t.progress = time.Now()
	if t.err != nil {
		return
	}
	if err := jsawait.Try(step); err != nil {
		t.fail(classify(err))
	}
}

// then runs step, in a task of its own, when request succeeds.
func (t *transaction) then(request js.Value, step func(result js.Value)) {
	request.Set("onsuccess", t.listener)
	t.steps = append(t.steps, step)
}

func (t *transaction) fail(err error) {
	t.err = cmp.Or(t.err, err)
	_ = jsawait.Try(func() { t.tx.Call("abort") }) // it may have begun to commit
}

// commit ends the transaction without waiting for the events of its requests. Only with this does a
// write land when the page is about to go. Firefox then aborts only if the last request fails, so the
// one that decides must be made last.
func (t *transaction) commit(requests ...js.Value) {
	t.beforeCommit = requests
	t.tx.Call("commit")
}

// requestError returns why a request before an explicit commit failed. Firefox and WebKit give the
// transaction itself an error that does not say.
func (t *transaction) requestError() error {
	for _, request := range t.beforeCommit {
		if request.Get("readyState").String() != "done" {
			continue
		}
		if cause := request.Get("error"); cause.Truthy() && cause.Get("name").String() != "AbortError" {
			return classify(jsawait.ExceptionOf(cause))
		}
	}
	return nil
}
