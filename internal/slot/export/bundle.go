// Package export moves a slot as one file, or as text. A whole slot is taken byte for byte, so that one which does not
// load can still be sent to someone who can look into it.
package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// An export is a frame of package wire.
//
//	N: the slot's name
//	H: the bytes of NAME, unless it is missing
//	B: for each other blob: chunk, elsewhere (u8 each), lineage, the number in its name (u64 each), its bytes
const blobHeadSize = 18

// compareFiles gives the order of the blobs in an export.
func compareFiles(a, b slot.Blob) int {
	rank := func(b slot.Blob) int {
		switch {
		case !b.Chunk:
			return 2
		case b.Elsewhere:
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Lineage, b.Lineage), cmp.Compare(a.Number(), b.Number()), rank(a)-rank(b))
}

// encode writes an export. It asks for one blob at a time.
func encode(name string, head []byte, blobs []slot.Blob, read func(slot.Blob) ([]byte, error), pause func()) ([]byte, error) {
	const overhead = 64 // of the frame, and more than that of a section
	size := int64(2*overhead + len(name) + len(head))
	for _, b := range blobs {
		size += overhead + b.Size
	}
	f := wire.Framer{Buf: make([]byte, 0, size), Pause: pause}
	f.Open(slot.ExportMagic)
	f.Begin('N')
	f.Bulk([]byte(name))
	f.End()
	if head != nil {
		f.Begin('H')
		f.Bulk(head)
		f.End()
	}
	for _, b := range slices.SortedFunc(slices.Values(blobs), compareFiles) {
		data, err := read(b)
		if err != nil {
			return nil, err
		}
		f.Begin('B')
		f.Buf = wire.AppendBool(f.Buf, b.Chunk)
		f.Buf = wire.AppendBool(f.Buf, b.Elsewhere)
		f.Buf = wire.AppendWords(f.Buf, []uint64{b.Lineage, b.Number()})
		f.Bulk(data)
		f.End()
	}
	return f.Close(), nil
}

// Encode returns a bundle as one file.
func Encode(b *slot.Bundle, pause func()) []byte {
	contents := map[slot.Blob][]byte{}
	var blobs []slot.Blob
	add := func(blob slot.Blob, data []byte) {
		blob.Size = int64(len(data))
		blobs = append(blobs, blob)
		contents[blob] = data
	}
	for _, f := range b.Files {
		add(f.Blob, f.Data)
	}
	if len(b.Attachments) > 0 {
		add(slot.AttachmentsOf(b.Name), b.Attachments)
	}
	file, _ := encode(b.Name, b.Head, blobs, func(blob slot.Blob) ([]byte, error) { return contents[blob], nil }, pause)
	return file
}

// Decode reads an export, as a file or as text. Anything else is taken for a plain save, which makes a bundle of one
// blob. The bundle may share memory with data.
func Decode(data []byte, pause func()) (*slot.Bundle, error) {
	if !slot.IsExport(data) {
		return &slot.Bundle{Name: "save", Head: slot.Present(data)}, nil
	}
	var err error
	if slot.IsExportText(data) {
		if data, err = decodeText(data); err != nil {
			return nil, err
		}
	}
	sections, err := wire.Sections(data, slot.ExportMagic, "NHB", pause)
	if err != nil {
		return nil, fmt.Errorf("the export: %w", err)
	}
	b := &slot.Bundle{}
	for i, s := range sections {
		if err := addSection(b, i, s); err != nil {
			return nil, fmt.Errorf("the export: damaged: section %d: %w", i+1, err)
		}
	}
	if slot.CheckName(b.Name) != nil || b.Head == nil && b.Files == nil {
		return nil, fault.Corrupt("the export: damaged: it holds no slot")
	}
	return b, nil
}

var errOutOfPlace = fault.Corrupt("it is out of place")

func addSection(b *slot.Bundle, position int, s wire.Section) error {
	switch {
	case position == 0 && s.Tag == 'N':
		b.Name = string(s.Payload)
	case position == 1 && s.Tag == 'H':
		b.Head = s.Payload
	case position > 0 && s.Tag == 'B':
		return addBlob(b, s.Payload)
	default:
		return errOutOfPlace
	}
	return nil
}

func addBlob(b *slot.Bundle, payload []byte) error {
	r := &wire.Reader{Data: payload}
	blob := slot.Blob{Slot: b.Name, Chunk: r.Bool(), Elsewhere: r.Bool(), Lineage: r.Uint(8), Size: int64(len(payload) - blobHeadSize)}
	blob = blob.WithNumber(r.Uint(8))
	if r.Err != nil {
		return r.Err
	}
	if blob.Elsewhere && !blob.Chunk || len(b.Files) > 0 && compareFiles(b.Files[len(b.Files)-1].Blob, blob) >= 0 {
		return errOutOfPlace
	}
	// Release 1 also exports the other blobs beside a slot, which mean nothing in another place.
	if blob.IsAttachments() {
		b.Attachments = r.Data
	} else if blob.HoldsPlay() {
		b.Files = append(b.Files, slot.File{Blob: blob, Data: r.Data})
	}
	return nil
}

// Mount returns a copy of a bundle as a slot in memory, with every blob where it was.
func Mount(ctx context.Context, b *slot.Bundle, formats slot.Formats) (*slot.Slot, error) {
	// A blob takes 35 bytes of an export, and far more in the stores and listings that it passes through.
	const blobCost = 1024
	if err := overhead.Check(formats.Env.Limits.WithDefaults().Bytes, blobCost*int64(len(b.Files))); err != nil {
		return nil, err
	}
	s := &slot.Slot{Store: mem.New(), Name: b.Name, Formats: formats, Keep: slot.DefaultRetention()}
	head, _ := formats.DecodeHead(b.Head, formats.Env)
	if head != nil && head.Envelope.LogElsewhere || slices.ContainsFunc(b.Files, func(f slot.File) bool { return f.Elsewhere }) {
		s.Log = mem.New()
	}
	if b.Head != nil {
		if _, err := s.Store.Put(ctx, s.Name, b.Head, store.Always()); err != nil {
			return nil, err
		}
	}
	if err := s.ReplaceAttachments(ctx, b.Attachments); err != nil {
		return nil, err
	}
	return s, s.PutFiles(ctx, b.Files)
}
