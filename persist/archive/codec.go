package archive

import (
	"cmp"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Format is a [Codec] or a [Compression].
type Format interface {
	// Name is the format's name in messages, such as "binary" or "zstd".
	Name() string
	// Detect reports whether data looks like this format, even if it is damaged.
	Detect(data []byte) bool
}

// A Codec turns archives into one format and back. It is safe for concurrent use.
type Codec interface {
	Format
	// Encode appends a valid archive to dst, without changing it. The envelope is written as it is,
	// except that its digest is [Archive.Digest].
	Encode(dst []byte, a *Archive, env Env) ([]byte, error)
	// Decode returns an archive that passes [Archive.Validate], with the digest that the file states.
	// The archive may share memory with data.
	Decode(data []byte, env Env) (*Archive, error)
}

// A Compression wraps encoded checkpoints and chunks. It is safe for concurrent use.
type Compression interface {
	Format
	// Compress appends the compressed data to dst.
	Compress(dst, data []byte, env Env) ([]byte, error)
	// Decompress stops with an error rather than produce more bytes than the limits allow.
	Decompress(data []byte, env Env) ([]byte, error)
}

// An Env is what a codec is given beside its input. The zero value is ready for use.
type Env struct {
	_ struct{} // so that fields can be added

	Limits Limits
	// Schemas are those of the game that is loading, if any. A format that has no schemas of its own,
	// such as another engine's, reads its values by them.
	Schemas []*Schema
	// Pause, if not nil, is called at least every millisecond or so of work. In a browser it lets the
	// page run.
	Pause func()
	// ReadFile, if not nil, reads a file beside the save, by a relative path with slashes.
	ReadFile func(path string) ([]byte, error)
	// WriteFile, if not nil, writes a file beside the save. Without it, a save is one blob.
	WriteFile func(path string, data []byte) error
}

// Yield calls Pause, if there is one.
func (e *Env) Yield() {
	if e.Pause != nil {
		e.Pause()
	}
}

// Limits bound what a save can make its reader do. A field that is zero has its default.
type Limits struct {
	_ struct{} // so that fields can be added

	Bytes    int // of a save once decompressed and decoded; 1 GiB
	Entities int // living and free together; 16,777,216
	Depth    int // of nesting within one value; 2,000
	Name     int // bytes in the name of a game, schema or prefab, or in a label; 4,096
}

// WithDefaults returns the limits with each zero replaced by its default.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Bytes:    cmp.Or(l.Bytes, 1<<30),
		Entities: cmp.Or(l.Entities, 1<<24),
		Depth:    cmp.Or(l.Depth, 2000),
		Name:     cmp.Or(l.Name, 4096),
	}
}

// Exceeded returns the error for a save that goes past the field of [Limits] with the given name.
func Exceeded(field string, limit int) error {
	return fault.New(ErrLimit, "it exceeds Limits.%s, which is %d; raise the limit if you trust the save", field, limit)
}

// The errors of codecs, for [errors.Is].
var (
	ErrCorrupt = fault.ErrCorrupt // damaged, cut short, or not a save
	ErrTooNew  = fault.ErrTooNew  // of a later format version
	ErrLimit   = fault.ErrLimit   // past one of the [Limits]
)
