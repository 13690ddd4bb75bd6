// Package msgpackcodec saves worlds as standard MessagePack, which any library for it can read: no
// extension types, and only strings as keys. It keeps everything that the binary format keeps.
//
//   - Write MessagePack: pass [Codec] to persist.WithCodec.
//   - Read MessagePack, and go on writing another format: pass [Codec] to persist.AlsoRead.
//
// The layout is that of a JSON save, and is in docs/formats.md.
package msgpackcodec

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
)

// Codec is the MessagePack format. Its name is "msgpack".
var Codec archive.Codec = codec{}

type codec struct{}

func (codec) Name() string { return "msgpack" }

func (codec) Detect(data []byte) bool {
	if len(data) > 0 && data[0]&0xf0 == 0x80 && wire.HasMagic(data[1:], "\xa5cairn") {
		return true
	}
	// Another program may have written the keys back in another order.
	r := msgpackvalue.NewReader(data, archive.Env{})
	token.Open(r, token.Object)
	for r.More() {
		if string(r.Key()) == "cairn" {
			return true
		}
		token.Skip(r)
	}
	return false
}

func (codec) Encode(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	w := msgpackvalue.Writer{Buf: slices.Grow(dst, 2*a.Size()), Pause: env.Pause}
	entitydoc.Write(&w, a, env, false)
	return w.Buf, nil
}

func (codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	return entitydoc.Read(msgpackvalue.NewReader(data, env), env)
}

func (codec) StatesFormat() wire.Stated { return wire.Stated{} }
