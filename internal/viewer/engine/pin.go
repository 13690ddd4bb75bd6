package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
)

const (
	// maxPages is how many pages keep their pins. A page that closes releases its own, and one that
	// crashed loses them once this many others have asked since.
	maxPages = 16
	// maxKept is how many moments a page keeps beside the one that it asks for: the one that it still shows,
	// that of its edits, and the one that it compares with.
	maxKept = 3
)

// pin finds the moment that a page asks for, and keeps it in place of what the page had pinned before.
func (c *call) pin() (result, error) {
	s, err := c.save(c.Moment.Save)
	if err != nil {
		return nil, err
	}
	shown, err := c.moment(s, c.Moment.At)
	if err != nil {
		return nil, err
	}
	pinned := []*view{shown}
	for _, at := range c.Keep[:min(len(c.Keep), maxKept)] {
		// A moment that is already gone is reported by the view that needs it.
		if v, err := c.moment(s, at); err == nil {
			pinned = append(pinned, v)
		}
	}
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if s.Live {
		c.pages.add(c.Page, pinned)
	} else {
		c.pages.remove(c.Page) // a page can send its files again, and gets the same moments
	}
	return s.locate(shown), nil
}

// locate describes a moment as pin does, and changes no pin.
func (c *call) locate(v *view) (result, error) {
	s, err := c.save(c.Moment.Save)
	if err != nil {
		return nil, err
	}
	return s.locate(v), nil
}

func (s *save) locate(v *view) message.Pin {
	r := message.Pin{Key: v.key, Tick: v.tick(), Time: v.Archive.Envelope.Time, Running: v.frame != nil}
	switch i := slices.Index(s.keys, v.key); {
	case i >= 0:
		r.Commit = new(s.commit(i))
		r.Before = i
	case r.Running && v.key == s.Newest:
		r.Before = len(s.keys)
	default:
		for r.Before < len(s.keys) && s.history.Commits[r.Before].Time <= r.Time {
			r.Before++
		}
	}
	if r.Before > 0 {
		r.After = s.tick(r.Before - 1)
	}
	return r
}

func (c *call) release() (result, error) {
	c.pages.remove(c.Page)
	if c.config.Game != nil {
		// A game that does not hear of it forgets the page after a while.
		_, _ = c.config.Game.Ask(context.WithoutCancel(c.ctx), link.Request{Op: link.Leave, Page: c.Page})
	}
	return message.Done{}, nil
}

// moment returns the world, without edits, that a key or a tick names. An empty name is the newest state.
func (c *call) moment(s *save, at string) (*view, error) {
	if at == "" {
		at = s.Newest
	}
	at = s.keyOfTick(at)
	pinned, _ := c.pages.find(c.Page)
	for _, v := range pinned {
		if v.origin == s.origin && names(at, v.key) {
			return v, nil
		}
	}
	if names(at, s.Newest) {
		return s.head, nil
	}
	for i, candidate := range slices.Backward(s.keys) {
		if !names(at, candidate) {
			continue
		}
		return c.views.get(key(s.origin, candidate), func() (*view, error) {
			w, err := s.history.At(c.ctx, i)
			if err != nil {
				return nil, err
			}
			return newView(w, s.origin, candidate), nil
		})
	}
	tick, _, _ := strings.Cut(at, ".")
	if strings.Contains(at, "."+frameMark) {
		return nil, fmt.Errorf("the running game has moved on from tick %s, and only its commits can be shown again", tick)
	}
	if s.Live {
		return nil, fmt.Errorf("the log holds no commit at tick %s; a running game thins out and drops old commits", tick)
	}
	return nil, fmt.Errorf("the log holds no commit at tick %s", tick)
}

// keyOfTick returns the key of the commit that cairn's --tick chooses, if at is the tick of a commit before the newest
// state. After going back, several have one tick. Any other text is returned as it is.
func (s *save) keyOfTick(at string) string {
	tick, err := strconv.ParseUint(at, 10, 64)
	if err != nil || s.history == nil || names(at, s.Newest) {
		return at
	}
	i, err := s.history.Find(tick)
	if err != nil || s.history.Commits[i].Tick != tick {
		return at
	}
	return s.keys[i]
}

// momentKey names a world by its tick, and by text that tells it from any other world of that tick.
func momentKey(tick uint64, distinction string) string {
	return strconv.FormatUint(tick, 10) + "." + distinction
}

// names reports whether at is a moment's key, or its tick.
func names(at, key string) bool { return key == at || strings.HasPrefix(key, at+".") }
