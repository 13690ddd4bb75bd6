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
	"bytes"
	"encoding/json"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/gotype"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// Codec is [New] with no options. Its name is "ark-serde", and it cannot write.
var Codec = New()

// New returns a codec that reads ark-serde's JSON.
func New(opts ...Option) archive.Codec {
	c := &codec{options: foreign.Options{Package: "arkserde"}}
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
	return option(func(c *codec) { c.options.RenameType(arkType, name) })
}

// RenameField reads a key as the Go field with the given name, wherever a struct within the Ark type
// has that field. A field that still has the json tag which it had in Ark does not need it.
func RenameField(arkType, key, field string) Option {
	return option(func(c *codec) { c.options.RenameField(arkType, key, field) })
}

// DropField ignores a key, wherever a struct within the Ark type has no field for it.
func DropField(arkType, key string) Option {
	return option(func(c *codec) { c.options.DropField(arkType, key) })
}

type codec struct{ options foreign.Options }

var _ gotype.Codec = (*codec)(nil)

func (c *codec) WithGoTypes(lookup gotype.Lookup) archive.Codec {
	informed := *c
	informed.options.GoTypes = lookup
	return &informed
}

func (*codec) Name() string { return "ark-serde" }

// Detect wants two of Ark's keys at the start, or one in a file that ends too soon to have another.
// Other programs' files also start with a key such as "Resources".
func (*codec) Detect(data []byte) bool {
	known := 0
	for key := range jsontext.TopKeys(data) {
		if !slices.Contains(topKeys, key) {
			// A misspelt key is still Ark's if its pool of entities came first.
			return known > 0 && bytes.Contains(data, []byte(`"Alive"`))
		}
		known++
		if known == 2 {
			return true
		}
	}
	return known > 0 && !json.Valid(data)
}

func (c *codec) Encode(dst []byte, _ *archive.Archive, _ archive.Env) ([]byte, error) {
	return dst, c.options.ReadOnly(c.Name())
}

func (c *codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	return newSave(data, &c.options, env).read()
}
