// Package tomltext reads TOML as tokens that know their line and column, on go-toml's parser, so
// that one reader serves a manifest in TOML and in JSON. It also writes a tree as TOML.
package tomltext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A node is a value. Its position is twice its index, and that of its key one more.
type node struct {
	kind      token.Kind
	text, key []byte
	number    token.Numeral
	at, keyAt int // offsets in the text
	elems     []int
	defined   bool // a table that had a header of its own, or a value that was written whole
}

type member struct {
	table int
	key   string
}

type parser struct {
	*Reader
	toml    unstable.Parser
	members map[member]int
}

// NewReader parses data, which may have a byte order mark or be in UTF-16. It charges memory for the result.
func NewReader(data []byte, env archive.Env, memory *overhead.Budget) *Reader {
	r := &Reader{nodes: []node{{kind: token.Object}}}
	limits := env.Limits.WithDefaults()
	if len(data) > min(limits.Bytes, math.MaxInt32) {
		r.err = archive.Exceeded("Bytes", limits.Bytes)
		return r
	}
	r.text = jsontext.UTF8(data)
	if bytes.IndexByte(r.text, '\r') >= 0 {
		r.text = bytes.ReplaceAll(r.text, []byte("\r\n"), []byte("\n"))
		r.text = bytes.ReplaceAll(r.text, []byte("\r"), []byte("\n"))
	}
	all, largest := countItems(r.text)
	r.err = cmp.Or(memory.TakeEach(all, keptItemCost), memory.TakeEach(largest, parsedItemCost))
	if r.err != nil {
		return r
	}
	r.nodes = slices.Grow(r.nodes, all)
	p := parser{Reader: r, members: map[member]int{}}
	p.parse(env)
	return r
}

func (p *parser) parse(env archive.Env) {
	p.toml.Reset(p.text)
	table, depth := 0, token.MaxDepth(env.Limits)
	for p.err == nil && p.toml.NextExpression() {
		if e := p.toml.Expression(); e.Kind == unstable.KeyValue {
			p.keyValue(table, e, depth)
		} else {
			table = p.header(e, depth)
		}
		env.Yield()
	}
	if e, ok := errors.AsType[*unstable.ParserError](p.toml.Error()); ok {
		p.failSyntax(e)
	}
}

func (p *parser) failSyntax(e *unstable.ParserError) {
	// The highlight is a part of the text, so what it lacks in capacity is where it starts.
	at := min(max(0, cap(p.text)-cap(e.Highlight)), len(p.text))
	message := e.Message
	if c, size := utf8.DecodeRune(p.text[at:]); size > 1 { // go-toml would name its first byte
		message = fmt.Sprintf("unexpected %q; outside a string, TOML takes only plain spaces and straight quotes", c)
	}
	p.failAt(at, fault.Corrupt("%s", message))
}

func (p *parser) add(n node) int {
	p.nodes = append(p.nodes, n)
	return len(p.nodes) - 1
}

// path follows a dotted key from a table, making what is missing. It returns the node of the last
// part, whose kind is Invalid if it is new, and how much deeper values may nest there.
func (p *parser) path(table int, e *unstable.Node, room int) (int, int) {
	for keys := e.Key(); keys.Next() && p.err == nil; room-- {
		key := keys.Node().Data
		at := int(keys.Node().Raw.Offset)
		if room <= 0 {
			p.failAt(at, fault.New(archive.ErrLimit, "it nests more deeply than Limits.Depth allows"))
		}
		switch n := &p.nodes[table]; {
		case n.kind == token.Invalid:
			n.kind = token.Object
		case n.kind == token.Array && !n.defined:
			table = n.elems[len(n.elems)-1]
		case n.kind != token.Object:
			p.failAt(at, fault.Corrupt("%s is %s, and cannot have keys", token.Quote(n.key), n.kind))
		}
		child, known := p.members[member{table, string(key)}]
		if !known {
			child = p.add(node{key: key, at: at})
			p.members[member{table, string(key)}] = child
			p.nodes[table].elems = append(p.nodes[table].elems, child)
		}
		table = child
		if !known || keys.IsLast() {
			p.nodes[child].keyAt = at
		}
	}
	return table, room
}

func (p *parser) twice(i int) {
	p.failAt(p.nodes[i].keyAt, fault.Corrupt("the key %s occurs twice; remove one", token.Quote(p.nodes[i].key)))
}

// header returns the table that the keys after it belong to.
func (p *parser) header(e *unstable.Node, room int) int {
	i, _ := p.path(0, e, room)
	want := token.Object
	if e.Kind == unstable.ArrayTable {
		want = token.Array
	}
	n := &p.nodes[i]
	if n.defined || n.kind != token.Invalid && n.kind != want {
		p.twice(i)
	}
	n.kind = want
	n.defined = want == token.Object
	if n.defined {
		return i
	}
	elem := p.add(node{kind: token.Object, at: n.keyAt})
	p.nodes[i].elems = append(p.nodes[i].elems, elem)
	return elem
}

func (p *parser) keyValue(table int, e *unstable.Node, room int) {
	i, room := p.path(table, e, room)
	if p.nodes[i].kind != token.Invalid {
		p.twice(i)
	}
	p.value(i, e.Value(), room)
}

func (p *parser) value(i int, v *unstable.Node, room int) {
	n := &p.nodes[i]
	n.defined = true
	n.text = v.Data
	if v.Raw.Length > 0 {
		n.at = int(v.Raw.Offset)
	}
	if room <= 0 {
		p.failAt(n.at, fault.New(archive.ErrLimit, "it nests more deeply than Limits.Depth allows"))
	}
	switch v.Kind {
	case unstable.InlineTable:
		n.kind = token.Object
		for members := v.Children(); members.Next() && p.err == nil; {
			p.keyValue(i, members.Node(), room)
		}
	case unstable.Array:
		n.kind = token.Array
		for elems := v.Children(); elems.Next() && p.err == nil; {
			elem := p.add(node{at: p.nodes[i].at})
			p.nodes[i].elems = append(p.nodes[i].elems, elem)
			p.value(elem, elems.Node(), room-1)
		}
	case unstable.Bool:
		n.kind = token.Bool
	case unstable.Integer, unstable.Float:
		n.kind = token.Number
		n.number = numeral(v.Data)
	default: // a date is its text
		n.kind = token.String
	}
}

func numeral(text []byte) token.Numeral {
	text = bytes.ReplaceAll(text, []byte("_"), nil)
	switch word := string(bytes.TrimLeft(text, "+-")); {
	case word == "nan":
		return token.Numeral{Form: token.Float64, Bits: math.Float64bits(math.NaN())}
	case word == "inf":
		f, _ := strconv.ParseFloat(string(text), 64)
		return token.Numeral{Form: token.Float64, Bits: math.Float64bits(f)}
	case len(word) > 2 && word[0] == '0' && (word[1] == 'x' || word[1] == 'o' || word[1] == 'b'):
		if bits, err := strconv.ParseUint(word, 0, 64); err == nil {
			return token.Numeral{Form: token.Unsigned, Bits: bits}
		}
	}
	return token.Numeral{Text: text}
}
