package slot

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Formats says how a slot is written, and what else can be read. The zero value is plain binary.
type Formats struct {
	Codec        archive.Codec       // of checkpoints; nil is binary
	Compression  archive.Compression // of checkpoints and chunks; nil is none
	Codecs       []archive.Codec     // read as well; binary always is
	Compressions []archive.Compression
	Env          archive.Env
}

// Accept adds formats that are read.
func (f *Formats) Accept(formats []archive.Format) {
	for _, format := range formats {
		switch format := format.(type) {
		case archive.Codec:
			f.Codecs = append(f.Codecs, format)
		case archive.Compression:
			f.Compressions = append(f.Compressions, format)
		default:
			panic("cairn: AlsoRead is given something that is neither an archive.Codec nor an archive.Compression")
		}
	}
}

// A Checkpoint is a decoded save.
type Checkpoint struct {
	Archive *archive.Archive
	Codec   archive.Codec
	Size    int // without compression
	// Edited means that the body is not the one that the envelope describes, or that there is no envelope.
	Edited bool
}

// ErrInText marks a fault in a checkpoint that is text, which a person may have made and can correct.
var ErrInText = errors.New("the fault is in a text save")

// Decode reads a checkpoint in any of the formats. The archive may share memory with data.
func (f *Formats) Decode(data []byte, env archive.Env) (Checkpoint, error) {
	data, err := f.Expand(data, env)
	if err != nil {
		return Checkpoint{}, err
	}
	for _, codec := range slices.Concat([]archive.Codec{archive.Binary, f.Codec}, f.Codecs) {
		if codec == nil || !codec.Detect(data) {
			continue
		}
		a, err := codec.Decode(data, env)
		if errors.Is(err, fault.ErrCorrupt) && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
			err = fault.New(ErrInText, "%w", err)
		}
		if err != nil {
			return Checkpoint{}, err
		}
		edited := a.Envelope.Lineage == 0 || codec != archive.Binary && a.Digest(env) != a.Envelope.Digest
		return Checkpoint{Archive: a, Codec: codec, Size: len(data), Edited: edited}, nil
	}
	return Checkpoint{}, unrecognised(data, f.Codecs)
}

// DecodeHead returns a checkpoint with at least its envelope, game and tick. If only later parts of it are
// damaged, it may return both that and an error.
func (f *Formats) DecodeHead(data []byte, env archive.Env) (*archive.Archive, error) {
	data, err := f.Expand(data, env)
	if err != nil {
		return nil, err
	}
	if archive.Binary.Detect(data) {
		return archive.DecodeHead(data, env)
	}
	c, err := f.Decode(data, env)
	return c.Archive, err
}

// Expand removes any compression from a checkpoint or chunk.
func (f *Formats) Expand(data []byte, env archive.Env) ([]byte, error) {
	for _, c := range append([]archive.Compression{f.Compression}, f.Compressions...) {
		if c != nil && c.Detect(data) {
			return c.Decompress(data, env)
		}
	}
	if limit := env.Limits.WithDefaults().Bytes; len(data) > limit {
		return nil, archive.Exceeded("Bytes", limit)
	}
	for _, c := range [...]struct{ magic, name string }{{"\x1f\x8b", "gzip"}, {"\x28\xb5\x2f\xfd", "zstd"}} {
		if bytes.HasPrefix(data, []byte(c.magic)) {
			return nil, fault.New(fault.ErrCodec, "it is compressed with %s, which was not given; pass that compression to persist.WithCompression or persist.AlsoRead", c.name)
		}
	}
	return data, nil
}

// Checkpoints and chunks differ in size, and each pool tunes itself to one.
var checkpointPool, chunkPool bytebufferpool.Pool

// StatesFormat reports whether the codec can write a checkpoint of format 2. A game's own cannot (rule 13).
func (f *Formats) StatesFormat() bool {
	_, ok := cmp.Or(f.Codec, archive.Binary).(wire.VersionedCodec)
	return ok
}

// Encode returns a checkpoint as it is stored.
func (f *Formats) Encode(a *archive.Archive, env archive.Env) ([]byte, error) {
	buf, _, err := f.encode(a, env)
	if err != nil {
		return nil, err
	}
	return buf.B, nil
}

// encode returns a buffer of checkpointPool, and its size without compression. It refuses what could not be read back.
func (f *Formats) encode(a *archive.Archive, env archive.Env) (*bytebufferpool.ByteBuffer, int, error) {
	buf := checkpointPool.Get()
	var err error
	if buf.B, err = cmp.Or(f.Codec, archive.Binary).Encode(buf.B, a, env); err != nil {
		return nil, 0, err
	}
	size := len(buf.B)
	limit := env.Limits.WithDefaults().Bytes
	if size > limit {
		return nil, 0, archive.Exceeded("Bytes", limit)
	}
	if buf, err = f.compress(buf, &checkpointPool, env); err != nil {
		return nil, 0, err
	}
	if len(buf.B) > limit {
		return nil, 0, archive.Exceeded("Bytes", limit)
	}
	// A reader also bounds the memory that it needs besides the file, which only a save near the limit can exceed.
	const nearLimit = 8
	if size > limit/nearLimit {
		if _, err := f.Decode(buf.B, env); errors.Is(err, fault.ErrLimit) {
			return nil, 0, err
		}
	}
	return buf, size, nil
}

// CheckWritable refuses a codec or a compression that cannot write even an empty world, such as an importer.
func (f *Formats) CheckWritable(empty *archive.Archive) error {
	if f.Codec == nil && f.Compression == nil {
		return nil
	}
	_, err := f.Encode(empty, archive.Env{})
	return err
}

func (f *Formats) compress(buf *bytebufferpool.ByteBuffer, pool *bytebufferpool.Pool, env archive.Env) (*bytebufferpool.ByteBuffer, error) {
	if f.Compression == nil {
		return buf, nil
	}
	defer pool.Put(buf)
	out := pool.Get()
	var err error
	out.B, err = f.Compression.Compress(out.B, buf.B, env)
	return out, err
}
