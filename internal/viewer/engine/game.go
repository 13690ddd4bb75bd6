package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// frameMark follows the tick in the key of a running game's world.
const frameMark = "now-"

// A game is a running one, with what was last read of its slot.
type game struct {
	link.Game
	origin string // as [save.origin]

	slot     link.Status // the status that source was made for; only its Slot and HasLog are used
	source   *inspect.Source
	stamp    string
	history  *inspect.History
	nextRead time.Time // the history is not read again before then
}

// slowHistory is how long reading a history may take before the engine follows it less closely than the world.
const slowHistory = 100 * time.Millisecond

// running returns the running game that the request's source names, or nil if that is a save.
func (c *call) running() link.Game {
	switch {
	case c.Source.Kind == "served":
		return c.config.Game
	case c.Source.Kind == "game" && c.config.Browser != nil:
		return c.config.Browser.Game(c.Source.Slot)
	}
	return nil
}

// game returns what the engine keeps of the request's running game, or nil if the source is a save.
func (c *call) game() *game {
	running := c.running()
	if running == nil {
		return nil
	}
	origin := key(c.Source.Kind, c.Source.Slot)
	g, _ := c.games.get(origin, func() (*game, error) { return &game{Game: running, origin: origin}, nil })
	return g
}

// ask sends a request in the name of the call's page.
func (c *call) ask(g *game, r link.Request) (*link.Reply, error) {
	r.Page = c.Page
	return g.Ask(c.ctx, r)
}

// readGame returns a reading whose newest state is the game's world as it is now, and whose log is that of its slot.
func (c *call) readGame(g *game) (result, error) {
	reply, err := c.ask(g, link.Request{Op: link.Greet})
	if err != nil {
		return nil, err
	}
	s := &save{origin: g.origin, game: g}
	s.Name = reply.Status.Name
	s.Live = true
	s.Game = true
	if err := c.readHistory(g, reply.Status); err != nil {
		s.Trouble = "The history of the game's slot cannot be read: " + advise(err.Error())
	}
	// The world comes last, so that it is fresh however long the history took.
	if reply, err = c.ask(g, link.Request{Op: link.Look}); err != nil {
		return nil, err
	}
	// A world that the game has gone back to is the same archive as before, but may have another base.
	distinction := frameMark + strconv.FormatUint(xxhash.Sum64(reply.Frame.Archive)+reply.Frame.Base, 36)
	s.stamp = key(distinction, g.stamp, s.Trouble)
	if known := c.reading(s); known != nil {
		return known.Save, nil
	}
	if s.head, err = c.viewOfFrame(reply.Frame); err != nil {
		return nil, err
	}
	s.head.origin = s.origin
	s.head.key = momentKey(s.head.Archive.Tick, distinction)
	if g.history != nil {
		s.setHistory(g.history)
		s.Damage = g.history.Damage
	}
	c.keep(s)
	return s.Save, nil
}

// readHistory brings the history of a game up to date. After an error, the last one that was read stays.
func (c *call) readHistory(g *game, status link.Status) error {
	if status.Slot != g.slot.Slot || status.HasLog != g.slot.HasLog {
		*g = game{Game: g.Game, origin: g.origin, slot: status}
	}
	start := time.Now()
	tooSoon := start.Before(g.nextRead) && !status.Paused
	if status.Slot == "" || tooSoon {
		return nil
	}
	defer func() {
		if took := time.Since(start); took > slowHistory {
			g.nextRead = time.Now().Add(3 * took)
		}
	}()
	if g.source == nil {
		var log store.Store
		if status.HasLog {
			log = g.Store(true)
		}
		g.source = inspect.FromStore(g.Store(false), log, status.Slot, c.config.Formats)
	}
	stamp, err := g.source.Stamp(c.ctx)
	if err != nil || stamp == g.stamp {
		return err
	}
	history, err := g.source.History(c.ctx)
	if err != nil && !errors.Is(err, store.ErrNotFound) { // A new slot is empty until its first commit.
		return err
	}
	g.stamp = stamp
	g.history = history
	return nil
}

func (c *call) viewOfFrame(frame link.Frame) (*view, error) {
	a, err := archive.Binary.Decode(frame.Archive, archive.Env{Limits: c.config.Formats.Env.Limits})
	if err != nil {
		return nil, fmt.Errorf("the game's world cannot be read: %w", err)
	}
	a.Envelope = archive.Envelope{Time: int64(frame.Time)}
	v := newView(inspect.NewWorld(a), "", "")
	frame.Archive = nil
	v.frame = &frame
	return v, nil
}

// saved returns the world as a save would hold it, which for a running game is without all that is transient.
func (v *view) saved(limits archive.Limits) (*inspect.World, error) {
	if v.frame == nil {
		return v.World, nil
	}
	transient := func(s *archive.Schema) bool { return slices.Contains(v.frame.Transient, s.Name) }
	a := *v.Archive
	a.Schemas = slices.DeleteFunc(slices.Clone(a.Schemas), transient)
	a.Prefabs = a.Prefabs[:min(uint64(len(a.Prefabs)), v.frame.SavedPrefabs)]
	a.Tables = nil
	var scrubber encoded.Scrubber
	for _, t := range v.Archive.Tables {
		rows := v.savedRows(t)
		ofTransientType := len(t.Columns) == 1 && transient(t.Columns[0].Schema)
		if rows == 0 || ofTransientType {
			continue
		}
		kept := &archive.Table{Role: t.Role, IDs: t.IDs[:rows]}
		for _, column := range t.Columns {
			column.Data = column.Rows(0, rows)
			column.Ends = column.Ends[:min(len(column.Ends), rows)]
			scrubber.Column(&column, rows, func(ref uint64) bool { return uint64(archive.ID(ref).Index()) > v.frame.Base })
			kept.Columns = append(kept.Columns, column)
		}
		a.Tables = append(a.Tables, kept)
	}
	if err := a.Validate(archive.Env{Limits: limits}); err != nil {
		return nil, fmt.Errorf("the game described its world wrongly: %w", err)
	}
	return inspect.NewWorld(&a), nil
}

// savedRows returns how many rows of a frame's table a save would hold. They come first.
func (v *view) savedRows(t *archive.Table) int {
	if !t.Role.OnEntities() && t.Role != archive.Free {
		return len(t.IDs)
	}
	if i := slices.IndexFunc(t.IDs, func(id archive.ID) bool { return uint64(id.Index()) > v.frame.SavedIndices }); i >= 0 {
		return i
	}
	return len(t.IDs)
}
