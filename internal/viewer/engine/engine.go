// Package engine answers the viewer's pages, natively behind a web handler or as wasm in a worker.
//
// A request is a [message.Request] in JSON, and perhaps the bytes of files. It is answered by any
// number of lines {"progress":…}, then one line {"result":…} or {"error":…} and perhaps more bytes.
//
// A page first pins a moment, and names it by its key in every later request, along with its edits. The
// engine keeps the pinned worlds of each page, since a running game prunes its log. All else is a cache:
// a page opens a save again if the engine has forgotten it, so any number of pages can share one engine.
package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/mailru/easyjson/jlexer"
	"github.com/mailru/easyjson/jwriter"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
)

// An Engine serves one request at a time. It is safe for concurrent use.
type Engine struct {
	config Config
	turn   chan struct{}
	files  recent[*save] // readings of files that pages sent
	slots  recent[*save] // readings of slots, which following renews all the time
	games  recent[*game]
	views  recent[*view]
	pages  recent[[]*view] // what each page has pinned
}

// New returns an engine with no save open.
func New(config Config) *Engine {
	e := &Engine{config: config, turn: make(chan struct{}, 1)}
	e.files.most = 4
	e.slots.most = 3
	e.games.most = 2
	e.views.most = 4
	e.pages.most = maxPages
	return e
}

type result interface{ MarshalEasyJSON(*jwriter.Writer) }

// A call is one request in progress.
type call struct {
	*Engine
	*message.Request
	ctx    context.Context
	input  []byte
	output []byte
}

// aboutSaves are the operations that need no world, and aboutWorlds those that ask about the moment.
var (
	aboutSaves = map[string]func(*call) (result, error){
		"open": (*call).open, "follow": (*call).follow, "slots": (*call).storedSlots,
		"pin": (*call).pin, "release": (*call).release,
		"commits": (*call).commits, "series": (*call).series, "first": (*call).first,
	}
	aboutWorlds = map[string]func(*call, *view) (result, error){
		"locate": (*call).locate, "summary": (*call).summary, "suspects": (*call).suspects,
		"fields": (*call).fields, "rows": (*call).rows, "complete": (*call).complete, "tree": (*call).tree,
		"entity": (*call).entity, "references": (*call).references, "value": (*call).value, "literal": (*call).literal,
		"ancestors": (*call).ancestors, "descendants": (*call).descendants,
		"resources": (*call).resources, "prefabs": (*call).prefabs,
		"map": (*call).scatter, "histogram": (*call).histogram, "changes": (*call).changes,
		"edit": (*call).edit, "export": (*call).export, "csv": (*call).csv,
	}
)

const progressInterval = 100 * time.Millisecond

// Serve answers a request, and keeps input. Lines have no line break. It stops soon after ctx ends.
func (e *Engine) Serve(ctx context.Context, request, input []byte, progress func(line []byte)) (reply, output []byte) {
	c := &call{Engine: e, Request: &message.Request{}, input: input}
	lexer := jlexer.Lexer{Data: request}
	c.UnmarshalEasyJSON(&lexer)
	if lexer.Error() != nil {
		return line("error", failure(fmt.Errorf("the request is malformed: %w", lexer.Error()))), nil
	}
	yield := eventloop.Slices()
	last := time.Now()
	c.ctx = inspect.WithProgress(ctx, func(stage string, done, total int) {
		if time.Since(last) >= progressInterval && stage != "" {
			last = time.Now()
			progress(line("progress", message.Progress{Label: strings.ToUpper(stage[:1]) + stage[1:], Done: done, Total: total}))
		}
		if yield != nil {
			yield()
		}
	})
	r, err := c.run()
	if err != nil {
		return line("error", failure(err)), nil
	}
	return line("result", r), c.output
}

func (c *call) run() (r result, err error) {
	if c.Op == "game" {
		return c.greet()
	}
	select {
	case c.turn <- struct{}{}:
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	}
	defer func() {
		<-c.turn
		// In a worker, a panic would take every open save with it.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the viewer met a fault of its own (%v); please report it, with the save", cause)
		}
	}()
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	if op, ok := aboutSaves[c.Op]; ok {
		return op(c)
	}
	if op, ok := aboutGames[c.Op]; ok {
		g := c.game()
		if g == nil {
			return nil, errNoGame
		}
		return op(c, g)
	}
	op, ok := aboutWorlds[c.Op]
	if !ok {
		return nil, fmt.Errorf("there is no operation %q; reload the page", c.Op)
	}
	v, err := c.view(c.Moment)
	if err != nil {
		return nil, err
	}
	return op(c, v)
}

func line(key string, r result) []byte {
	w := jwriter.Writer{Flags: jwriter.NilSliceAsEmpty, NoEscapeHTML: true}
	w.RawString(`{"` + key + `":`)
	r.MarshalEasyJSON(&w)
	w.RawByte('}')
	return w.Buffer.BuildBytes()
}

// A refusal is an error that the pages act on.
type refusal message.Failure

func (r *refusal) Error() string { return r.Message }

// advise turns the remedies that errors offer to a game into those of the viewer.
var advise = strings.NewReplacer(
	"pass that store to persist.WithLog", "give the log's files together with it, or its store to cairn view --log or web.WithLog",
	"restore it, or remove the slot with persist.Delete", "restore it if you can",
).Replace

func failure(err error) message.Failure {
	if r, ok := errors.AsType[*refusal](err); ok {
		return message.Failure(*r)
	}
	if errors.Is(err, fault.ErrCodec) {
		return message.Failure{Code: "heavy", Message: err.Error()}
	}
	return message.Failure{Code: "failed", Message: advise(err.Error())}
}

// placeFault marks the place of a fault in the request's query.
func (c *call) placeFault(err error) error {
	if e, ok := errors.AsType[*inspect.SyntaxError](err); ok {
		return &refusal{Code: "query", Message: e.Message, From: units(c.Query, e.Start), To: units(c.Query, e.End)}
	}
	return err
}

// units turns an offset in bytes into one in UTF-16 units.
func units(text string, offset int) (n int) {
	for _, r := range text[:min(offset, len(text))] {
		n += utf16.RuneLen(r)
	}
	return n
}

func (c *call) complete(v *view) (result, error) {
	cursor := len(c.Query) // in bytes, where the request counts UTF-16 units
	n := 0
	for i, r := range c.Query {
		if n >= c.Cursor {
			cursor = i
			break
		}
		n += utf16.RuneLen(r)
	}
	start, end, choices := v.Complete(c.Query, cursor)
	r := message.Completions{From: units(c.Query, start), To: units(c.Query, end)}
	for _, choice := range choices {
		r.Items = append(r.Items, message.Completion{Text: choice.Text, Detail: choice.Detail})
	}
	return r, nil
}

// maxPage bounds every list in a result.
const maxPage = 5000

func (c *call) limit() int { return min(max(c.Limit, 0), maxPage) }

// page returns the part of a list of n items that the request asks for.
func (c *call) page(n int) (from, to int) {
	from = min(max(c.Offset, 0), n)
	return from, min(from+c.limit(), n)
}
