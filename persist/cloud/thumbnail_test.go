package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// takePictures gives the session a thumbnail that names the game and counts the pictures.
func (p *player) takePictures() (taken *int) {
	taken = new(0)
	p.Thumbnail = func() []byte {
		*taken++
		return fmt.Appendf(nil, "%s, picture %d", *p.game.Get(), *taken)
	}
	return taken
}

func (p *player) wantThumbnail(in store.Store, want string) {
	p.t.Helper()
	saves, err := persist.List(p.t.Context(), in, "w.cairn")
	p.check(err)
	if got := string(saves[0].Attachment(cloud.ThumbnailKey)); got != want {
		p.t.Fatalf("the thumbnail is %q, want %q", got, want)
	}
}

func TestAThumbnailIsTakenSoonThenEachMinuteAndForANewGame(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		p := begin(t, mem.New(), "a")
		p.takePictures()
		p.Connect(server)
		p.frames(50*time.Second, 1000)
		p.wantThumbnail(server, "a, picture 1")
		p.frames(20*time.Second, 1000)
		p.wantThumbnail(server, "a, picture 2")
		p.World.Reset()
		*p.game.Get() = "b"
		p.frames(5*time.Second, 0) // The old game is still the one that is saved.
		p.wantThumbnail(p.Local, "a, picture 2")
		p.frames(2*time.Second, 1000)
		p.wantThumbnail(p.Local, "b, picture 3")
	})
}

type alwaysFull struct{ store.Store }

func (alwaysFull) Put(context.Context, string, []byte, store.Condition) (store.Version, error) {
	return "", store.ErrFull
}

func TestNoThumbnailIsTakenWhileNothingIsSaved(t *testing.T) {
	sessionTest(t, func(t *testing.T, _ store.Store) {
		p := begin(t, alwaysFull{mem.New()}, "a")
		taken := p.takePictures()
		p.frames(2*time.Minute, 1000)
		if p.Slot().Status().Err == nil || *taken != 0 {
			t.Errorf("%d pictures were taken, and saving gives %v", *taken, p.Slot().Status().Err)
		}
	})
}

func TestAThumbnailThatIsTooLargeIsReported(t *testing.T) {
	sessionTest(t, func(t *testing.T, _ store.Store) {
		p := begin(t, mem.New(), "a")
		p.Thumbnail = func() []byte { return make([]byte, 2<<20) }
		p.frames(3*time.Second, 1000)
		if err := p.Status().ThumbnailErr; !errors.Is(err, persist.ErrLimit) {
			t.Errorf("the status has %v", err)
		}
	})
}
