package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxDepth = 200

// Parse reads a query. It returns nil for one that is blank. Its errors are of type [*Error].
func Parse(text string) (*Expr, error) {
	p := &parser{text: text}
	p.space()
	if p.rest() == "" {
		return nil, nil
	}
	e := p.list(Or, 0)
	p.space()
	switch {
	case p.rest() == "":
	case p.rest()[0] == ')':
		p.fail("this ) closes nothing")
	default:
		p.fail("expected && or || or a comparison here")
	}
	if p.err != nil {
		return nil, p.err
	}
	return e, nil
}

// ParsePath reads one operand, and nothing after it.
func ParsePath(text string) (Operand, error) {
	p := &parser{text: text}
	o := p.operand()
	p.space()
	if p.rest() != "" {
		p.fail("expected the end of the path; put a name that has odd characters in `backquotes`")
	}
	return o, p.err
}

// A parser's first failure sticks, and moves it to the end of the text.
type parser struct {
	text string
	at   int
	err  error
}

func (p *parser) rest() string { return p.text[p.at:] }

// fail blames the next word or character.
func (p *parser) fail(message string) {
	start := p.at
	if p.run(inWord) == "" {
		_, size := utf8.DecodeRuneInString(p.rest())
		p.at += size
	}
	p.failAt(Span{start, p.at}, message)
}

func (p *parser) failAt(s Span, message string) {
	if p.err == nil {
		p.err = &Error{s, message}
	}
	p.at = len(p.text)
}

func (p *parser) run(in func(rune) bool) string {
	rest := p.rest()
	n := len(rest) - len(strings.TrimLeftFunc(rest, in))
	p.at += n
	return rest[:n]
}

func (p *parser) space() { p.run(unicode.IsSpace) }

func (p *parser) next(symbol string) bool {
	found := strings.HasPrefix(p.rest(), symbol)
	if found {
		p.at += len(symbol)
	}
	return found
}

func (p *parser) accept(symbol string) bool {
	p.space()
	return p.next(symbol)
}

var spellings = map[Op]string{And: "and", Or: "or", Not: "not"}

func (p *parser) logic(op Op) bool {
	if p.accept(string(op)) {
		return true
	}
	start := p.at
	if strings.EqualFold(p.run(inWord), spellings[op]) {
		return true
	}
	p.at = start
	return false
}

func (p *parser) list(op Op, depth int) *Expr {
	e := &Expr{Op: op}
	for more := true; more; more = p.logic(op) {
		if op == Or {
			e.Parts = append(e.Parts, p.list(And, depth))
		} else {
			e.Parts = append(e.Parts, p.unary(depth))
		}
	}
	if len(e.Parts) == 1 {
		return e.Parts[0]
	}
	return e
}

func (p *parser) unary(depth int) *Expr {
	if depth > maxDepth {
		p.fail("the query is nested too deeply")
	}
	if p.logic(Not) {
		return &Expr{Op: Not, Parts: []*Expr{p.unary(depth + 1)}}
	}
	if open := p.at; p.next("(") {
		e := p.list(Or, depth+1)
		switch {
		case p.accept(")"):
		case p.rest() == "":
			p.failAt(Span{open, open + 1}, "this ( is never closed")
		default:
			p.fail("expected ) or && or || here")
		}
		return e
	}
	e := &Expr{Left: p.operand()}
	p.space()
	start := p.at
	for _, op := range []Op{Equal, Unequal, AtMost, AtLeast, Lacks, Less, Greater, Contains, "="} {
		if p.next(string(op)) {
			if op == "=" {
				op = Equal
			}
			e.Op = op
			e.At = Span{start, p.at}
			e.Right = p.operand()
			break
		}
	}
	return e
}

func (p *parser) operand() Operand {
	p.space()
	o := Operand{Span: Span{Start: p.at}}
	switch rest := p.rest(); {
	case rest == "":
		p.fail("a name or a value is missing at the end")
	case rest[0] == '"' || rest[0] == '\'':
		o.Tokens = []Token{p.quoted()}
	case startsNumber(rest):
		text := p.run(inNumber)
		o.Tokens = []Token{{Span{o.Start, p.at}, Number, text}}
	case p.next("len("):
		p.space()
		o.Tokens = p.path()
		o.Length = true
		if !p.accept(")") {
			p.fail("expected the ) that closes len(")
		}
	default:
		o.Tokens = p.path()
	}
	o.End = p.at
	return o
}

func inNumber(r rune) bool { return inWord(r) || r == '.' || r == '+' }

func (p *parser) path() []Token {
	tokens := []Token{p.name("expected a name or a value here")}
	for {
		switch {
		case p.next("."):
			tokens = append(tokens, p.name("expected the name of a field after the dot"))
		case strings.HasPrefix(p.rest(), "["):
			tokens = append(tokens, p.bracket())
		default:
			return tokens
		}
	}
}

func (p *parser) name(missing string) Token {
	t := Token{Span: Span{Start: p.at}}
	if p.next("`") {
		t.Kind = Quoted
		for {
			part, _, closed := strings.Cut(p.rest(), "`")
			if !closed {
				p.failAt(Span{t.Start, len(p.text)}, "this ` is never closed")
				break
			}
			p.at += len(part) + 1
			t.Text += part
			if !p.next("`") {
				break
			}
			t.Text += "`"
		}
	} else {
		t.Text = p.run(inWord)
		if t.Text == "" {
			p.fail(missing)
		}
	}
	t.End = p.at
	return t
}

func (p *parser) bracket() Token {
	t := Token{Span: Span{Start: p.at}, Kind: Key}
	p.next("[")
	switch {
	case p.accept("*"):
		t.Kind = Any
	case p.next("#"):
		t.Kind = Position
		t.Text = p.run(inNumber)
	case strings.HasPrefix(p.rest(), `"`), strings.HasPrefix(p.rest(), "'"):
		t.Text = p.quoted().Text
	default:
		t.Text = p.run(inNumber)
		if t.Text == "" {
			p.fail("expected an index, a key or * here")
		}
	}
	if !p.accept("]") {
		p.fail("expected ] here")
	}
	t.End = p.at
	return t
}

// quoted reads text with the escapes of Go.
func (p *parser) quoted() Token {
	start, quote := p.at, p.rest()[:1]
	var text []byte
	p.at++
	for !p.next(quote) {
		r, wide, tail, err := strconv.UnquoteChar(p.rest(), quote[0])
		if err != nil {
			if p.rest() != "" {
				p.fail(`this is no escape; write \\ for a backslash`)
			}
			p.failAt(Span{start, len(p.text)}, "this quote is never closed")
			break
		}
		p.at = len(p.text) - len(tail)
		if wide {
			text = utf8.AppendRune(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
	return Token{Span{start, p.at}, Text, string(text)}
}
