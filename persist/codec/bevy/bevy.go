// Package bevy reads worlds that the Rust crate bevy_archive saved: its Aurora manifests and its
// snapshots, in TOML or JSON, its MsgPackArchives, and its Arrow ZIPs.
//
//   - Load one into the game's types: pass [Codec] to persist.AlsoRead.
//   - Say what has another name in Go, or is not wanted: [New], [RenameType], [RenameField], [DropField].
//
// Names are matched without regard to case and underscores. A type that the game does not have gets a
// schema inferred from its values, and is kept as unknown. docs/table-formats.md has the rules.
package bevy

import (
	"bytes"
	"fmt"
	"path"

	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/internal/encoding/tomltext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
	"github.com/cairn-ecs/cairn/persist/codec/internal/zipfile"
)

// Codec is [New] with no options. Its name is "bevy_archive", and it cannot write.
var Codec = New()

// New returns a codec that reads bevy_archive's files.
func New(opts ...Option) archive.Codec {
	c := &codec{options: foreign.Options{Package: "bevy", LooseTypes: true}}
	for _, o := range opts {
		o.apply(c)
	}
	return c
}

// An Option tells [New] how the game differs from the file. It names a type as the file does.
type Option interface{ apply(*codec) }

type option func(*codec)

func (o option) apply(c *codec) { o(c) }

// RenameType reads a component or resource as the game's type with the given name, which need not
// include the folders of its import path.
func RenameType(bevyType, name string) Option {
	return option(func(c *codec) { c.options.RenameType(bevyType, name) })
}

// RenameField reads a key, at any depth within a type, as the Go field or variant with the given name.
func RenameField(bevyType, key, name string) Option {
	return option(func(c *codec) { c.options.RenameField(bevyType, key, name) })
}

// DropField ignores a key, at any depth within a type that the game has.
func DropField(bevyType, key string) Option {
	return option(func(c *codec) { c.options.DropField(bevyType, key) })
}

type codec struct{ options foreign.Options }

func (*codec) Name() string { return "bevy_archive" }

func (*codec) Detect(data []byte) bool {
	if !zipfile.Is(data) {
		return isPacked(data) || isAurora(data) || isSnapshot(data)
	}
	z, err := zipfile.Open(data, archive.Env{Limits: archive.Limits{Bytes: len(data)}})
	if err != nil {
		return zipfile.StartsWith(data, "meta.toml")
	}
	_, isArrow := arrowFolder(z)
	return isArrow || len(z.Manifests(isAurora)) > 0
}

func (c *codec) Encode(dst []byte, _ *archive.Archive, _ archive.Env) ([]byte, error) {
	return dst, c.options.ReadOnly(c.Name())
}

func (c *codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	w := newWorld(&c.options, env)
	if err := w.open(data); err != nil {
		return nil, err
	}
	return w.build()
}

// open lists the tables and resources of a file.
func (w *world) open(data []byte) error {
	switch {
	case zipfile.Is(data):
		return w.openZIP(data)
	case isPacked(data):
		return w.openPacked(data)
	case !isAurora(data) && isSnapshot(data):
		return w.openSnapshot(data)
	}
	return w.openAurora(data)
}

func (w *world) openZIP(data []byte) error {
	z, err := zipfile.Open(data, w.Env)
	if err != nil {
		return err
	}
	if folder, ok := arrowFolder(z); ok {
		return w.openArrow(z, folder)
	}
	name, manifest, err := z.Manifest(isAurora)
	if err != nil {
		return err
	}
	w.Env.ReadFile = z.In(path.Dir(name))
	if err := w.openAurora(manifest); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func isJSON(data []byte) bool { return bytes.HasPrefix(jsontext.Start(data), []byte("{")) }

// textReader returns a reader of JSON or of TOML, whichever data is.
func (w *world) textReader(data []byte) token.Reader {
	if isJSON(data) {
		return jsontext.NewReader(data, w.Env)
	}
	return tomltext.NewReader(data, w.Env, w.Memory)
}
