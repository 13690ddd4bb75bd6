package parquet

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))
})

var errSize = errors.New("it has another size than its header says")

// unpack decompresses a page into *buf. No decompressor may produce more than the page announces.
func (c *cursor) unpack(buf *[]byte, body []byte, size int) []byte {
	if c.codec == format.Uncompressed || size == 0 {
		return body[:max(0, min(size, len(body)))]
	}
	out, ok := c.grow(buf, size)
	if !ok {
		return nil
	}
	var n int
	var err error
	switch c.codec {
	case format.Snappy:
		n, err = snappy.DecodedLen(body)
		if err == nil && n == size {
			out, err = snappy.Decode(out, body)
		}
	case format.Gzip:
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(body)); err == nil {
			n, err = io.ReadFull(r, out)
		}
		if err == nil {
			if extra, end := r.Read(c.flag[:]); extra > 0 || !errors.Is(end, io.EOF) { // the end holds the checksum
				err = errSize
			}
		}
	case format.Zstd:
		var d *zstd.Decoder
		if d, err = zstdDecoder(); err == nil {
			out, err = d.DecodeAll(body, out[:0])
			n = len(out)
		}
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(body, out)
	default:
		c.unsupported(c.codec)
	}
	if err == nil && n != size {
		err = errSize
	}
	if err != nil {
		c.corrupt("a page cannot be decompressed: %w", err)
		return nil
	}
	return out
}
