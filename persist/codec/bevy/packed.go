package bevy

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
)

// A MsgPackArchive is a struct in MessagePack with the fields below. Each table and each resource is a
// file of its own, held as binary data. The tables are MessagePack, or Parquet if the world came from Arrow.
var packedFields = []string{"entities", "archetypes", "resources", "format", "meta"}

func isPacked(data []byte) bool {
	// The entities are a struct whose one field is a list of segments. The first form has no names.
	return bytes.HasPrefix(data, []byte("\x95\x91")) || bytes.HasPrefix(data, []byte("\x85\xa8entities\x81\xa8segments"))
}

func (w *world) openPacked(data []byte) error {
	r := msgpackvalue.NewReader(data, w.Env)
	for field := range fieldsOf(r, packedFields...) {
		switch field {
		case "archetypes":
			for i := range token.Elements(r) {
				t := &table{name: "archetype " + strconv.Itoa(i), format: formatMsgPack, data: readBinary(r)}
				if parquet.Is(t.data) {
					t.format = formatParquet
				}
				token.Check(r, w.addTable(t))
			}
		case "resources":
			for name := range token.Keys(r) {
				if err := w.addPackedResource(name, readBinary(r)); err != nil {
					token.Check(r, fmt.Errorf("the resource %s: %w", token.Quote(name), err))
				}
			}
		default:
			// The list of entities can name some that have no row.
			token.Skip(r)
		}
	}
	return r.End()
}

func readBinary(r token.Reader) []byte {
	if r.Peek() != token.Binary {
		token.Unexpected(r, token.Binary.String())
		return nil
	}
	return r.Text()
}
