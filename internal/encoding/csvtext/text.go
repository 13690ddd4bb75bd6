package csvtext

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapeMark starts a cell that holds a Go string literal, for text that no spreadsheet or editor
// would leave alone.
const escapeMark = `\"`

func appendGuarded(dst []byte, text string) []byte {
	switch {
	case needsEscapes(text):
		return strconv.AppendQuote(append(dst, '\\'), text)
	case needsGuard(text):
		dst = append(dst, '\'')
	}
	return append(dst, text...)
}

// Unguard returns the text in a cell. An apostrophe is removed only where [Writer.Text] would have
// put one, so that 'Tis keeps its own.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, escapeMark) {
		if text, err := strconv.Unquote(cell[1:]); err == nil {
			return text
		}
	}
	if text, ok := strings.CutPrefix(cell, "'"); ok && needsGuard(text) {
		return text
	}
	return cell
}

func needsEscapes(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsSpace(last) || strings.HasPrefix(text, escapeMark) || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == '\ufeff' })
}

var (
	trueWords  = []string{"true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "prawda", "истина"}
	falseWords = []string{"false", "falsch", "faux", "falso", "onwaar", "falskt", "fałsz", "ложь"}
	months     = strings.Fields(`jan january feb february mar march apr april may jun june jul july aug august
		sep sept september oct october nov november dec december mär märz mrz mai juni juli okt dez`)
)

func among(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

// needsGuard reports whether a spreadsheet could take text for something else, or lose it.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	first, _ := utf8.DecodeRuneInString(text)
	if text == "" || unicode.IsSpace(first) || strings.ContainsRune("=+-@#＝＋－＠", first) {
		return true
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return among(trueWords, text) || among(falseWords, text)
	}
	word := text[:strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })]
	return word == "" && first != '[' && first != '{' || among(months, word)
}

// ParseBool reads true or false as people, and spreadsheets in the commoner languages, write them.
func ParseBool(cell string) (value, ok bool) {
	cell = strings.TrimPrefix(cell, "'")
	if among(trueWords, cell) || among([]string{"1", "yes", "y", "x", "t"}, cell) {
		return true, true
	}
	return false, among(falseWords, cell) || among([]string{"0", "no", "n", "f"}, cell)
}
