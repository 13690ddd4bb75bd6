package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Config says what an engine can read and write. It can always open the files that a page sends.
type Config struct {
	Formats slot.Formats
	Outputs formats.Outputs
	Served  *inspect.Source // the save of a server, if any
	Game    link.Game       // the running game of a server, in place of a save
	Browser Browser         // nil outside a browser
}

// A Browser gives the IndexedDB databases in which games of this origin have saved, and the games that are running.
type Browser interface {
	Databases(ctx context.Context) ([]string, error)
	Store(database string) store.Store
	Game(name string) link.Game
}

// A save is a source as it was read at one time.
type save struct {
	message.Save
	origin  string // the same for every reading of one source
	source  *inspect.Source
	game    *game // in place of source
	stamp   string
	head    *view
	history *inspect.History // nil if there is no log
	keys    []string         // of its commits
}

func (c *call) save(id string) (*save, error) {
	if s, ok := c.files.find(id); ok {
		return s, nil
	}
	if s, ok := c.slots.find(id); ok {
		return s, nil
	}
	return nil, errExpired
}

var errExpired = &refusal{Code: "expired", Message: "the save is no longer open; reload the page"}

// open reads a source, and verifies all of it.
func (c *call) open() (result, error) {
	if g := c.game(); g != nil {
		return c.readGame(g)
	}
	if c.Source.Kind == "game" {
		return nil, errors.New("only the static viewer, on the game's own origin, can reach a game in a browser")
	}
	if c.Source.Kind != "served" && c.Source.Kind != "idb" {
		return c.openFiles()
	}
	s, err := c.slot()
	if err == nil {
		err = c.read(s)
	}
	if err != nil {
		return nil, naming(s.Name, err)
	}
	return s.Save, nil
}

// naming puts the name of a file before an error, which may already start with its last part.
func naming(name string, err error) error {
	if name == "" || errors.Is(err, fault.ErrCodec) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %s", name, strings.TrimPrefix(err.Error(), path.Base(name)+": "))
}

// slot returns the request's slot, not yet read.
func (c *call) slot() (s *save, err error) {
	s = &save{origin: key(c.Source.Kind, c.Source.Database, c.Source.Slot)}
	s.Live = true
	switch {
	case c.Source.Kind == "idb":
		s.Name = c.Source.Slot
		s.source, err = c.stored()
	case c.config.Served == nil:
		err = errors.New("no save is served here; choose a file")
	default:
		s.source = c.config.Served
		s.Name = s.source.Name()
	}
	return s, err
}

// maxTries is how many of the saves among some files are tried, until one opens.
const maxTries = 20

// openFiles opens the save that the request names among its files, or else the likeliest that can be read.
func (c *call) openFiles() (result, error) {
	files := make([]inspect.File, len(c.Source.Files))
	rest := c.input
	for i, f := range c.Source.Files {
		if f.Size < 0 || f.Size > len(rest) {
			return nil, fmt.Errorf("%s did not arrive whole; choose it again", f.Name)
		}
		files[i] = inspect.File{Name: f.Name, Data: rest[:f.Size:f.Size]}
		rest = rest[f.Size:]
	}
	saves := inspect.Saves(files)
	candidates := saves[:min(len(saves), maxTries)]
	if c.Source.Slot != "" || len(saves) == 0 {
		candidates = []string{c.Source.Slot}
	}
	var refused []string
	for i, name := range candidates {
		s := &save{origin: rand.Text()}
		s.Name = name
		s.Refused = refused
		s.Others = slices.DeleteFunc(slices.Clone(saves), func(other string) bool {
			return slices.Contains(candidates[:i+1], other) || !inspect.Offered(other, files)
		})
		var err error
		if s.source, err = inspect.FromFiles(c.ctx, files, name, c.config.Formats); err == nil {
			err = c.read(s)
		}
		if err == nil {
			return s.Save, nil
		}
		if errors.Is(err, fault.ErrCodec) || c.ctx.Err() != nil {
			return nil, err
		}
		if i == 0 || inspect.Offered(name, files) {
			refused = append(refused, naming(name, err).Error())
		}
	}
	return nil, errors.New(strings.Join(refused, "\n"))
}

