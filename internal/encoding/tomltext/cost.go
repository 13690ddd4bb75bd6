package tomltext

import "bytes"

// go-toml makes a tree of each expression before it shows any of it, and one expression can be the
// whole file. So the text is measured first, and refused if its trees would not fit in memory.

// These are the bytes of memory for one item: a part of a key, or an element of an array.
const (
	keptItemCost   = 320 // our node, its entry in its table, and room for both to grow
	parsedItemCost = 384 // go-toml's nodes, while the item's expression is being parsed
)

// countItems returns at least how many items the text has, in all and in its largest expression.
func countItems(text []byte) (all, largest int) {
	inExpression, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case '"', '\'':
			i = endOfString(text, i) - 1
		case '\n':
			if depth <= 0 {
				inExpression, depth = 0, 0
			}
		case ']', '}':
			depth--
		case '[', '{', ',', '.', '=':
			if c == '[' || c == '{' {
				depth++
			}
			all++
			inExpression++
			largest = max(largest, inExpression)
		}
	}
	return all, largest
}

// endOfString returns the offset after the string that starts at an offset. A string that is not closed
// runs to the end, since the parser reads nothing after it.
func endOfString(text []byte, start int) int {
	quote := text[start]
	delimiter := text[start : start+1]
	if bytes.HasPrefix(text[start:], []byte{quote, quote, quote}) {
		delimiter = text[start : start+3]
	}
	for i := start + len(delimiter); i < len(text); i++ {
		if text[i] == '\\' && quote == '"' {
			i++
			continue
		}
		if text[i] != quote || !bytes.HasPrefix(text[i:], delimiter) {
			continue
		}
		end := i + len(delimiter)
		// A string of several lines may end with quotes of its own, just before the closing three.
		for len(delimiter) == 3 && end < len(text) && end < i+5 && text[end] == quote {
			end++
		}
		return end
	}
	return len(text)
}
