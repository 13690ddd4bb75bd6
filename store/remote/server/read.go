package server

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// An answer to a list ends at the first of these limits. The second matters only where names are very long,
// and bounds what a client that does not read its answers makes the server hold.
const (
	pageLines = 1000
	pageBytes = 128 << 10
)

func (c call) head(name string) error {
	info, err := c.store.Stat(c.r.Context(), name)
	if err != nil {
		return err
	}
	if wanted, err := c.wants(info.Version); !wanted {
		return err
	}
	c.w.Header().Set(api.Size, strconv.FormatInt(info.Size, 10))
	c.w.Header().Set(api.Modified, strconv.FormatInt(info.Modified.UnixMilli(), 10))
	return nil
}

func (c call) get(name string) error {
	body, info, err := c.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if wanted, err := c.wants(info.Version); !wanted {
		return err
	}
	c.send("application/octet-stream", body, info.Size)
	return nil
}

// wants reports whether the request's conditions ask for this version. If they do not, the request is
// either answered or refused.
func (c call) wants(v store.Version) (bool, error) {
	c.setVersion(v)
	if !c.ifMatch(v) {
		return false, store.ErrConflict
	}
	if !c.ifNoneMatch(v) {
		c.w.WriteHeader(http.StatusNotModified)
		return false, nil
	}
	return true, nil
}

// open returns a blob to send, with its size and version.
func (c call) open(name string) (io.ReadCloser, store.Info, error) {
	ctx := c.r.Context()
	if c.streamer != nil {
		return c.streamer.GetStream(ctx, name)
	}
	info, err := c.store.Stat(ctx, name)
	if err != nil {
		return nil, store.Info{}, err
	}
	for {
		reserved := max(info.Size, smallBody)
		release, err := c.reserveMemory(reserved)
		if err != nil {
			return nil, store.Info{}, err
		}
		data, v, err := c.store.Get(ctx, name)
		if err != nil {
			release()
			return nil, store.Info{}, err
		}
		info = store.Info{Size: int64(len(data)), Version: v}
		if info.Size <= reserved {
			return heldBlob{bytes.NewReader(data), release}, info, nil
		}
		release() // The blob has grown meanwhile, so it needs a larger reservation.
	}
}

// A heldBlob is a blob in memory, which counts against the server's limit until it is closed.
type heldBlob struct {
	*bytes.Reader
	release func()
}

func (b heldBlob) Close() error {
	b.release()
	return nil
}

func (c call) send(contentType string, body io.Reader, size int64) {
	header := c.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.FormatInt(size, 10))
	header.Set(api.Size, strconv.FormatInt(size, 10))
	_, _ = io.Copy(c.w, body) // The client notices an answer that is cut short, and asks again.
}

func (c call) list() error {
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, api.BadRequest, "the query is not percent-encoded")
	}
	prefix := c.folder + query.Get("prefix")
	after := c.folder + query.Get("after")
	// The store is shown only a prefix that is a good name, and is not trusted to keep to it.
	asked := prefix
	if store.CheckName(prefix+"x") != nil {
		asked = c.folder
	}
	var page []byte
	err = c.withListing(asked, func(infos []store.Info) {
		lines := 0
		for _, info := range infos {
			if !strings.HasPrefix(info.Name, prefix) || info.Name <= after {
				continue
			}
			if lines == pageLines || len(page) >= pageBytes {
				c.w.Header().Set(api.More, "1")
				return
			}
			info.Name = info.Name[len(c.folder):]
			page = api.AppendLine(page, info)
			lines++
		}
	})
	if err != nil {
		return err
	}
	c.send("text/tab-separated-values; charset=utf-8", bytes.NewReader(page), int64(len(page)))
	return nil
}
