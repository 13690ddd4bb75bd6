package slot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/store"
)

// A slot's attachments are one blob, so that they cost a menu one read and a slot one name. That name is a
// checkpoint's, in a lineage that no save has, because release 1 copies and deletes only such names. The blob
// is a frame of package wire, with a section for each attachment in the order of the keys:
//
//	A: key, the bytes
const attachmentsMagic = "\x89ATTS\r\n\x1a"

// These keep a menu of saves quick.
const (
	maxAttachments     = 64
	maxAttachmentKey   = 200
	maxAttachedBytes   = 1 << 20
	maxAttachmentsBlob = maxAttachedBytes + maxAttachments*(maxAttachmentKey+32) + 64
)

// IsAttachments reports whether the blob holds a slot's attachments. [Slot.Blobs] leaves that one out.
func (b Blob) IsAttachments() bool { return !b.Chunk && b.Lineage == sideLineage && b.Seq == 0 }

// AttachmentsOf returns the blob that holds the attachments of the named slot.
func AttachmentsOf(slot string) Blob { return Blob{Slot: slot, Lineage: sideLineage} }

// AttachmentsName returns the name of the blob that holds the slot's attachments, if it has any.
func (s *Slot) AttachmentsName() string { return AttachmentsOf(s.Name).Name() }

// DecodeAttachments parses what [Slot.ReadAttachments] returned. The values share memory with data.
func DecodeAttachments(data []byte) (map[string][]byte, error) {
	attached := map[string][]byte{}
	if len(data) == 0 {
		return attached, nil
	}
	sections, err := wire.Sections(data, attachmentsMagic, "A", nil)
	if err != nil {
		return nil, fmt.Errorf("the attachments: %w", err)
	}
	for _, section := range sections {
		r := &wire.Reader{Data: section.Payload}
		key := r.Text()
		if r.Err != nil {
			return nil, fmt.Errorf("the attachments: damaged: %w", r.Err)
		}
		attached[key] = r.Data
	}
	return attached, nil
}

// encodeAttachments returns nil if there are none.
func encodeAttachments(attached map[string][]byte) ([]byte, error) {
	if len(attached) == 0 {
		return nil, nil
	}
	size := 0
	for _, data := range attached {
		size += len(data)
	}
	if len(attached) > maxAttachments || size > maxAttachedBytes {
		return nil, fault.New(fault.ErrLimit, "the slot would have %d attachments of %d bytes in all, and may have %d of %d bytes; keep larger data in the world",
			len(attached), size, maxAttachments, maxAttachedBytes)
	}
	var f wire.Framer
	f.Open(attachmentsMagic)
	for _, key := range slices.Sorted(maps.Keys(attached)) {
		f.Begin('A')
		f.Buf = wire.AppendText(f.Buf, key)
		f.Bulk(attached[key])
		f.End()
	}
	return f.Close(), nil
}

// ReadAttachments returns the blob of attachments and its version. The blob is nil if there is none, or if it is
// too large to be one.
func (s *Slot) ReadAttachments(ctx context.Context) ([]byte, store.Version, error) {
	info, err := s.Store.Stat(ctx, s.AttachmentsName())
	if errors.Is(err, store.ErrNotFound) {
		return nil, "", nil
	}
	if err != nil || info.Size > maxAttachmentsBlob {
		return nil, info.Version, err
	}
	data, version, err := s.Store.Get(ctx, s.AttachmentsName())
	if errors.Is(err, store.ErrNotFound) {
		return nil, "", nil
	}
	return data, version, err
}

// ReplaceAttachments gives the slot the blob of attachments that another slot has. Nil removes them.
func (s *Slot) ReplaceAttachments(ctx context.Context, data []byte) error {
	if len(data) == 0 {
		return s.deleteAttachments(ctx)
	}
	_, err := s.Store.Put(ctx, s.AttachmentsName(), data, store.Always())
	return err
}

// deleteAttachments looks first, since most slots have none, and a store may charge for a deletion or sync it.
func (s *Slot) deleteAttachments(ctx context.Context) error {
	_, err := s.Store.Stat(ctx, s.AttachmentsName())
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return s.Store.Delete(ctx, s.AttachmentsName())
}

// Attach sets one attachment, or with nil removes it. It needs no lock.
func (s *Slot) Attach(ctx context.Context, key string, data []byte) error {
	if key == "" || len(key) > maxAttachmentKey || !utf8.ValidString(key) {
		return fault.New(store.ErrName, "an attachment's key must have 1 to %d bytes of UTF-8", maxAttachmentKey)
	}
	if err := s.checkPresent(ctx); err != nil {
		return err
	}
	err := s.changeAttachment(ctx, key, data)
	for tries := 1; errors.Is(err, store.ErrConflict) && tries < attempts; tries++ {
		err = s.changeAttachment(ctx, key, data)
	}
	if err != nil {
		return err
	}
	// A deletion that began meanwhile may have missed the blob, and the next slot of this name would inherit it.
	err = s.checkPresent(ctx)
	if errors.Is(err, ErrAbsent) {
		return errors.Join(err, s.deleteAttachments(ctx))
	}
	return err
}

// changeAttachment gives [store.ErrConflict] if another call changed the attachments meanwhile.
func (s *Slot) changeAttachment(ctx context.Context, key string, data []byte) error {
	blob, version, err := s.ReadAttachments(ctx)
	if err != nil {
		return err
	}
	attached, err := DecodeAttachments(blob)
	if errors.Is(err, fault.ErrCorrupt) {
		attached = map[string][]byte{} // Nothing can be read of them, so nothing is lost.
	} else if err != nil {
		return err
	}
	if data == nil {
		delete(attached, key)
	} else {
		attached[key] = data
	}
	next, err := encodeAttachments(attached)
	if err != nil || slices.Equal(next, blob) {
		return err
	}
	// A deletion cannot be conditional, so the last attachment leaves an empty blob.
	_, err = s.Store.Put(ctx, s.AttachmentsName(), next, store.IfVersion(version))
	return err
}

// checkPresent gives [ErrAbsent] if NAME is missing or a tombstone.
func (s *Slot) checkPresent(ctx context.Context) error {
	const longestTombstone = int64(len(tombstone)) + 16
	info, err := s.Store.Stat(ctx, s.Name)
	var data []byte
	if err == nil && info.Size <= longestTombstone {
		data, _, err = s.Store.Get(ctx, s.Name)
	}
	if errors.Is(err, store.ErrNotFound) || IsTombstone(data) {
		return ErrAbsent
	}
	return err
}
