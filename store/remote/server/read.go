package server

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

const pageSize = 1000

// A call is a request whose token was accepted.
type call struct {
	*handler
	w      http.ResponseWriter
	r      *http.Request
	folder string
}

// tags returns the members of a conditional header.
func (c call) tags(header string) (tags []string) {
	for _, line := range c.r.Header.Values(header) {
		for tag := range strings.SplitSeq(line, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}

// preconditions evaluates If-Match and If-None-Match for a version, which is empty for an absent blob.
func (c call) preconditions(v store.Version) (match, noneMatch bool) {
	tag, want, avoid := api.Tag(v), c.tags("If-Match"), c.tags("If-None-Match")
	among := func(tags []string) bool { return v != "" && (slices.Contains(tags, "*") || slices.Contains(tags, tag)) }
	return want == nil || among(want), !among(avoid) && !slices.Contains(avoid, "W/"+tag)
}

// get answers GET and HEAD.
func (c call) get(name string) (err error) {
	var info store.Info
	var data []byte
	header := c.w.Header()
	if c.r.Method == http.MethodGet {
		data, info.Version, err = c.store.Get(c.r.Context(), name)
	} else {
		info, err = c.store.Stat(c.r.Context(), name)
	}
	if err != nil {
		return err
	}
	header.Set(api.ETag, api.Tag(info.Version))
	switch match, noneMatch := c.preconditions(info.Version); {
	case !match:
		return store.ErrConflict
	case !noneMatch:
		c.w.WriteHeader(http.StatusNotModified)
	case c.r.Method == http.MethodGet:
		c.send("application/octet-stream", data)
	default:
		header.Set(api.Size, strconv.FormatInt(info.Size, 10))
		header.Set(api.Modified, strconv.FormatInt(info.Modified.UnixMilli(), 10))
	}
	return nil
}

func (c call) send(contentType string, body []byte) {
	header, size := c.w.Header(), strconv.Itoa(len(body))
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", size)
	header.Set(api.Size, size)
	if len(body) > 0 { // in the Worker, a write of nothing leaves the answer's stream waiting for ever
		_, _ = c.w.Write(body) // a client that has gone will ask again
	}
}

func (c call) list() error {
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return refuse(http.StatusBadRequest, api.BadRequest, "the query is not percent-encoded")
	}
	prefix, after := c.folder+query.Get("prefix"), c.folder+query.Get("after")
	// The store is shown only a prefix that is a good name, and is not trusted to keep to it.
	asked := prefix
	if store.CheckName(prefix+"x") != nil {
		asked = c.folder
	}
	infos, err := c.store.List(c.r.Context(), asked)
	if err != nil {
		return err
	}
	infos = slices.DeleteFunc(infos, func(info store.Info) bool { return !strings.HasPrefix(info.Name, prefix) || info.Name <= after })
	if len(infos) > pageSize {
		infos = infos[:pageSize]
		c.w.Header().Set(api.More, "1")
	}
	var page []byte
	for _, info := range infos {
		info.Name = info.Name[len(c.folder):]
		page = api.AppendLine(page, info)
	}
	c.send("text/tab-separated-values; charset=utf-8", page)
	return nil
}
