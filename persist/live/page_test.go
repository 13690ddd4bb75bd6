package live_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mailru/easyjson"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/viewer/engine"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/live"
)

// A page asks the viewer's engine about a game, as the viewer's pages do.
type page struct {
	t      *testing.T
	name   string
	engine *engine.Engine
	idle   func() // what the game does while a request waits
	save   message.Save
	output []byte // that came with the last result
}

func inspect(t *testing.T, w *ecs.World, opts ...live.Option) *page {
	return inspectThrough(t, w, link.Of(live.Attach(w, "test", opts...)))
}

func inspectThrough(t *testing.T, w *ecs.World, game link.Game) *page {
	config := engine.Config{Formats: all.Formats(), Outputs: all.Outputs(), Game: game}
	p := &page{t: t, name: "first", engine: engine.New(config), idle: func() { live.Poll(w) }}
	p.follow()
	return p
}

// try sends a request, and returns its failure. The moment is the game's world as last followed, unless the request has one.
func (p *page) try(r message.Request, result any) string {
	p.t.Helper()
	r.Page = p.name
	r.Source.Kind = "served"
	r.Moment.Save = p.save.ID
	r.Limit = 1000
	request, err := easyjson.Marshal(r)
	if err != nil {
		p.t.Fatal(err)
	}
	answered := make(chan []byte)
	go func() {
		line, output := p.engine.Serve(p.t.Context(), request, nil, func([]byte) {})
		p.output = output
		answered <- line
	}()
	for {
		select {
		case line := <-answered:
			reply := struct {
				Result any
				Error  message.Failure
			}{Result: result}
			if err := json.Unmarshal(line, &reply); err != nil {
				p.t.Fatal(err)
			}
			return reply.Error.Message
		case <-time.After(time.Millisecond):
			p.idle()
		}
	}
}

func ask[T any](p *page, r message.Request) (result T) {
	p.t.Helper()
	if failure := p.try(r, &result); failure != "" {
		p.t.Fatalf("%s: %s", r.Op, failure)
	}
	return result
}

func (p *page) follow() {
	p.t.Helper()
	p.save = ask[message.Save](p, message.Request{Op: "follow"})
}

func (p *page) control(op string, on bool) message.Game {
	p.t.Helper()
	return ask[message.Game](p, message.Request{Op: op, On: on})
}

func changeOf(e message.Edit) message.Request {
	return message.Request{Op: "change", Moment: message.Moment{Edits: []message.Edit{e}}}
}

func (p *page) change(e message.Edit) string {
	p.t.Helper()
	edited := ask[message.Edited](p, changeOf(e))
	p.follow()
	return edited.Entity
}

func (p *page) set(entity any, path, text string) {
	p.t.Helper()
	p.change(message.Edit{Op: "set", Entity: fmt.Sprint(entity), Path: path, Text: text})
}

func (p *page) refuses(r message.Request, want string) {
	p.t.Helper()
	if failure := p.try(r, nil); !strings.Contains(failure, want) {
		p.t.Errorf("%s %v: the failure is %q, want %q", r.Op, r.Moment.Edits, failure, want)
	}
}

// matches returns the entities that a query finds.
func (p *page) matches(query string) string {
	p.t.Helper()
	var ids []string
	for _, row := range ask[message.Rows](p, message.Request{Op: "rows", Query: query}).Rows {
		ids = append(ids, row.ID)
	}
	return strings.Join(ids, " ")
}

func (p *page) text(entity, path string) string {
	p.t.Helper()
	return ask[message.Literal](p, message.Request{Op: "literal", Entity: entity, Path: path}).Text
}
