package cloud

import (
	"context"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist"
)

// ThumbnailKey names the attachment that holds the picture from [Session.Thumbnail].
const ThumbnailKey = "thumbnail"

const (
	thumbnailEvery = time.Minute
	thumbnailSoon  = time.Second // after a game is opened or replaced, so that it has been drawn
)

// A thumbnailTimer says when the next picture is due.
type thumbnailTimer struct {
	due     time.Time
	epoch   uint64        // of the world that the time was set for
	began   time.Time     // when that world was first seen
	written chan struct{} // closed when the last picture's write has ended; nil before the first
	err     error         // of that write; it belongs to the writing goroutine until then
}

// attachThumbnail takes a picture if one is due, and writes it in the background.
func (s *Session) attachThumbnail(ctx context.Context) {
	t := &s.thumbnails
	// Another game must not keep the picture of the one that it replaced.
	if epoch := storage.Of(s.World).Epoch; epoch != t.epoch || t.began.IsZero() {
		t.epoch = epoch
		t.began = time.Now()
		t.due = t.began.Add(thumbnailSoon)
	}
	if time.Now().Before(t.due) || t.writing() {
		return
	}
	// Until this game is saved, the slot holds another, or none. After a failure it may be another writer's.
	if saving := s.slot.Status(); saving.Err != nil || !saving.Time.After(t.began) {
		return
	}
	t.due = time.Now().Add(thumbnailEvery)
	picture := s.Thumbnail()
	written := make(chan struct{})
	t.written = written
	local, name, options := s.Local, s.Name, s.options()
	go func() {
		defer close(written)
		t.err = persist.Attach(context.WithoutCancel(ctx), local, name, ThumbnailKey, picture, options...)
	}()
}

func (t *thumbnailTimer) writing() bool {
	select {
	case <-t.written:
		return false
	default:
		return t.written != nil
	}
}

func (t *thumbnailTimer) failure() error {
	if t.writing() {
		return nil
	}
	return t.err
}

// wait returns when no picture is being written, so that none lands on a game that is about to replace this one.
func (t *thumbnailTimer) wait(ctx context.Context) error {
	if !t.writing() {
		return nil
	}
	select {
	case <-t.written:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("cloud: the thumbnail is still being written: %w", ctx.Err())
	}
}