func (c *call) databases() ([]string, error) {
	if c.config.Browser == nil {
		return nil, errors.New("only the static viewer, on the game's own origin, can read IndexedDB; export the save from the game, and drop it here")
	}
	return c.config.Browser.Databases(c.ctx)
}

func (c *call) stored() (*inspect.Source, error) {
	// Any use of a database would create it.
	names, err := c.databases()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, c.Source.Database) {
		return nil, fmt.Errorf("this browser has no database %q for this origin; play the game here first", c.Source.Database)
	}
	return inspect.FromStore(c.config.Browser.Store(c.Source.Database), nil, c.Source.Slot, c.config.Formats), nil
}

func (c *call) storedSlots() (result, error) {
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
	s.Damage = verdict.Damage
	s.Lost = verdict.Lost
	s.Edited = verdict.Edited
	c.admit(s, verdict.World, verdict.History)
	return nil
}

// admit completes a reading with its newest state and its history, which may be nil, and keeps it.
func (c *call) admit(s *save, newest *inspect.World, history *inspect.History) {
	a := newest.Archive
	s.Format = newest.Format
	s.Newest = commitKey(a.Tick, a.Envelope.Time)
	if s.Live && (s.Edited || len(s.Damage) > 0 || a.Envelope.Lineage == 0) {
		// No game committed this, so another world may take its place with the same tick and time.
		s.Newest = momentKey(a.Tick, s.stamp)
	}
	if history != nil {
		s.setHistory(history)
		// A salvage need not end where the history does.
		for i, candidate := range slices.Backward(history.Commits) {
			if candidate.Tick == a.Tick && candidate.Time == a.Envelope.Time && !s.Edited {
				s.Newest = s.keys[i]
				break
			}
		}
	}
	s.head = newView(newest, s.origin, s.Newest)
	c.keep(s)
}

func (s *save) setHistory(history *inspect.History) {
	s.history = history
	s.keys = commitKeys(history.Commits)
	s.Commits = len(s.keys)
	s.Marks = s.marks()
}

// keep names a reading that has its newest state, and keeps it.
func (c *call) keep(s *save) {
	s.ID = rand.Text()
	s.Newest = s.head.key
	s.Tick = s.head.tick()
	for _, o := range c.config.Outputs {
		s.Formats = append(s.Formats, message.Format{Name: o.Name, Ending: o.Ending})
	}
	if s.Live {
		c.slots.add(s.ID, s)
	} else {
		c.files.add(s.ID, s)
	}
}

// follow returns a current reading of a slot. Pages that follow one slot share its readings.
func (c *call) follow() (result, error) {
	if g := c.game(); g != nil {
		return c.readGame(g)
	}
	s, err := c.slot()
	if err != nil {
		return nil, err
	}
	if s.stamp, err = s.source.Stamp(c.ctx); err != nil {
		return nil, err
	}
	if known := c.reading(s); known != nil {
		return known.Save, nil
	}
	err = c.read(s)
	return s.Save, err
}

// reading returns the kept reading with the origin and the stamp of s, or nil.
func (c *call) reading(s *save) *save {
	for _, e := range c.slots.entries {
		if e.value.origin == s.origin && e.value.stamp == s.stamp {
			c.slots.find(e.key) // marks it as used
			return e.value
		}
	}
	return nil
}

func (c *call) export(v *view) (result, error) {
	saved, err := v.saved(c.config.Formats.Env.Limits)
	if err != nil {
		return nil, err
	}
	// The copy belongs to no slot: under its old envelope it could pass for the checkpoint of a log.
	a := *saved.Archive
	a.Envelope = archive.Envelope{Time: a.Envelope.Time, Label: a.Envelope.Label}
	return message.Done{}, inspect.Interruptible(c.ctx, "writing", func(pause func()) (err error) {
		c.output, err = c.config.Outputs.Encode(&a, c.Format, archive.Env{Limits: c.config.Formats.Env.Limits, Pause: pause})
		return err
	})
}
