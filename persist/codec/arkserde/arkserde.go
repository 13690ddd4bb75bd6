// Package arkserde reads the JSON that github.com/mlange-42/ark-serde writes, so that a game can move
// its players' saves from Ark to Cairn.
//
//   - Load an Ark save into the game's types: pass [Codec] to persist.AlsoRead. For one that is
//     gzipped, also pass gzipcompress.Compression to persist.AlsoRead.
//   - Say what has another name now, or is gone: [New], [RenameType], [RenameField], [DropField].
//
// Entities keep their indices and generations, so every reference keeps its meaning. A type that the
// game does not have gets a schema inferred from its values, and is kept as unknown. docs/formats.md
// has the rules by which names and values are matched.
package arkserde

import (
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Codec is [New] with no options. Its name is "ark-serde", and it cannot write.
var Codec = New()

// New returns a codec that reads ark-serde's JSON.
func New(opts ...Option) archive.Codec {
	c := &codec{types: map[string]string{}, fields: map[string]map[string]string{}}
	for _, o := range opts {
		o.apply(c)
	}
	return c
}

// An Option tells [New] how the game differs from its saves. It names a type as Ark does, as in
// "main.Position".
type Option interface{ apply(*codec) }

type option func(*codec)

func (o option) apply(c *codec) { o(c) }

// RenameType reads an Ark component or resource as the game's type with the given name, which need
// not include the folders of its import path.
func RenameType(arkType, name string) Option {
	return option(func(c *codec) { c.types[arkType] = name })
}

// RenameField reads a key as the Go field with the given name, wherever a struct within the Ark type
// has that field. A field whose json tag is not its name needs it.
func RenameField(arkType, key, field string) Option {
	return option(func(c *codec) {
		if c.fields[arkType] == nil {
			c.fields[arkType] = map[string]string{}
		}
		c.fields[arkType][key] = field
	})
}

// DropField ignores a key, wherever a struct within the Ark type has no field for it.
func DropField(arkType, key string) Option { return RenameField(arkType, key, dropped) }

const dropped = "-"

type codec struct {
	types  map[string]string
	fields map[string]map[string]string
}

func (*codec) Name() string { return "ark-serde" }

func (*codec) Detect(data []byte) bool {
	known := 0
	for key := range jsontext.TopKeys(data) {
		if key != keyWorld && key != keyTypes && key != keyComponents && key != keyResources {
			break
		}
		if known++; known == 2 {
			break
		}
	}
	return known > 0
}

func (*codec) Encode(dst []byte, _ *archive.Archive, _ archive.Env) ([]byte, error) {
	return dst, fault.New(errors.ErrUnsupported, "ark-serde's format can only be read; pass its codec to persist.AlsoRead, and write another format")
}

func (c *codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	env.Limits = env.Limits.WithDefaults()
	s := &save{codec: c, env: env, r: jsontext.NewReader(data, env), sections: map[string]int{}}
	return s.read()
}
