package server

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// tags returns the members of a conditional header, or nil if the request has no such header.
func (c call) tags(header string) (tags []string) {
	for _, line := range c.r.Header.Values(header) {
		for tag := range strings.SplitSeq(line, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}

func (c call) conditional() bool { return c.tags("If-Match") != nil || c.tags("If-None-Match") != nil }

// ifMatch reports whether If-Match holds for a version, which is empty for an absent blob.
func (c call) ifMatch(v store.Version) bool {
	tags := c.tags("If-Match")
	return tags == nil || among(tags, v)
}

// ifNoneMatch reports whether If-None-Match holds. Unlike If-Match, it also compares weak tags.
func (c call) ifNoneMatch(v store.Version) bool {
	tags := c.tags("If-None-Match")
	return !among(tags, v) && !slices.Contains(tags, "W/"+api.Tag(v))
}

func among(tags []string, v store.Version) bool {
	return v != "" && (slices.Contains(tags, "*") || slices.Contains(tags, api.Tag(v)))
}

// setVersion tells the client the version of the blob.
func (c call) setVersion(v store.Version) {
	c.w.Header().Set(api.ETag, api.Tag(v))
	c.w.Header().Set(api.Version, api.Tag(v))
}
