// Package syntax parses the query language of the inspector. It knows nothing of any save.
//
//	query      = and { ("||" | "or") and }
//	and        = not { ("&&" | "and") not }
//	not        = ("!" | "not") not | "(" query ")" | operand [ operator operand ]
//	operator   = "==" | "!=" | "<" | "<=" | ">" | ">=" | "~" | "!~"
//	operand    = number | text | path | "len(" path ")"
//	path       = name { "." name | "[" (number | text | name | "*" | "#" number) "]" }
//	name       = word | "`" any "`"
package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Span is a range of bytes in the text that was parsed.
type Span struct{ Start, End int }

// An Error says what is wrong with a query or a path, and where.
type Error struct {
	Span
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [Error] at the span.
func (s Span) Errorf(format string, args ...any) error {
	return &Error{s, fmt.Sprintf(format, args...)}
}

// An Op is what an [Expr] does.
type Op string

// The operators.
const (
	And      Op = "&&"
	Or       Op = "||"
	Not      Op = "!"
	Alone    Op = "" // an operand by itself
	Equal    Op = "=="
	Unequal  Op = "!="
	Less     Op = "<"
	AtMost   Op = "<="
	Greater  Op = ">"
	AtLeast  Op = ">="
	Contains Op = "~"
	Lacks    Op = "!~"
)

// Mirror returns the operator that means the same with its operands swapped.
func (op Op) Mirror() Op {
	return Op(strings.NewReplacer("<", ">", ">", "<").Replace(string(op)))
}

// Orders reports whether op asks which operand is larger.
func (op Op) Orders() bool { return strings.ContainsAny(string(op), "<>") }

// Holds reports whether a comparison is true of operands whose order is c, as cmp.Compare gives it.
func (op Op) Holds(c int) bool {
	switch {
	case c < 0:
		return op == Less || op == AtMost || op == Unequal
	case c > 0:
		return op == Greater || op == AtLeast || op == Unequal
	}
	return op == Equal || op == AtMost || op == AtLeast
}

// An Expr is a query or a part of one.
type Expr struct {
	Op          Op
	At          Span    // of the operator
	Parts       []*Expr // of And, Or and Not
	Left, Right Operand
}

// Operands calls f with each operand in e, from left to right.
func (e *Expr) Operands(f func(Operand)) {
	for _, part := range e.Parts {
		part.Operands(f)
	}
	for _, o := range []Operand{e.Left, e.Right} {
		if len(o.Tokens) > 0 {
			f(o)
		}
	}
}

// An Operand is one Number, one Text, or the tokens of a path.
type Operand struct {
	Span
	Tokens []Token
	Length bool // the path is inside len()
}

// Is reports whether the operand is one token of the given kind.
func (o Operand) Is(k Kind) bool { return len(o.Tokens) == 1 && !o.Length && o.Tokens[0].Kind == k }

// IsWord reports whether the operand is the given word, unquoted.
func (o Operand) IsWord(word string) bool { return o.Is(Word) && o.Tokens[0].Text == word }

// A Kind is a sort of token.
type Kind uint8

// The kinds of token.
const (
	Word     Kind = iota // a name without quotes
	Quoted               // a name in backquotes
	Number               // or an entity: anything that starts as a number does
	Text                 // in single or double quotes
	Key                  // what stands between brackets, without any quotes
	Position             // [#2]
	Any                  // [*]
)

// A Token is a value, or one step of a path. Its text is without quotes.
type Token struct {
	Span
	Kind Kind
	Text string
}

// logicWords are keywords in any case.
var logicWords = []string{"and", "or", "not"}

var keywords = []string{"id", "len", "true", "false", "nil", "null", "none", "NaN", "Inf"}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || strings.ContainsRune("_-/:", r)
}

// IsWord reports whether a field's name needs no quotes.
func IsWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !inWord(r) })
}

// IsName reports whether a name, which may have dots, needs no quotes at the start of an operand.
func IsName(name string) bool {
	words := strings.Split(name, ".")
	if startsNumber(name) || slices.Contains(keywords, words[0]) || slices.Contains(logicWords, strings.ToLower(words[0])) {
		return false
	}
	return !slices.ContainsFunc(words, func(w string) bool { return !IsWord(w) })
}

// Backquote returns a name in the quotes that let it hold any character.
func Backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func startsNumber(s string) bool {
	return s != "" && (s[0] >= '0' && s[0] <= '9' || s[0] == '-' || s[0] == '+' || s[0] == '.')
}
