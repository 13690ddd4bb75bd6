package server

import (
	"bytes"
	"io"
	"net/http"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

func (c call) conditional() bool { return c.tags("If-Match") != nil || c.tags("If-None-Match") != nil }

func (c call) put(name string) error {
	data, err := c.body()
	if err != nil {
		return err
	}
	ctx := c.r.Context()
	done, err := c.turns.take(ctx, c.folder)
	if err != nil {
		return err
	}
	defer done()
	reserved, release, err := c.reserve(ctx, int64(len(data)))
	defer release()
	if err != nil {
		return err
	}
	infos, err := c.store.List(ctx, c.folder)
	if err != nil {
		return err
	}
	var old store.Info
	var used int64
	for _, info := range infos {
		if used += info.Size; info.Name == name {
			old = info
		}
	}
	added := int64(len(data)) - old.Size
	// A put that adds nothing is always allowed, so that a player who is over a limit can get back under it.
	switch match, noneMatch := c.preconditions(old.Version); {
	case !match || !noneMatch:
		return store.ErrConflict
	case added > 0 && used+added > c.MaxPlayerBytes:
		return refuse(http.StatusInsufficientStorage, api.Full,
			"this player's saves take %d of the %d bytes allowed, which leaves no room for %d more; delete a save", used, c.MaxPlayerBytes, added)
	case added > 0 && used+added+reserved > c.MaxPlayerBytes:
		return refuse(http.StatusServiceUnavailable, api.Unavailable, "other uploads of this player may take the room that is left; try again")
	case old.Version == "" && len(infos) >= c.MaxPlayerBlobs:
		return refuse(http.StatusInsufficientStorage, api.Full, "this player has all of the %d blobs allowed; delete a save", c.MaxPlayerBlobs)
	}
	cond := store.Always()
	if c.conditional() {
		cond = store.IfVersion(old.Version) // the store decides a race with another server
	}
	v, err := c.store.Put(ctx, name, data, cond)
	if err != nil {
		return err
	}
	c.w.Header().Set(api.ETag, api.Tag(v))
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func (c call) body() ([]byte, error) {
	var buf bytes.Buffer
	if c.r.ContentLength <= c.MaxBlobBytes {
		buf.Grow(int(max(c.r.ContentLength, 0)) + bytes.MinRead)
		_, err := buf.ReadFrom(io.LimitReader(c.r.Body, c.MaxBlobBytes+1))
		if err != nil || int64(buf.Len()) < c.r.ContentLength {
			return nil, refuse(http.StatusBadRequest, api.BadRequest, "the request's body was cut short")
		}
		if int64(buf.Len()) <= c.MaxBlobBytes {
			return buf.Bytes(), nil
		}
	}
	// A browser that is cut off while it sends reports a network error, and not this answer.
	_, _ = io.CopyN(io.Discard, c.r.Body, 64<<20)
	return nil, refuse(http.StatusRequestEntityTooLarge, api.TooLarge,
		"a blob may have at most %d bytes; compress the save, or raise the server's limit", c.MaxBlobBytes)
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
