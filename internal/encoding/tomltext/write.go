package tomltext

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// Append writes an object that has no null and only UTF-8 in it. The objects directly in it become
// tables, and so do those of an array.
func Append(dst []byte, root *token.Node) []byte {
	sections := func(n *token.Node) bool {
		return n.Kind == token.Object || n.Kind == token.Array && len(n.Elems) > 0 && n.Elems[0].Kind == token.Object
	}
	for i := range root.Elems {
		if n := &root.Elems[i]; !sections(n) {
			dst = appendLines(dst, *n)
		}
	}
	for i := range root.Elems {
		switch n := &root.Elems[i]; {
		case n.Kind == token.Object:
			dst = appendLines(fmt.Appendf(dst, "\n[%s]\n", appendKey(nil, n.Key)), n.Elems...)
		case sections(n):
			for _, elem := range n.Elems {
				dst = appendLines(fmt.Appendf(dst, "\n[[%s]]\n", appendKey(nil, n.Key)), elem.Elems...)
			}
		}
	}
	return dst
}

func appendLines(dst []byte, members ...token.Node) []byte {
	for i := range members {
		n := &members[i]
		dst = append(appendKey(dst, n.Key), " = "...)
		if strings.HasSuffix(n.Text, "\n") && !strings.ContainsFunc(n.Text, func(r rune) bool { return r != '\n' && needsEscape(r) }) {
			dst = appendBlock(dst, n.Text)
		} else {
			dst = appendValue(dst, n)
		}
		dst = append(dst, '\n')
	}
	return dst
}

var blockEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendBlock(dst []byte, text string) []byte {
	quotes := "'''"
	if strings.Contains(text, quotes) {
		quotes = `"""`
		text = blockEscaper.Replace(text)
	}
	return append(append(append(dst, quotes+"\n"...), text...), quotes...)
}

func appendValue(dst []byte, n *token.Node) []byte {
	switch n.Kind {
	case token.Bool:
		return strconv.AppendBool(dst, n.Bool)
	case token.Number:
		return append(dst, n.Number.String()...)
	case token.String:
		return appendString(dst, n.Text)
	}
	open, end := "[", "]"
	if n.Kind == token.Object {
		open, end = "{ ", " }"
	}
	dst = append(dst, open...)
	for i := range n.Elems {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if n.Kind == token.Object {
			dst = append(appendKey(dst, n.Elems[i].Key), " = "...)
		}
		dst = appendValue(dst, &n.Elems[i])
	}
	return append(dst, end...)
}

const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func appendKey(dst []byte, key string) []byte {
	if key != "" && strings.Trim(key, bare) == "" {
		return append(dst, key...)
	}
	return appendString(dst, key)
}

func needsEscape(r rune) bool { return r < ' ' || r == 0x7f }

func appendString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case needsEscape(rune(c)):
			dst = fmt.Appendf(dst, `\u%04X`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
