// Package api is what the client and the server agree on. docs/servers.md describes it.
package api

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// Blobs is the path of the list. A slash and a name after it is the path of a blob.
const Blobs = "/v1/blobs"

// The headers of answers.
const (
	// Result is on every answer, so that a proxy's or portal's own page is never taken for one.
	Result = "Cairn-Result"
	ETag   = "ETag"
	// Version repeats the ETag, which a proxy may change when it compresses an answer.
	Version  = "Cairn-Version"
	Size     = "Cairn-Size"
	Modified = "Cairn-Modified" // milliseconds since 1970
	More     = "Cairn-More"     // the list goes on after this page
	// Reason repeats the text of a refusal, which an answer to HEAD has no body for.
	Reason = "Cairn-Reason"
)

// Headers lists them.
var Headers = []string{Result, ETag, Version, Size, Modified, More, Reason}

// The values of [Result].
const (
	OK           = "ok"
	NotFound     = "not-found"
	Conflict     = "conflict"
	BadName      = "bad-name"
	BadRequest   = "bad-request"
	Unauthorized = "unauthorized"
	Forbidden    = "forbidden"
	TooLarge     = "too-large"
	Full         = "full"
	Unavailable  = "unavailable"
)

// Tag returns the ETag of a version, which may hold any bytes.
func Tag(v store.Version) string { return `"` + url.QueryEscape(string(v)) + `"` }

// ParseTag reads what [Tag] returns.
func ParseTag(tag string) (store.Version, bool) {
	if len(tag) < 3 || tag[0] != '"' || tag[len(tag)-1] != '"' || strings.Count(tag, `"`) != 2 {
		return "", false
	}
	v, err := url.QueryUnescape(tag[1 : len(tag)-1])
	return store.Version(v), err == nil
}

// AppendLine appends a line of a list. No name holds a tab or a line break.
func AppendLine(dst []byte, info store.Info) []byte {
	return fmt.Appendf(dst, "%s\t%d\t%s\t%d\n", info.Name, info.Size, Tag(info.Version), info.Modified.UnixMilli())
}

// ParseLine reads what [AppendLine] appends.
func ParseLine(line string) (store.Info, bool) {
	line, whole := strings.CutSuffix(line, "\n")
	fields := strings.Split(line, "\t")
	if !whole || len(fields) != 4 {
		return store.Info{}, false
	}
	return ParseInfo(fields[0], fields[1], fields[2], fields[3])
}

// ParseInfo reads the description of a blob, from a line or from headers.
func ParseInfo(name, size, tag, modified string) (store.Info, bool) {
	n, sizeErr := strconv.ParseInt(size, 10, 64)
	ms, timeErr := strconv.ParseInt(modified, 10, 64)
	v, ok := ParseTag(tag)
	ok = ok && sizeErr == nil && timeErr == nil && n >= 0 && store.CheckName(name) == nil
	return store.Info{Name: name, Size: n, Version: v, Modified: time.UnixMilli(ms)}, ok
}
