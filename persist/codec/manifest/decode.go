package manifest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/internal/encoding/tomltext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tablefiles"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
)

func (c *codec) Detect(data []byte) bool {
	switch {
	case c.zip:
		return isZIP(data)
	case c.json:
		return isJSON(data)
	}
	return isTOML(data)
}

func isJSON(data []byte) bool {
	for key := range jsontext.TopKeys(jsontext.Start(data)) {
		if key == keyManifest {
			return true
		} else if key == "entities" {
			break
		}
	}
	return false
}

func isTOML(data []byte) bool { return tomltext.HasLine(data, "cairn=") }

func (c *codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	if c.zip {
		return c.decodeZIP(data, env)
	}
	return c.decode(data, c.json, env)
}

// An entry is one of a manifest's tables.
type entry struct {
	tabular.Source
	format string
	file   string
	data   []byte // nil unless it is embedded
	pos    int    // of the file or the data
}

// entryCost is the memory of an entry, with room for their list to grow.
const entryCost = 384

func (c *codec) decode(data []byte, json bool, env archive.Env) (*archive.Archive, error) {
	memory := overhead.New(env.Limits.WithDefaults().Bytes)
	var r token.Reader
	if json {
		r = jsontext.NewReader(data, env)
	} else {
		r = tomltext.NewReader(data, env, memory)
	}
	var entries []entry
	var highest uint32
	a := entitydoc.ReadHeader(r, env, memory, map[string]func(){
		keyManifest: func() { token.ReadBool(r) },
		keyHighest:  func() { highest = uint32(token.ReadInt(r, 4, false)) },
		keyTables: func() {
			entries = []entry{}
			for range token.Elements(r) {
				token.Check(r, memory.Take(entryCost))
				entries = append(entries, c.readEntry(r))
			}
		},
	})
	if entries == nil {
		token.FailAt(r, 0, "the key %q is missing", keyTables)
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return tabular.Rank(a.Role) - tabular.Rank(b.Role) })
	loader := tabular.NewLoader(a, highest, env, memory)
	files := tablefiles.New(env)
	for _, e := range entries {
		var err error
		e.Locate = e.locator(r)
		if e.data == nil {
			if e.data, err = files.Read(e.file); err != nil {
				return nil, fmt.Errorf("%s: %w", r.Place(e.pos), err)
			}
		}
		if err := loader.Read(c.formats[e.format], e.data, e.Source); err != nil {
			return nil, err
		}
	}
	return loader.Finish()
}

// locator returns the entry's [tabular.Source].Locate.
func (e *entry) locator(r token.Reader) func() (string, int) {
	file := e.file
	pos := e.pos
	isCSV := e.format == csv
	return func() (string, int) {
		if file != "" {
			return file, 0
		}
		if toml, ok := r.(*tomltext.Reader); ok && isCSV {
			if lines, ok := toml.LinesAbove(pos); ok {
				return "", lines
			}
		}
		return "in the data at " + r.Place(pos), 0
	}
}

const csv = "csv"

var formatNames = []string{csv, "msgpack", "parquet"}

func (c *codec) readEntry(r token.Reader) (e entry) {
	r.Peek()
	start, formatPos := r.Pos(), -1
	for key := range token.Keys(r, keyRole, keyFormat, keyFile, keyData, keyDecimal, keyEncoding) {
		switch key {
		case keyRole:
			var roles []string
			for role := range archive.Free + 1 {
				roles = append(roles, role.String())
			}
			e.Role, _ = archive.ParseRole(readChoice(r, key, roles))
		case keyFormat:
			e.format = readChoice(r, key, formatNames)
			formatPos = r.Pos()
		case keyDecimal:
			e.Decimal = readChoice(r, key, []string{".", ","})[0]
		case keyEncoding:
			e.Encoding = readChoice(r, key, slices.Sorted(maps.Keys(tabular.CodePages)))
		default:
			r.Peek()
			if e.pos != 0 {
				token.Failf(r, "a table has a %q or %q, and not both", keyFile, keyData)
			}
			e.pos = r.Pos()
			if key == keyFile {
				e.file = token.ReadText(r)
			} else {
				e.data = readLines(r)
			}
		}
	}
	if e.pos == 0 {
		token.FailAt(r, start, "this table needs a %q or %q", keyFile, keyData)
	}
	if formatPos < 0 {
		formatPos = e.pos
	}
	c.settleFormat(r, &e, formatPos)
	return e
}

// readChoice returns one of the choices, even if it fails.
func readChoice(r token.Reader, key string, choices []string) string {
	choice := token.ReadText(r)
	if !slices.Contains(choices, strings.ToLower(choice)) {
		token.Failf(r, "the %s cannot be %s%s", key, token.Quote(choice), suggest.Hint(choice, choices))
		return choices[0]
	}
	return strings.ToLower(choice)
}

// readLines reads a string, or an array of lines.
func readLines(r token.Reader) []byte {
	data := []byte{}
	if r.Peek() != token.Array {
		return append(data, token.ReadText(r)...)
	}
	for range token.Elements(r) {
		data = append(append(data, token.ReadText(r)...), '\n')
	}
	return data
}

func (c *codec) settleFormat(r token.Reader, e *entry, pos int) {
	ending := strings.ToLower(strings.TrimPrefix(path.Ext(e.file), "."))
	switch {
	case e.format != "":
	case e.data != nil || ending == "tsv" || ending == "txt":
		e.format = csv
	case slices.Contains(formatNames, ending):
		e.format = ending
	default:
		if _, err := tablefiles.Clean(e.file); err != nil {
			r.Fail(pos, err)
		}
		token.FailAt(r, pos, "the ending of %s names no format; give the table a %q: %s", token.Quote(e.file), keyFormat, strings.Join(formatNames, ", "))
	}
	if c.formats[e.format] == nil {
		r.Fail(pos, fault.New(fault.ErrCodec, "this table is Parquet, which was not given; pass parquetcodec.Format to manifest.AlsoRead"))
	}
	if r.Err() != nil || e.data == nil {
		return
	}
	if e.format != csv {
		digits := bytes.Map(dropSpace, e.data)
		var err error
		e.data, err = base64.StdEncoding.AppendDecode([]byte{}, digits)
		if err != nil {
			token.FailAt(r, e.pos, "embedded %s must be base64: %w", e.format, err)
		}
	}
}

func dropSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return -1
	}
	return r
}
