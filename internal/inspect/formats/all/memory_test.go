package all_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/test/memcap"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// Each file below is just within byteLimit, and asks for as much memory as its format lets it.
const (
	byteLimit = 2 << 20
	room      = byteLimit - 64<<10
	// memoryBound is what docs/formats.md promises.
	memoryBound = 16*byteLimit + 32<<20
)

// many repeats an item until the file is full. Each @ in it becomes a number, from 1.
func many(item string) string { return fill(item, room) }

func fill(item string, size int) string {
	if !strings.Contains(item, "@") {
		return strings.Repeat(item, size/len(item))
	}
	var text strings.Builder
	for i := 1; text.Len() < size; i++ {
		text.WriteString(strings.ReplaceAll(item, "@", strconv.Itoa(i)))
	}
	return text.String()
}

func ark(types, components string) string {
	return `{"World":{"Entities":[[0,0],[1,0],[2,0]],"Alive":[2]},"Types":[` + types + `],"Components":[` + components + `]}`
}

func csv(schemas, role, table string) string {
	return fmt.Sprintf("cairn = 1\n%s\n[[tables]]\nrole = %q\ndata = '''\n%s'''", schemas, role, table)
}

func aurora(format, table string) string {
	return fmt.Sprintf("[world]\n[[world.archetypes]]\nsource = 'embed://a'\n[world.embed.a]\nformat = %q\ndata = '''\n%s'''", format, table)
}

// packedArray returns a MessagePack array of one-byte values.
func packedArray(value string, n int) string {
	return string(msgp.AppendArrayHeader(nil, uint32(n))) + strings.Repeat(value, n)
}

// tagColumns returns the schemas and the header of a table with 100 sparse tags.
func tagColumns() (schemas, header string) {
	header = "id"
	for i := range 100 {
		schemas += fmt.Sprintf("schemas.T%d = {role = 'sparse', type = '{}'}\n", i)
		header += fmt.Sprint(",T", i)
	}
	return schemas, header + "\n"
}

// parquetOf returns a ZIP of Parquet with the world of a manifest, which is far beyond the limit.
func parquetOf(text string) string {
	a, err := manifest.TOML.Decode([]byte(text), archive.Env{})
	if err != nil {
		panic(err)
	}
	data, err := parquetcodec.Codec.Encode(nil, a, archive.Env{})
	if err != nil {
		panic(err)
	}
	return string(data)
}

func zipOfMany() string {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for i := range room / 90 {
		_, _ = z.CreateRaw(&zip.FileHeader{Name: strconv.Itoa(i)})
	}
	_ = z.Close()
	return out.String()
}

