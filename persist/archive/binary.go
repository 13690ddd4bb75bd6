package archive

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// Binary is the default codec: the fastest, and checksummed throughout.
var Binary Codec = binaryCodec{}

// A binary save is a frame of package wire. Its body is a world section and a section for each
// table. The digest hashes their checksums, so it costs no second pass. The envelope comes first, so
// that it survives damage to the body.
const (
	magic       = "\x89CAIRN\r\n"
	tagEnvelope = 'E'
	tagWorld    = 'W'
	tagTable    = 'T'
)

type binaryCodec struct{}

func (binaryCodec) Name() string { return "binary" }

func (binaryCodec) StatesFormat() wire.Stated { return wire.Stated{} }

func (binaryCodec) Detect(data []byte) bool { return wire.HasMagic(data, magic) }

func (binaryCodec) Encode(dst []byte, a *Archive, env Env) ([]byte, error) {
	if err := a.checkOverhead(env.Limits); err != nil {
		return dst, err
	}
	size := 4096
	for _, s := range a.Schemas {
		size += len(s.Name) + len(s.text) + 16
	}
	for _, t := range a.Tables {
		size += t.Size() + 64
		for _, c := range t.Columns {
			size += 2*len(c.Ends) + 4
		}
	}
	f := wire.Framer{Buf: slices.Grow(dst, size), Pause: env.Pause, Version: a.Envelope.Format}
	f.Open(magic)
	// The envelope is written twice, at the same length: its digest is known only after the body.
	at := len(f.Buf)
	writeEnvelope(&f, a.Envelope, 0)
	digest := a.writeBody(&f, false)
	again := wire.Framer{}
	writeEnvelope(&again, a.Envelope, digest)
	copy(f.Buf[at:], again.Buf)
	return f.Close(), nil
}

// Digest identifies the body: everything but the envelope. It is the same in every format, so a text
// save keeps it through changes of layout, and loses it through changes of meaning.
func (a *Archive) Digest(env Env) uint64 {
	return a.writeBody(&wire.Framer{Pause: env.Pause}, true)
}

func writeEnvelope(f *wire.Framer, e Envelope, digest uint64) {
	f.Begin(tagEnvelope)
	for _, v := range [...]uint64{e.Lineage, e.Seq, e.Hash, digest, uint64(e.Time)} {
		f.Buf = wire.AppendUint(f.Buf, v, 8)
	}
	f.Buf = wire.AppendText(wire.AppendBool(f.Buf, e.LogElsewhere), e.Label)
	f.Buf = wire.AppendInt(f.Buf, len(e.Earlier))
	for _, old := range e.Earlier {
		f.Buf = wire.AppendBool(wire.AppendUint(f.Buf, old.Lineage, 8), old.Pinned)
	}
	if e.Format == wire.Format2 {
		f.Buf = binary.AppendUvarint(f.Buf, uint64(e.Played))
		f.Buf = wire.AppendInt(f.Buf, e.Branch)
		f.Buf = binary.AppendUvarint(f.Buf, e.Commit)
	}
	f.End()
}

// writeBody returns the digest. With discard, it keeps only one section at a time.
func (a *Archive) writeBody(f *wire.Framer, discard bool) uint64 {
	sums := make([]byte, 0, 8+8*len(a.Tables))
	sums = wire.AppendUint(sums, a.writeWorld(f), 8)
	for _, t := range a.Tables {
		if discard {
			f.Buf = f.Buf[:0]
		}
		sums = wire.AppendUint(sums, a.writeTable(f, t), 8)
	}
	return xxhash.Sum64(sums)
}

func (a *Archive) writeWorld(f *wire.Framer) uint64 {
	f.Begin(tagWorld)
	b := wire.AppendInt(wire.AppendText(f.Buf, a.Game), a.GameVersion)
	b = wire.AppendBool(binary.AppendUvarint(b, a.Tick), a.Scene)
	b = wire.AppendInt(b, len(a.Schemas))
	for _, s := range a.Schemas {
		b = append(wire.AppendText(b, s.Name), byte(s.Role))
		b = wire.AppendText(wire.AppendInt(b, s.Version), s.text)
	}
	b = wire.AppendInt(b, len(a.Prefabs))
	for _, key := range a.Prefabs {
		b = wire.AppendText(b, key)
	}
	f.Buf = b
	return f.End()
}

func (a *Archive) writeTable(f *wire.Framer, t *Table) uint64 {
	f.Begin(tagTable)
	f.Buf = wire.AppendInt(append(f.Buf, byte(t.Role)), len(t.Columns))
	for _, c := range t.Columns {
		i, _ := a.SchemaIndex(c.Schema.Name)
		f.Buf = wire.AppendInt(f.Buf, i)
	}
	f.Buf = wire.AppendInt(f.Buf, len(t.IDs))
	for ids := range slices.Chunk(t.IDs, 16<<10) {
		f.Buf = wire.AppendWords(f.Buf, ids)
		f.Absorb()
	}
	for _, c := range t.Columns {
		if c.Schema.Type.size < 0 {
			last := uint32(0)
			for _, end := range c.Ends {
				f.Buf = wire.AppendInt(f.Buf, int(end-last))
				last = end
			}
		}
		f.Bulk(c.Data)
	}
	return f.End()
}
