package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// Puts that race must not all count on the same room. Within one server, the player's ledger sees to that.
// Several servers share only the store, so each adds no more than a small share of the limits between two
// listings, and a put that is larger than that share first reserves its room in the store.
const (
	byteShare = 256
	blobShare = 32
	// A reservation this old belongs to a server that died.
	reservationLife = 15 * time.Minute
)

// A room is what is known of a player's blobs when a put is decided.
type room struct {
	used   usage
	racing usage // This is what other puts that are under way may add.
}

// survey finds out how much room the put e can count on. The caller calls release when the put has ended,
// even after an error.
func (c call) survey(e entry) (r room, release func(), err error) {
	release = func() {}
	limit := usage{c.MaxPlayerBytes, int64(c.MaxPlayerBlobs)}
	share := usage{limit.bytes / byteShare, limit.blobs / blobShare}
	if e.hasListing && e.unlisted.within(share) && e.listed.plus(e.unlisted).within(limit) {
		return room{used: e.listed}, release, nil
	}
	r.racing = e.earlier
	if e.size.bytes > share.bytes {
		var reserved int64
		reserved, release, err = c.reserve(e.size.bytes)
		if err != nil {
			return r, release, err
		}
		r.racing.bytes += reserved
	}
	err = c.withListing(c.folder, func(infos []store.Info) {
		for _, info := range infos {
			r.used = r.used.plus(usage{info.Size, 1})
		}
		c.player.ledger.noteListing(e, r.used)
	})
	return r, release, err
}

// checkRoom refuses to replace old, which may be absent, with size bytes that do not fit. A put that adds
// nothing is always allowed, so that a player who is over a limit can get back under it.
func (c call) checkRoom(r room, old store.Info, size int64) error {
	added := size - old.Size
	grows := added > 0
	isNew := old.Version == ""
	maxBlobs := int64(c.MaxPlayerBlobs)
	switch {
	case grows && r.used.bytes+added > c.MaxPlayerBytes:
		return refuse(http.StatusInsufficientStorage, api.Full,
			"this player's saves take %d of the %d bytes allowed, which leaves no room for %d more; delete a save", r.used.bytes, c.MaxPlayerBytes, added)
	case isNew && r.used.blobs >= maxBlobs:
		return refuse(http.StatusInsufficientStorage, api.Full, "this player has all of the %d blobs allowed; delete a save", maxBlobs)
	case grows && r.used.bytes+r.racing.bytes+added > c.MaxPlayerBytes, isNew && r.used.blobs+r.racing.blobs >= maxBlobs:
		return refuse(http.StatusServiceUnavailable, api.Unavailable, "other uploads of this player may take the room that is left; try again")
	}
	return nil
}

// reserve announces a put to other servers, and returns how many bytes they have announced. Of two puts that
// race, at least one sees the other's reservation, or else its blob in a later listing.
//
// A reservation is an empty blob named SIZE.SERVER.RANDOM, in a folder beside the player's.
func (c call) reserve(size int64) (others int64, release func(), err error) {
	ctx := c.r.Context()
	prefix := strings.TrimSuffix(c.folder, "/") + "+puts/" // No player's folder has a plus.
	own := fmt.Sprintf("%s%d.%s.%s", prefix, size, c.player.id, rand.Text())
	release = func() {
		_ = c.store.Delete(context.WithoutCancel(ctx), own) // If this fails, the reservation expires.
	}
	if _, err := c.store.Put(ctx, own, nil, store.Always()); err != nil {
		return 0, release, err
	}
	infos, err := c.store.List(ctx, prefix)
	if err != nil {
		return 0, release, err
	}
	for _, info := range infos {
		sizeText, rest, _ := strings.Cut(strings.TrimPrefix(info.Name, prefix), ".")
		inLedger := strings.HasPrefix(rest, c.player.id+".")
		switch {
		case info.Name == own:
		case time.Since(info.Modified) > reservationLife:
			_ = c.store.Delete(ctx, info.Name)
		case !inLedger:
			reserved, _ := strconv.ParseInt(sizeText, 10, 64)
			others += reserved
		}
	}
	return others, release, nil
}
