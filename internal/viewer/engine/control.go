package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// aboutGames are the operations that ask a running game, or change it.
var aboutGames = map[string]func(*call, *game) (result, error){
	"pause":   func(c *call, g *game) (result, error) { return c.control(g, link.Request{Op: link.Pause, On: c.On}) },
	"step":    func(c *call, g *game) (result, error) { return c.control(g, link.Request{Op: link.Step}) },
	"switch":  (*call).switchSystem,
	"systems": (*call).systems,
	"rewind":  (*call).rewind,
	"change":  (*call).change,
}

var errNoGame = errors.New("this is a save, and no running game; attach the game with web.Live or live.Attach")

// greet asks for the state of a game. It uses nothing that the engine keeps, and so takes no turn: a game that is slow to
// answer holds up no other request.
func (c *call) greet() (result, error) {
	running := c.running()
	if running == nil {
		return nil, errNoGame
	}
	return c.control(&game{Game: running}, link.Request{Op: link.Greet})
}

// control sends a request whose result is the state of the game.
func (c *call) control(g *game, r link.Request) (result, error) {
	reply, err := c.ask(g, r)
	if err != nil {
		return nil, err
	}
	s := reply.Status
	return message.Game{Tick: strconv.FormatUint(s.Tick, 10), Editable: s.Editable, Paused: s.Paused, Slot: s.Slot}, nil
}

func (c *call) switchSystem(g *game) (result, error) {
	return c.control(g, link.Request{Op: link.Switch, Name: c.System, On: c.On})
}

// rewind takes the game back to the request's moment.
func (c *call) rewind(g *game) (result, error) {
	s, err := c.logged()
	if err != nil {
		return nil, err
	}
	i := slices.Index(s.keys, c.Moment.At)
	if i < 0 || s.game != g {
		return nil, errors.New("that moment is not in the history of the game's slot; choose a commit of the timeline")
	}
	to := s.history.Commits[i]
	r := link.Request{Op: link.GoBack, Tick: to.Tick, Time: uint64(to.Time)}
	for _, earlier := range s.history.Commits[:i] {
		if earlier.Tick == to.Tick && earlier.Time == to.Time {
			r.Nth++
		}
	}
	return c.control(g, r)
}

// change makes the request's one edit in the game. The page saw an earlier frame, so the game is held still while the edit is
// made to its present one. Otherwise the edit of one field would set the others of its component back.
func (c *call) change(g *game) (result, error) {
	if len(c.Moment.Edits) != 1 {
		return nil, errors.New("a running game is changed one edit at a time; reload the page")
	}
	shown, err := c.view(message.Moment{Save: c.Moment.Save, At: c.Moment.At})
	if err != nil {
		return nil, err
	}
	if shown.frame == nil {
		return nil, errors.New("a moment of the past cannot be changed in the game; go back to it first")
	}
	edit := c.Moment.Edits[0]
	reply, err := c.holdAndEdit(g, edit, shown.frame.Base)
	if err != nil {
		// A game that does not hear of this ends the hold after a while.
		_, _ = g.Ask(context.WithoutCancel(c.ctx), link.Request{Op: link.EndHold, Page: c.Page})
		return nil, err
	}
	if edit.Op == "spawn" {
		return message.Edited{Entity: reply.Spawned.String()}, nil
	}
	return message.Edited{Entity: edit.Entity}, nil
}

// holdAndEdit makes an edit, whose transient entities are numbered from base, to the game's world as it is now. After an
// error, the game may still be held.
func (c *call) holdAndEdit(g *game, edit message.Edit, base uint64) (*link.Reply, error) {
	held, err := c.ask(g, link.Request{Op: link.Hold})
	if err != nil {
		return nil, err
	}
	if held.Frame.Base != base {
		return nil, errors.New("the world has grown, and its transient entities have new numbers; press Live, and edit again")
	}
	now, err := c.viewOfFrame(held.Frame)
	if err != nil {
		return nil, err
	}
	r, err := requestFor(now, edit)
	if err != nil {
		return nil, err
	}
	r.Held = true
	return c.ask(g, r)
}

// requestFor checks an edit on a copy of a frame, and returns the request that makes it in the game.
func requestFor(now *view, e message.Edit) (link.Request, error) {
	if e.Op == "spawn" {
		return link.Request{Op: link.Spawn}, nil
	}
	edited, id, err := apply(now.World, e)
	if err != nil {
		return link.Request{}, err
	}
	r := link.Request{Op: link.Despawn, Entities: []archive.ID{id}, Base: now.frame.Base}
	var schema *archive.Schema
	switch e.Op {
	case "despawn":
		return r, nil
	case "despawn-family":
		r.Entities = append(now.Hierarchy().Descendants(id), id)
		return r, nil
	case "set":
		path, err := now.Path(e.Path)
		if err != nil {
			return r, err
		}
		schema = path.Schema
	default:
		if schema, err = now.Schema(e.Schema); err != nil {
			return r, err
		}
	}
	r.Op = link.Remove
	r.Name = schema.Name
	if row, has := edited.Cell(id, schema); has {
		r.Op = link.Put
		r.Row = row
		r.Prefabs = edited.Archive.Prefabs
	}
	return r, nil
}

func (c *call) systems(g *game) (result, error) {
	reply, err := c.ask(g, link.Request{Op: link.Measure})
	if err != nil {
		return nil, err
	}
	p := reply.Profile
	r := message.Systems{Systems: nested(p.Systems), Capture: integers(p.Capture), Total: second(p.Total)}
	for _, tick := range p.Ticks {
		r.Ticks = append(r.Ticks, strconv.FormatUint(tick, 10))
	}
	for _, s := range p.Seconds {
		r.Seconds = append(r.Seconds, second(s))
	}
	shown, _ := c.view(c.Moment) // It only shortens names.
	for _, w := range p.Writers {
		writer := message.Writer{Name: w.Name, Short: w.Name, Bytes: int64(w.Bytes)}
		if shown != nil && shown.Archive.Schema(w.Name) != nil {
			writer.Short = shown.Name(shown.Archive.Schema(w.Name))
		}
		r.Writers = append(r.Writers, writer)
	}
	slices.SortFunc(r.Writers, func(a, b message.Writer) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name))
	})
	return r, nil
}

// nested finds the groups among systems. A group comes just before its members, whose names start with its own.
func nested(systems []link.System) []message.System {
	all := make([]message.System, len(systems))
	var groups []*message.System // those that the system at hand may be in
	for i, s := range systems {
		for len(groups) > 0 && !strings.HasPrefix(s.Name, groups[len(groups)-1].Name+"/") {
			groups = groups[:len(groups)-1]
		}
		all[i] = message.System{Name: s.Name, Short: s.Name, Depth: len(groups), Enabled: s.Enabled, Times: integers(s.Times)}
		if len(groups) > 0 {
			group := groups[len(groups)-1]
			group.Group = true
			all[i].Short = strings.TrimPrefix(s.Name, group.Name+"/")
		}
		groups = append(groups, &all[i])
	}
	return all
}

func second(s link.Second) message.Second {
	return message.Second{Played: int64(s.Played), Bytes: int64(s.Bytes)}
}

func integers(numbers []uint64) []int {
	converted := make([]int, len(numbers))
	for i, n := range numbers {
		converted[i] = int(n)
	}
	return converted
}
