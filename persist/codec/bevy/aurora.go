package bevy

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/internal/encoding/tomltext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tablefiles"
)

// formats are those that a manifest can name. They are also the endings of files, so the longest is first.
var formats = []string{formatCSVMsgPack, formatCSV, formatJSON, formatMsgPack, formatParquet}

func isAurora(data []byte) bool {
	if !isJSON(data) {
		return tomltext.HasLine(data, "[world]", "[[world.archetypes]]", "[world.embed.") && !tomltext.HasLine(data, "cairn=")
	}
	for key := range jsontext.TopKeys(data) {
		if key != "metadata" {
			return key == "world"
		}
	}
	return false
}

// An aurora is a manifest that is being read.
type aurora struct {
	*world
	r       token.Reader
	sources []source // by table
	embeds  map[string]table
}

type source struct {
	url string
	pos int
}

func (w *world) openAurora(data []byte) error {
	m := &aurora{world: w, r: w.textReader(data), embeds: map[string]table{}}
	listed := false
	for key := range token.Keys(m.r, "world", "metadata") {
		if key == "world" {
			listed = m.readWorld()
		} else {
			token.Skip(m.r)
		}
	}
	if !listed {
		token.FailAt(m.r, 0, "the key world.archetypes is missing")
	}
	if err := m.r.End(); err != nil {
		return err
	}
	files := tablefiles.New(w.Env)
	for i, t := range w.tables {
		if err := m.fetch(t, m.sources[i].url, files); err != nil {
			return fmt.Errorf("%s: %w", m.r.Place(m.sources[i].pos), err)
		}
	}
	return nil
}

func (m *aurora) readWorld() (listed bool) {
	for key := range token.Keys(m.r, "version", "name", "archetypes", "embed", "resources") {
		switch key {
		case "version":
			if version := token.ReadText(m.r); version != "0.1" {
				m.r.Fail(m.r.Pos(), fault.New(archive.ErrTooNew, "it is an Aurora manifest of version %s, and only 0.1 is known", token.Quote(version)))
			}
		case "archetypes":
			listed = true
			for range token.Elements(m.r) {
				m.readArchetype()
			}
		case "embed":
			for name := range token.Keys(m.r) {
				m.readEmbed(name)
			}
		case "resources":
			for name := range token.Keys(m.r) {
				m.readResource(m.r, name)
			}
		default:
			token.Skip(m.r)
		}
	}
	return listed
}

func (m *aurora) readArchetype() {
	t := &table{}
	from := source{pos: token.Start(m.r)}
	for key := range token.Keys(m.r, "name", "components", "storage", "source") {
		switch key {
		case "components":
			for range token.Elements(m.r) {
				token.Check(m.r, m.Memory.Take(columnCost))
				t.components = append(t.components, token.ReadText(m.r))
			}
		case "source":
			from.url = token.ReadText(m.r)
			from.pos = m.r.Pos()
		default:
			token.Skip(m.r)
		}
	}
	token.Check(m.r, m.addTable(t))
	m.sources = append(m.sources, from)
}

func (m *aurora) readEmbed(name string) {
	t, pos := table{}, m.r.Pos()
	token.Check(m.r, m.Memory.Take(2*overhead.Table))
	for key := range token.Keys(m.r, "format", "data") {
		if key == "format" {
			t.format = token.ReadText(m.r)
		} else {
			t.data = []byte(token.ReadText(m.r))
		}
	}
	if !slices.Contains(formats, t.format) {
		token.FailAt(m.r, pos, "there is no format %s%s", token.Quote(t.format), suggest.Hint(t.format, formats))
	} else if t.format != formatCSV && t.format != formatJSON {
		var err error
		if t.data, err = base64.StdEncoding.AppendDecode(nil, t.data); err != nil {
			token.FailAt(m.r, pos, "embedded %s must be base64: %w", t.format, err)
		}
	}
	m.embeds[name] = t
}

func (m *aurora) fetch(t *table, url string, files *tablefiles.Files) (err error) {
	if key, ok := strings.CutPrefix(url, "embed://"); ok {
		embed, ok := m.embeds[key]
		if !ok {
			return fault.Corrupt("nothing is embedded as %s%s", token.Quote(key), suggest.Hint(key, slices.Sorted(maps.Keys(m.embeds))))
		}
		t.name = "world.embed." + key
		t.format = embed.format
		t.data = embed.data
		return nil
	}
	name, ok := strings.CutPrefix(url, "file://")
	if !ok {
		return fault.Corrupt("a source starts with embed:// or file://, and this is %s", token.Quote(url))
	}
	t.name = name
	i := slices.IndexFunc(formats, func(format string) bool { return strings.HasSuffix(t.name, "."+format) })
	if i < 0 {
		return fault.Corrupt("the ending of %s names none of the formats %s", token.Quote(t.name), strings.Join(formats, ", "))
	}
	t.format = formats[i]
	t.data, err = files.Find(t.name)
	return err
}
