package wire

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A frame is a prelude and a list of sections:
//
//	prelude: magic [8], format version u32, length of the frame u64, xxhash64 of those 20 bytes
//	section: tag u8, length of the payload u64, payload, xxhash64 of the payload xor tag
//
// The prelude never changes, and has its own checksum, so that a later format, a cut and a flipped
// bit are told apart. A section with an upper-case tag is required; a reader skips a lower-case one
// that it does not know.
const (
	// Format is the version that a file has unless it needs a later one.
	Format = 1
	// Format2 is the version of a slot's log with compaction, and of the checkpoints of such a log.
	Format2 = 2

	preludeSize = 28
	headSize    = 9
	// piece is how much is copied or hashed at a time: it stays in cache, and is far within a time slice.
	piece = 128 << 10
)

// A Framer appends one frame to Buf. Between Begin and End, the caller appends a payload to Buf.
type Framer struct {
	Buf     []byte
	Pause   func() // if not nil, called between pieces of long work
	Version int    // of the frame's format; 0 means [Format]

	start, section, hashed int
	hash                   xxhash.Digest
}

// Open starts the frame.
func (f *Framer) Open(magic string) {
	f.start = len(f.Buf)
	f.Buf = append(f.Buf, magic...)
	f.Buf = append(AppendUint(f.Buf, uint64(max(f.Version, Format)), 4), make([]byte, 16)...)
}

// Begin starts a section.
func (f *Framer) Begin(tag byte) {
	f.section = len(f.Buf)
	f.Buf = AppendUint(append(f.Buf, tag), 0, 8)
	f.hashed = len(f.Buf)
	f.hash.Reset()
}

// Bulk appends a long run of payload.
func (f *Framer) Bulk(data []byte) {
	for len(data) > 0 {
		n := min(len(data), piece)
		f.Buf = append(f.Buf, data[:n]...)
		data = data[n:]
		f.Absorb()
	}
}

// Absorb hashes what was appended, while it is still in cache.
func (f *Framer) Absorb() {
	_, _ = f.hash.Write(f.Buf[f.hashed:])
	f.hashed = len(f.Buf)
	if f.Pause != nil {
		f.Pause()
	}
}

// End finishes the section and returns its checksum.
func (f *Framer) End() uint64 {
	f.Absorb()
	binary.LittleEndian.PutUint64(f.Buf[f.section+1:], uint64(len(f.Buf)-f.section-headSize))
	sum := f.hash.Sum64() ^ uint64(f.Buf[f.section])
	f.Buf = AppendUint(f.Buf, sum, 8)
	return sum
}

// Close finishes the frame and returns Buf.
func (f *Framer) Close() []byte {
	prelude := f.Buf[f.start:]
	binary.LittleEndian.PutUint64(prelude[12:], uint64(len(prelude)))
	binary.LittleEndian.PutUint64(prelude[20:], xxhash.Sum64(prelude[:20]))
	return f.Buf
}

// A Section is a verified part of a frame.
type Section struct {
	Tag     byte
	Payload []byte
	Sum     uint64
}

// HasMagic reports whether data starts with magic, or is a piece of it that was cut short.
func HasMagic(data []byte, magic string) bool {
	n := min(len(data), len(magic))
	return n > 0 && string(data[:n]) == magic[:n]
}

// Sections verifies a frame, and returns those of its sections whose tags are known. With an error,
// it also returns the ones before the damage.
func Sections(data []byte, magic, known string, pause func()) ([]Section, error) {
	return FirstSections(data, magic, known, math.MaxInt, pause)
}

// FirstSections is [Sections], except that it checks only the frame's length once it has n of them.
func FirstSections(data []byte, magic, known string, n int, pause func()) ([]Section, error) {
	length, err := readPrelude(data, magic)
	if err != nil {
		return nil, err
	}
	var sections []Section
	for at := preludeSize; at < len(data) && uint64(at) < length && len(sections) < n; {
		rest := data[at:]
		if len(rest) < headSize+8 || Uint(rest[1:headSize]) > uint64(len(rest)-headSize-8) {
			if err = checkLength(data, length); err == nil {
				err = fault.Corrupt("damaged: the section at byte %d runs past the end", at)
			}
			return sections, err
		}
		end := headSize + int(Uint(rest[1:headSize]))
		s := Section{Tag: rest[0], Payload: rest[headSize:end:end], Sum: Uint(rest[end : end+8])}
		switch {
		case Hash(s.Payload, pause)^uint64(s.Tag) != s.Sum:
			return sections, fault.Corrupt("damaged: bytes %d to %d fail their checksum", at, at+end+7)
		case bytes.IndexByte([]byte(known), s.Tag) >= 0:
			sections = append(sections, s)
		case s.Tag < 'a' || s.Tag > 'z':
			return sections, fault.New(fault.ErrTooNew, "too new: it needs section %q, which this build does not know; update the program", s.Tag)
		}
		at += end + 8
	}
	return sections, checkLength(data, length)
}

func readPrelude(data []byte, magic string) (length uint64, err error) {
	switch {
	case len(data) == 0:
		return 0, fault.Corrupt("the file is empty")
	case !HasMagic(data, magic):
		return 0, fault.Corrupt("damaged: its first bytes are not the expected signature")
	case len(data) < preludeSize:
		return 0, fault.Corrupt("cut short: only %d bytes of its header remain", len(data))
	case xxhash.Sum64(data[:20]) != Uint(data[20:28]):
		return 0, fault.Corrupt("damaged: its header fails its checksum")
	}
	return Uint(data[12:20]), CheckFormat(Uint(data[8:12]))
}

func checkLength(data []byte, length uint64) error {
	switch size := uint64(len(data)); {
	case size < length:
		return fault.Corrupt("cut short: %d of %d bytes remain", size, length)
	case size > length:
		return fault.Corrupt("damaged: %d stray bytes follow its end", size-length)
	}
	return nil
}

// FormatOf returns the version of a frame in which [Sections] found at least one section.
func FormatOf(frame []byte) int { return int(Uint(frame[8:12])) }

// A VersionedCodec writes the format version of an envelope where every release looks for it first. The
// type of its method's result is internal, so only Cairn's own codecs are such.
type VersionedCodec interface{ StatesFormat() Stated }

// Stated is the result of [VersionedCodec.StatesFormat].
type Stated struct{}

// CheckFormat refuses a format version that this build cannot read.
func CheckFormat(version uint64) error {
	switch {
	case version == 0:
		return fault.Corrupt("damaged: there is no format version 0")
	case version > Format2:
		return fault.New(fault.ErrTooNew, "too new: it has format version %d, and this build reads up to %d; update the program", version, Format2)
	}
	return nil
}

// Hash is the xxhash64 of data. It calls pause, if not nil, between pieces.
func Hash(data []byte, pause func()) uint64 {
	if pause == nil || len(data) <= piece {
		return xxhash.Sum64(data)
	}
	var d xxhash.Digest
	d.Reset()
	for ; len(data) > 0; data = data[min(len(data), piece):] {
		_, _ = d.Write(data[:min(len(data), piece)])
		pause()
	}
	return d.Sum64()
}
