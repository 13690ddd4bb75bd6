// Package jsoncodec saves worlds as JSON that a person can read, diff and edit. It keeps everything
// that the binary format keeps.
//
//   - Write JSON: pass [Codec] to persist.WithCodec.
//   - Read JSON, and go on writing another format: pass [Codec] to persist.AlsoRead.
//
// A file may come back with comments, trailing commas, a byte order mark, in UTF-16, or with its keys
// in any order. Entities and components may be added and removed by hand. A mistake is an error with
// its line and column. The layout is in docs/formats.md.
package jsoncodec

import (
	"bytes"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
)

// Codec is the JSON format. Its name is "json".
var Codec archive.Codec = codec{}

type codec struct{}

func (codec) Name() string { return "json" }

func (codec) Detect(data []byte) bool {
	text := jsontext.Start(data)
	var named, schemas, entities bool
	for key := range jsontext.TopKeys(text) {
		if key == "manifest" {
			return false
		}
		named = named || key == "cairn"
		schemas = schemas || key == "schemas"
		entities = entities || key == "entities"
		if entities && (named || schemas) {
			return true
		}
	}
	return named || damagedStart(text)
}

// damagedStart reports whether text is cut within its first key, or has lost what comes before that.
func damagedStart(text []byte) bool {
	const start = `{"cairn":`
	head := bytes.Join(bytes.Fields(text[:min(len(text), 32)]), nil)
	if len(head) < len(start) {
		return len(head) > 0 && len(text) <= 32 && start[:len(head)] == string(head)
	}
	return head[0] != '[' && bytes.Contains(head[:len(start)], []byte(start[1:]))
}

func (codec) Encode(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	w := jsontext.Writer{Buf: dst, Pause: env.Pause}
	entitydoc.Write(&w, a, env, true)
	return append(w.Buf, '\n'), nil
}

func (codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	return entitydoc.Read(jsontext.NewReader(data, env), env)
}

func (codec) StatesFormat() wire.Stated { return wire.Stated{} }
