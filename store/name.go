package store

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// CheckName gives [ErrName] unless name is good in every store and on every system. Such a name is a
// relative path with slashes, of at most 900 bytes of UTF-8. Each part has 1 to 250 bytes, does not
// start with a dot or end with a dot or space, has no control character and none of \ : * ? " < > |,
// and is not a Windows device such as NUL.
func CheckName(name string) error {
	if len(name) > 900 || !utf8.ValidString(name) {
		return fmt.Errorf("%w: it must be UTF-8 of at most 900 bytes", ErrName)
	}
	for part := range strings.SplitSeq(name, "/") {
		if problem := checkPart(part); problem != "" {
			return fmt.Errorf("%w: %s", ErrName, problem)
		}
	}
	return nil
}

func checkPart(part string) string {
	stem, _, _ := strings.Cut(part, ".")
	switch {
	case part == "":
		return "it must be a relative path with no empty part"
	case len(part) > 250:
		return "a part is longer than 250 bytes"
	case part[0] == '.' || strings.TrimRight(part, ". ") != part:
		return "a part starts with a dot, or ends with a dot or space"
	case strings.ContainsFunc(part, func(r rune) bool { return r < ' ' || strings.ContainsRune("\\:*?\"<>|\x7f", r) }):
		return `it holds a control character or one of \ : * ? " < > |`
	case isDevice(strings.ToUpper(strings.TrimRight(stem, " "))):
		return stem + " is a device on Windows"
	}
	return ""
}

func isDevice(s string) bool {
	numbered := len(s) == 4 && (s[:3] == "COM" || s[:3] == "LPT") && s[3] >= '0' && s[3] <= '9'
	return numbered || s == "CON" || s == "PRN" || s == "AUX" || s == "NUL"
}
