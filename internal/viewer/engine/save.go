package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Config says what an engine can read and write. It can always open the files that a page sends.
type Config struct {
	Formats slot.Formats
	Outputs formats.Outputs
	Served  *inspect.Source // the save of a server, if any
	Browser Browser         // nil outside a browser
}

// A Browser gives the IndexedDB databases in which games of this origin have saved.
type Browser interface {
	Databases(ctx context.Context) ([]string, error)
	Store(database string) store.Store
}

// A save is a source as it was read at one time.
type save struct {
	message.Save
	source  *inspect.Source
	stamp   string
	head    *view
	history *inspect.History // nil if there is no log
	keys    []string         // of its commits
}

func (c *call) save(id string) (*save, error) {
	if s, ok := c.saves.find(id); ok {
		return s, nil
	}
	return nil, &refusal{Code: "expired", Message: "the save is no longer open; reload the page"}
}

func (c *call) open() (result, error) {
	s := &save{}
	var err error
	switch c.Source.Kind {
	case "served":
		if s.source, s.Live = c.config.Served, true; s.source == nil {
			return nil, errors.New("no save is served here; choose a file")
		}
		s.Name = s.source.Name()
	case "idb":
		s.Name, s.Live = c.Source.Slot, true
		s.source, err = c.stored()
	default:
		err = c.received(s)
	}
	if err == nil {
		err = c.read(s)
	}
	if err != nil && s.Name != "" {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return s.Save, err
}

func (c *call) received(s *save) (err error) {
	files, rest := make([]inspect.File, len(c.Source.Files)), c.input
	for i, f := range c.Source.Files {
		if f.Size < 0 || f.Size > len(rest) {
			return fmt.Errorf("%s did not arrive whole; choose it again", f.Name)
		}
		files[i], rest = inspect.File{Name: f.Name, Data: rest[:f.Size:f.Size]}, rest[f.Size:]
	}
	if s.Slots, s.Name = inspect.Saves(files), c.Source.Slot; s.Name == "" && len(s.Slots) > 0 {
		s.Name = s.Slots[0]
	}
	s.source, err = inspect.FromFiles(c.ctx, files, s.Name, c.config.Formats)
	return err
}

func (c *call) databases() ([]string, error) {
	if c.config.Browser == nil {
		return nil, errors.New("only the static viewer, on the game's own origin, can read IndexedDB; export the save from the game, and drop it here")
	}
	return c.config.Browser.Databases(c.ctx)
}

func (c *call) stored() (*inspect.Source, error) {
	// Any use of a database would create it.
	if names, err := c.databases(); err != nil {
		return nil, err
	} else if !slices.Contains(names, c.Source.Database) {
		return nil, fmt.Errorf("this browser has no database %q for this origin; play the game here first", c.Source.Database)
	}
	return inspect.FromStore(c.config.Browser.Store(c.Source.Database), nil, c.Source.Slot, c.config.Formats), nil
}

func (c *call) slots() (result, error) {
	databases, err := c.databases()
	var r message.Slots
	for _, database := range databases {
		names, err := slot.Names(c.ctx, c.config.Browser.Store(database), "")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			r.Slots = append(r.Slots, message.Slot{Database: database, Slot: name})
		}
	}
	return r, err
}

// read verifies the source, and keeps its newest state or else what can be salvaged.
func (c *call) read(s *save) (err error) {
	if s.stamp, err = s.source.Stamp(c.ctx); err != nil {
		return err
	}
	verdict, err := s.source.Verify(c.ctx)
	if err != nil {
		return err
	}
	if verdict.World == nil {
		return errors.New(strings.Join(slices.Concat(verdict.Damage, verdict.Lost), "\n"))
	}
	s.Format, s.Damage, s.Lost = verdict.World.Format, verdict.Damage, verdict.Lost
	commit := -1
	if s.history = verdict.History; s.history != nil {
		s.keys = commitKeys(s.history.Commits)
		// A salvage need not end where the history does.
		for i, candidate := range slices.Backward(s.history.Commits) {
			if candidate.Tick == verdict.World.Archive.Tick {
				commit, s.Newest = i, s.keys[i]
				break
			}
		}
	}
	s.ID, s.Commits, s.head = rand.Text(), len(s.keys), newView(verdict.World, s, commit)
	for _, o := range c.config.Outputs {
		s.Formats = append(s.Formats, message.Format{Name: o.Name, Ending: o.Ending})
	}
	c.saves.add(s.ID, s)
	return nil
}

// follow reads the save again if it has changed.
func (c *call) follow() (result, error) {
	old, err := c.save(c.Moment.Save)
	if err != nil {
		return nil, err
	}
	stamp, err := old.source.Stamp(c.ctx)
	if err != nil || stamp == old.stamp {
		return old.Save, err
	}
	s := &save{Save: message.Save{Name: old.Name, Live: old.Live}, source: old.source}
	err = c.read(s)
	return s.Save, err
}

func (c *call) export(v *view) (result, error) {
	// The copy belongs to no slot: under its old envelope it could pass for the checkpoint of a log.
	a := *v.Archive
	a.Envelope = archive.Envelope{Time: a.Envelope.Time, Label: a.Envelope.Label}
	return message.Download{}, inspect.Interruptible(c.ctx, "writing", func(pause func()) (err error) {
		c.output, err = c.config.Outputs.Encode(&a, c.Format, archive.Env{Limits: c.config.Formats.Env.Limits, Pause: pause})
		return err
	})
}