var greedyFiles = map[string]func() string{
	"JSON entities without ids": func() string { return `{"cairn":1,"entities":[` + many(`{},`) + `]}` },
	"JSON schemas":              func() string { return `{"cairn":1,"entities":[],"schemas":{` + many(`"@":{"type":"{}"},`) + `}}` },
	"JSON entries of a map": func() string {
		return `{"cairn":1,"schemas":{"A":{"type":"map[int8]int8"}},"entities":[{"A":[` + many(`[0,0],`) + `]}]}`
	},
	"JSON rows as Go values": func() string {
		return `{"cairn":1,"schemas":{"Wide":{"type":"[]{}"}},"entities":[{"Wide":[` + many(`{},`) + `]}]}`
	},
	"MessagePack entities": func() string { return "\x82\xa5cairn\x01\xa8entities" + packedArray("\x80", room) },
	"MessagePack wide numbers": func() string {
		return "\x83\xa5cairn\x01\xa7schemas\x81\xa1A\x81\xa4type\xa7[]int64\xa8entities\x91\x81\xa1A" + packedArray("\x00", room)
	},
	"TOML array":         func() string { return "cairn = 1\nprefabs = [" + many("1,") + "]" },
	"TOML after a quote": func() string { return "cairn = 1\ngame = '''a''''\n# '\nprefabs = [\"\\\"\"," + many("1,") + "]" },
	"TOML keys":          func() string { return "cairn = 1\n" + many("a@=1\n") },
	"TOML dotted key":    func() string { return "cairn = 1\n" + many("a.") + "a=1" },
	"TOML nesting":       func() string { return "cairn = 1\na = " + many("[") },
	"manifest tables":    func() string { return `{"cairn":1,"manifest":true,"tables":[` + many(`{"data":"id"},`) + `]}` },
	"manifest base64":    func() string { return "cairn = 1\n[[tables]]\nformat = 'msgpack'\ndata = '" + many("A ") + "'" },
	"CSV header":         func() string { return csv("", "component", "id"+many(",#")) },
	"CSV new entities":   func() string { return csv("schemas.A.type = 'bool'", "component", "id,A\n"+many("new,1\n")) },
	"CSV far ids":        func() string { return csv("", "component", "id\n"+many("@00\n")) },
	"CSV commands": func() string {
		return csv("schemas.A = {role = 'command', type = 'bool'}", "command", "id,A\n"+many("@,1\n"))
	},
	"CSV sparse tags": func() string {
		schemas, header := tagColumns()
		return csv(schemas, "component", header+many("@"+strings.Repeat(",1", 100)+"\n"))
	},
	"CSV columns of wide types": func() string {
		return csv(fill("schemas.A@.type = '[16][16][4]int8'\n", 64<<10), "component", "id"+fill(",A@.0.0.0", 16<<10))
	},
	"MessagePack table columns": func() string {
		table := "\x82\xa4rows\x90\xa7columns" + packedArray("\xa1#", room/3)
		return "cairn = 1\n[[tables]]\nformat = 'msgpack'\ndata = '" + base64.StdEncoding.EncodeToString([]byte(table)) + "'"
	},
	"Parquet list": func() string {
		return parquetOf(csv("schemas.A.type = '[]bool'", "component", "id,A\n1,\"["+strings.Repeat("true,", 2*byteLimit)+"]\""))
	},
	"ZIP members":    zipOfMany,
	"Ark array":      func() string { return ark(`"A"`, `{"A":[`+many("0,")+`]}`) },
	"Ark objects":    func() string { return ark(`"A"`, `{"A":[`+many(`{"a":0},`)+`]}`) },
	"Ark keys":       func() string { return ark(`"A"`, `{"A":{`+many(`"a@":0,`)+`}}`) },
	"Ark types":      func() string { return ark(many(`"@",`), `{}`) },
	"Ark pool":       func() string { return `{"World":{"Alive":[` + many("2,") + `]},"Types":[],"Components":[]}` },
	"bevy cell":      func() string { return aurora("csv", "id,A\n1,\"["+many("0,")+"0]\"") },
	"bevy header":    func() string { return aurora("csv", "id"+many(",A@")) },
	"bevy rows":      func() string { return aurora("csv", "id\n"+many("@\n")) },
	"bevy columns":   func() string { return aurora("json", `{"columns":[`+many("[],")+`]}`) },
	"bevy resources": func() string { return `{"world":{"archetypes":[],"resources":{` + many(`"@":0,`) + `}}}` },
	"bevy snapshot": func() string {
		return `{"entities":[` + many(`{"id":@,"components":[{"type":"A","value":{"a@":{"b":[[0]]}}}]},`) + `]}`
	},
	"bevy packed tables": func() string { return "\x95\x91\x90" + packedArray("\xc4\x00", room/2) + "\x80\xa7MsgPack\x80" },
}

// Wide takes a byte for each element in a save, and a kilobyte in a world.
type Wide []struct {
	Cache [1024]byte `cairn:"-"`
}

func TestTheLimitsBoundTheMemoryOfEveryReader(t *testing.T) {
	var formats []archive.Format
	for _, codec := range all.Formats().Codecs {
		formats = append(formats, codec)
	}
	for name, build := range greedyFiles {
		t.Run(name, func(t *testing.T) {
			data := memcap.Input(t, func() []byte { return []byte(build()) })
			if len(data) > byteLimit {
				t.Fatalf("the file has %d bytes, so no reader would see it", len(data))
			}
			w, saves := ecs.NewWorld(), mem.New()
			ecs.Register[Wide](w, ecs.Name("Wide"))
			if _, err := saves.Put(t.Context(), "save", data, store.Always()); err != nil {
				t.Fatal(err)
			}
			memcap.Run(t, memoryBound, func() {
				_, err := persist.Load(t.Context(), w, saves, "save", persist.AlsoRead(formats...), persist.WithLimits(archive.Limits{Bytes: byteLimit}))
				if errors.Is(err, persist.ErrCodec) && name != "ZIP members" {
					t.Errorf("no reader took the file: %v", err)
				}
			})
		})
	}
}
