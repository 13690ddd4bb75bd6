package stream_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store/mem"
)

var compressions = []archive.Compression{gzipcompress.Compression, zstdcompress.Compression}

func forEach(t *testing.T, test func(*testing.T, archive.Compression)) {
	for _, c := range compressions {
		t.Run(c.Name(), func(t *testing.T) { test(t, c) })
	}
}

func compress(t testing.TB, c archive.Compression, data []byte) []byte {
	out, err := c.Compress([]byte("kept"), data, archive.Env{})
	out, appended := bytes.CutPrefix(out, []byte("kept"))
	if err != nil || !appended || !c.Detect(out) {
		t.Fatalf("error %v, appended %t, recognised %t", err, appended, c.Detect(out))
	}
	return out
}

func TestDataOfAnySizeComesBack(t *testing.T) {
	forEach(t, func(t *testing.T, c archive.Compression) {
		for _, size := range []int{0, 1, 511, 16 << 10, 1<<20 + 1} {
			data, r := make([]byte, size), rand.New(rand.NewPCG(1, 2))
			for i := range data {
				data[i] = byte(r.IntN(4))
			}
			pauses := 0
			packed := compress(t, c, data)
			got, err := c.Decompress(packed, archive.Env{Pause: func() { pauses++ }})
			if err != nil || !bytes.Equal(got, data) {
				t.Fatalf("%d bytes came back as %d, with error %v", size, len(got), err)
			}
			if size > 1<<20 && (len(packed) > size/2 || pauses < 8) {
				t.Errorf("%d bytes became %d, and were expanded with %d pauses", size, len(packed), pauses)
			}
		}
	})
}

func TestExpandingStopsAtTheLimit(t *testing.T) {
	forEach(t, func(t *testing.T, c archive.Compression) {
		const size = 1 << 20
		packed := compress(t, c, make([]byte, size))
		for limit, want := range map[int]error{1: archive.ErrLimit, size - 1: archive.ErrLimit, size: nil} {
			if _, err := c.Decompress(packed, archive.Env{Limits: archive.Limits{Bytes: limit}}); !errors.Is(err, want) {
				t.Errorf("with a limit of %d: got %v, want %v", limit, err, want)
			}
		}
	})
}

func TestDamageIsNeverSilent(t *testing.T) {
	forEach(t, func(t *testing.T, c archive.Compression) {
		data := []byte(strings.Repeat("a colony of ants, ", 20))
		packed := compress(t, c, data)
		for n := 4; n < len(packed); n++ {
			if _, err := c.Decompress(packed[:n], archive.Env{}); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("cut to %d bytes: %v", n, err)
			}
			flipped := bytes.Clone(packed)
			flipped[n] ^= 4
			if got, err := c.Decompress(flipped, archive.Env{}); !fault.Is(err, archive.ErrCorrupt, archive.ErrLimit) && !bytes.Equal(got, data) {
				t.Errorf("with byte %d flipped: %q, %v", n, got, err)
			}
		}
		if _, err := c.Decompress(append(packed, "and stray bytes"...), archive.Env{}); !errors.Is(err, archive.ErrCorrupt) {
			t.Errorf("with stray bytes: %v", err)
		}
	})
}

func TestASlotsCheckpointAndChunksAreCompressed(t *testing.T) {
	forEach(t, func(t *testing.T, c archive.Compression) {
		ctx, s, w := t.Context(), mem.New(), refworld.New(0)
		slot, err := persist.Open(ctx, w.World, s, "world", persist.WithCompression(c))
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{500, 20} {
			w.Fill(n)
			if err := slot.Flush(ctx); err != nil {
				t.Fatal(err)
			}
		}
		blobs, err := s.List(ctx, "")
		if err != nil || len(blobs) < 2 {
			t.Fatalf("got blobs %v, error %v", blobs, err)
		}
		for _, blob := range blobs {
			if data, _, err := s.Get(ctx, blob.Name); err != nil || !c.Detect(data) {
				t.Errorf("%s is not compressed; error %v", blob.Name, err)
			}
		}
		loaded := refworld.New(0)
		if _, err := persist.Load(ctx, loaded.World, s, "world", persist.AlsoRead(compressions[0], compressions[1])); err != nil || loaded.Len() != 520 {
			t.Errorf("loaded %d entities, with error %v", loaded.Len(), err)
		}
		if err := slot.Close(ctx); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzDecompress(f *testing.F) {
	for _, c := range compressions {
		f.Add(compress(f, c, []byte(strings.Repeat("a colony of ants, ", 20))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 16
		for _, c := range compressions {
			got, err := c.Decompress(data, archive.Env{Limits: archive.Limits{Bytes: limit}})
			if len(got) > limit || err != nil && !fault.Is(err, archive.ErrCorrupt, archive.ErrLimit) {
				t.Fatalf("%s gave %d bytes and error %v", c.Name(), len(got), err)
			}
		}
	})
}
