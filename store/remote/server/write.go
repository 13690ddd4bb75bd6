package server

import (
	"errors"
	"io"
	"net/http"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

func (c call) put(name string) error {
	v, err := c.receive(name)
	if err != nil {
		c.discardBody()
		return err
	}
	c.setVersion(v)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

// receive stores the request's body.
func (c call) receive(name string) (store.Version, error) {
	ctx := c.r.Context()
	size := c.r.ContentLength
	if size > c.MaxBlobBytes {
		return "", c.tooLarge()
	}
	if c.streamer != nil && size >= 0 {
		return c.admit(name, size, func(cond store.Condition) (store.Version, error) {
			return c.streamer.PutStream(ctx, name, c.r.Body, size, cond)
		})
	}
	data, release, err := c.readBody()
	if err != nil {
		return "", err
	}
	defer release()
	return c.admit(name, int64(len(data)), func(cond store.Condition) (store.Version, error) {
		return c.store.Put(ctx, name, data, cond)
	})
}

// admit calls write if the request's conditions hold, and the player has room for size bytes under name.
func (c call) admit(name string, size int64, write func(store.Condition) (store.Version, error)) (store.Version, error) {
	e := c.player.ledger.begin(size)
	defer c.player.ledger.end(e)
	room, release, err := c.survey(e)
	defer release()
	if err != nil {
		return "", err
	}
	old, err := c.store.Stat(c.r.Context(), name)
	if errors.Is(err, store.ErrNotFound) {
		old = store.Info{}
	} else if err != nil {
		return "", err
	}
	if !c.ifMatch(old.Version) || !c.ifNoneMatch(old.Version) {
		return "", store.ErrConflict
	}
	if err := c.checkRoom(room, old, size); err != nil {
		return "", err
	}
	if c.conditional() {
		return write(store.IfVersion(old.Version)) // The store decides a race with another put.
	}
	return write(store.Always())
}

func (c call) delete(name string) error {
	if c.conditional() {
		return refuse(http.StatusBadRequest, api.BadRequest, "a delete cannot have a condition")
	}
	if err := c.store.Delete(c.r.Context(), name); err != nil {
		return err
	}
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

// readBody reads the body into memory, which counts against the server's limit until release is called. A
// length that is only declared takes nothing: memory is reserved once more than a small body has arrived.
func (c call) readBody() (data []byte, release func(), err error) {
	declared := c.r.ContentLength
	most := declared
	if declared < 0 {
		most = c.MaxBlobBytes + 1 // The extra byte shows that the body is too large.
	}
	data, err = readUpTo(c.r.Body, nil, min(most, smallBody))
	release = func() {}
	if err == nil && len(data) == smallBody && most > smallBody {
		release, err = c.reserveMemory(most)
		if err != nil {
			return nil, nil, err
		}
		data, err = readUpTo(c.r.Body, data, most)
	}
	switch {
	case err != nil || int64(len(data)) < declared:
		release()
		return nil, nil, refuse(http.StatusBadRequest, api.BadRequest, "the request's body was cut short")
	case int64(len(data)) > c.MaxBlobBytes:
		release()
		return nil, nil, c.tooLarge()
	}
	return data, release, nil
}

// readUpTo returns start followed by what r holds, up to size bytes in all.
func readUpTo(r io.Reader, start []byte, size int64) ([]byte, error) {
	data := make([]byte, size)
	filled := copy(data, start)
	// io.ReadFull would not tell the end of a body from a connection that broke.
	for filled < len(data) {
		n, err := r.Read(data[filled:])
		filled += n
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return data[:filled], nil
}

func (c call) tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, api.TooLarge,
		"a blob may have at most %d bytes; compress the save, or raise the server's limit", c.MaxBlobBytes)
}

// A discarder can skip bytes without copying them, as a bufio.Reader and the Worker's bodies can.
type discarder interface {
	Discard(n int) (int, error)
}

// discardBody reads what is left of a put that is refused. A browser that is cut off while it sends reports
// a network error, and not the refusal.
func (c call) discardBody() {
	const most = 64 << 20
	if body, ok := c.r.Body.(discarder); ok {
		_, _ = body.Discard(most)
		return
	}
	_, _ = io.CopyN(io.Discard, c.r.Body, most)
}
