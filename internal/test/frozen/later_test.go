package frozen

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// later returns a sound file that states the version after this build's.
func later(t *testing.T, data []byte) []byte {
	t.Helper()
	const next = wire.Format2 + 1
	for _, c := range []archive.Compression{gzipcompress.Compression, zstdcompress.Compression} {
		if c.Detect(data) {
			return must(c.Compress(nil, later(t, must(c.Decompress(data, archive.Env{}))), archive.Env{}))
		}
	}
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return laterZIP(t, data)
	case bytes.HasPrefix(data, []byte("CAIRNSAVE:")):
		parts := strings.Split(string(data), ":")
		parts[2] = base64.RawStdEncoding.EncodeToString(later(t, must(base64.RawStdEncoding.DecodeString(parts[2]))))
		return []byte(strings.Join(parts, ":"))
	case data[0] == 0x89 && data[1] != 0xa5: // a frame, and not MessagePack's map of nine
		data = slices.Clone(data)
		binary.LittleEndian.PutUint32(data[8:], next)
		binary.LittleEndian.PutUint64(data[20:], xxhash.Sum64(data[:20]))
		return data
	}
	for _, form := range []string{`"cairn": %d`, "cairn = %d", "\xa5cairn%c"} {
		if old := fmt.Appendf(nil, form, 1); bytes.Contains(data, old) {
			return bytes.Replace(data, old, fmt.Appendf(nil, form, next), 1)
		}
	}
	t.Fatalf("no version in %.40q", data)
	return nil
}

func laterZIP(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	noError(t, eachFile(must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), ".", func(name string, data []byte) error {
		if strings.HasPrefix(name, "cairn.") {
			data = later(t, data)
		}
		_, err := must(z.Create(name)).Write(data)
		return err
	}))
	noError(t, z.Close())
	return out.Bytes()
}

// refusedWhenLater makes one blob too new. Not even Salvage may then go back behind it, or write anything.
func refusedWhenLater(t *testing.T, s store.Store, blob, name string) {
	t.Helper()
	data, _, err := s.Get(t.Context(), blob)
	must(s.Put(t.Context(), blob, later(t, must(data, err)), store.Always()))
	before := must(s.List(t.Context(), ""))
	if _, err := persist.Load(t.Context(), New().World, s, name, reading()...); !errors.Is(err, persist.ErrTooNew) {
		t.Errorf("loading with a later %s: %v", blob, err)
	}
	if _, err := persist.Open(t.Context(), New().World, s, name, reading(persist.Salvage())...); !errors.Is(err, persist.ErrTooNew) {
		t.Errorf("salvaging with a later %s: %v", blob, err)
	}
	if !slices.Equal(must(s.List(t.Context(), "")), before) {
		t.Errorf("with a later %s, the store was written to", blob)
	}
}

func TestLaterSaveIsTooNew(t *testing.T) {
	eachWorld(t, func(t *testing.T, s store.Store, name string) { refusedWhenLater(t, s, name, name) })
}

func TestLaterCheckpointOrChunkIsTooNew(t *testing.T) {
	for _, folder := range []string{"slot", "slot-gzip", "slot-zstd"} {
		t.Run(folder, func(t *testing.T) {
			chunks := must(fs.Glob(Format1(), folder+"/world.wal.*[4-9]")) // those past the checkpoint
			if len(chunks) < 3 {
				t.Fatalf("the log is %q", chunks)
			}
			for _, path := range append(chunks, "world") {
				refusedWhenLater(t, filled(t, Format1(), folder), strings.TrimPrefix(path, folder+"/"), "world")
			}
		})
	}
}

func TestLaterExportIsTooNew(t *testing.T) {
	eachSave(t, "exports", "*", 3, func(t *testing.T, _ store.Store, name string) {
		data := later(t, must(fs.ReadFile(Format1(), "exports/"+name)))
		if err := persist.Import(t.Context(), New().World, mem.New(), "world", data, Release); !errors.Is(err, persist.ErrTooNew) {
			t.Error(err)
		}
	})
}
