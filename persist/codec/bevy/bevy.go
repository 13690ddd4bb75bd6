// Package bevy reads worlds that the Rust crate bevy_archive saved: its Aurora manifests, in TOML or
// JSON, and its Arrow ZIPs.
//
//   - Load one into the game's types: pass [Codec] to persist.AlsoRead.
//   - Say what has another name in Go, or is not wanted: [New], [RenameType], [RenameField], [DropField].
//
// Names are matched without regard to case and underscores. A type that the game does not have gets a
// schema inferred from its values, and is kept as unknown. docs/table-formats.md has the rules.
package bevy

import (
	"errors"
	"fmt"
	"path"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/zipfile"
)

// Codec is [New] with no options. Its name is "bevy_archive", and it cannot write.
var Codec = New()

// New returns a codec that reads bevy_archive's files.
func New(opts ...Option) archive.Codec {
	c := &codec{types: map[string]string{}, fields: map[field]string{}}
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
	return option(func(c *codec) { c.types[bevyType] = name })
}

// RenameField reads a key, at any depth within a type, as the Go field or variant with the given name.
func RenameField(bevyType, key, name string) Option {
	return option(func(c *codec) { c.fields[field{bevyType, key}] = name })
}

// DropField ignores a key, at any depth within a type that the game has.
func DropField(bevyType, key string) Option { return RenameField(bevyType, key, dropped) }

const dropped = "-"

type field struct{ owner, key string }

type codec struct {
	types  map[string]string
	fields map[field]string
}

func (*codec) Name() string { return "bevy_archive" }

func (*codec) Detect(data []byte) bool {
	if !zipfile.Is(data) {
		return isAurora(data)
	}
	z, err := zipfile.Open(data, archive.Env{Limits: archive.Limits{Bytes: len(data)}})
	if err != nil {
		return zipfile.StartsWith(data, "meta.toml")
	}
	_, isArrow := arrowFolder(z)
	return isArrow || len(z.Manifests(isAurora)) > 0
}

func (*codec) Encode(dst []byte, _ *archive.Archive, _ archive.Env) ([]byte, error) {
	return dst, fault.New(errors.ErrUnsupported, "bevy_archive's formats can only be read; pass their codec to persist.AlsoRead, and write another format")
}

func (c *codec) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	env.Limits = env.Limits.WithDefaults()
	w := &world{codec: c, env: env, kinds: map[string]*kind{}, rows: map[uint32]*table{}}
	if err := w.open(data); err != nil {
		return nil, err
	}
	return w.build()
}

// open lists the tables and resources of a file.
func (w *world) open(data []byte) error {
	if !zipfile.Is(data) {
		return w.openAurora(data)
	}
	z, err := zipfile.Open(data, w.env)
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
	w.env.ReadFile = z.In(path.Dir(name))
	if err := w.openAurora(manifest); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
