package foreign

import (
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/gotype"
)

// Options say how a game differs from the files of another engine.
type Options struct {
	Package string // the importer's, for messages that name its options
	// LooseTypes lets the names of types differ in case and underscores, as they do between languages.
	LooseTypes bool
	GoTypes    gotype.Lookup // nil unless the importer asks for them, and a game is loading

	types  map[string]string
	fields map[field]string
}

// A field is a key at any depth within one of the file's types.
type field struct{ owner, key string }

// dropped is what a key is renamed to if it is not wanted.
const dropped = "-"

// RenameType reads one of the file's types as the game's type with the given name.
func (o *Options) RenameType(fileType, name string) {
	if o.types == nil {
		o.types = map[string]string{}
	}
	o.types[fileType] = name
}

// RenameField reads a key within one of the file's types as the given name.
func (o *Options) RenameField(fileType, key, name string) {
	if o.fields == nil {
		o.fields = map[field]string{}
	}
	o.fields[field{fileType, key}] = name
}

// DropField declares that a key within one of the file's types is not wanted.
func (o *Options) DropField(fileType, key string) { o.RenameField(fileType, key, dropped) }

// ReadOnly returns the error of an importer's Encode.
func (o *Options) ReadOnly(format string) error {
	return fault.New(errors.ErrUnsupported, "%s's files can only be read; pass %s.Codec to persist.AlsoRead, and write another format", format, o.Package)
}
