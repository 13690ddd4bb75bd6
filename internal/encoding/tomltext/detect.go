package tomltext

import (
	"bytes"
	"strings"

	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
)

// HasLine reports whether data seems to be TOML with a line that, without its spaces and quotes, has
// one of the starts. It is for telling formats apart, so it looks only at the first 64 KiB, and they
// may be damaged.
func HasLine(data []byte, starts ...string) bool {
	text := string(jsontext.UTF8(data[:min(len(data), 64<<10)]))
	first := true
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\"'", r) }), "")
		if line == "" || line[0] == '#' {
			continue
		}
		// Other formats can hold such a line in a string, or in a member of a ZIP.
		if first && (strings.IndexByte(bare+"[", line[0]) < 0 || bytes.HasPrefix(data, []byte("PK\x03"))) {
			return false
		}
		first = false
		for _, start := range starts {
			if strings.HasPrefix(line, start) {
				return true
			}
		}
	}
	return false
}
