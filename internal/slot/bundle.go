package slot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A Bundle is the blobs of a slot at one moment, byte for byte, whether or not they can be read.
type Bundle struct {
	Name    string
	Head    []byte        // NAME; nil if it is missing
	Version store.Version // of NAME, in a bundle from [Slot.Gather]
	Files   []File        // in the order of [Slot.Blobs]
	// Attachments is the blob from [Slot.ReadAttachments].
	Attachments []byte
}

// A File is a blob with its contents.
type File struct {
	Blob
	Data []byte
}

// ErrAbsent is the error for a slot that does not exist.
var ErrAbsent = fault.New(store.ErrNotFound, "there is no such save")

// Gather reads the whole slot. It needs no lock, and a writer may be at work meanwhile.
func (s *Slot) Gather(ctx context.Context) (*Bundle, error) {
	// Blobs never change, so each attempt reads only what is new, and catches up with a writer.
	seen := map[Blob][]byte{}
	for range attempts {
		b, err := s.gatherOnce(ctx, seen)
		if err != nil {
			return nil, err
		}
		if b != nil {
			b.Attachments, _, err = s.ReadAttachments(ctx)
			return b, err
		}
	}
	return nil, errRestless
}

// gatherOnce returns nil if the slot changed under it.
func (s *Slot) gatherOnce(ctx context.Context, seen map[Blob][]byte) (*Bundle, error) {
	head, v, err := s.Store.Get(ctx, s.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	blobs, err := s.Blobs(ctx)
	if err != nil {
		return nil, err
	}
	if now, err := s.version(ctx); err != nil || now != v {
		return nil, err
	}
	if IsTombstone(head) || v == "" && len(blobs) == 0 {
		return nil, ErrAbsent
	}
	if v != "" {
		head = present(head)
	}
	b := &Bundle{Name: s.Name, Head: head, Version: v}
	for _, blob := range blobs {
		data, ok := seen[blob]
		if !ok {
			if data, _, err = s.StoreOf(blob).Get(ctx, blob.Name()); errors.Is(err, store.ErrNotFound) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			seen[blob] = data
		}
		b.Files = append(b.Files, File{blob, data})
	}
	return b, nil
}

// An export is a frame of package wire.
//
//	N: the slot's name
//	H: the bytes of NAME, unless it is missing
//	B: for each other blob: chunk, elsewhere (u8 each), lineage, sequence (u64 each), its bytes
const bundleMagic = "\x89SLOT\r\n\x1a"

// Encode returns the bundle as one file.
func (b *Bundle) Encode(pause func()) []byte {
	files := b.Files
	if len(b.Attachments) > 0 {
		files = append(slices.Clip(files), File{attachmentsOf(b.Name), b.Attachments})
		slices.SortFunc(files, func(x, y File) int { return compareBlobs(x.Blob, y.Blob) })
	}
	size := 128 + len(b.Name) + len(b.Head)
	for _, file := range files {
		size += 40 + len(file.Data)
	}
	f := wire.Framer{Buf: make([]byte, 0, size), Pause: pause}
	f.Open(bundleMagic)
	f.Begin('N')
	f.Bulk([]byte(b.Name))
	f.End()
	if b.Head != nil {
		f.Begin('H')
		f.Bulk(b.Head)
		f.End()
	}
	for _, file := range files {
		f.Begin('B')
		f.Buf = wire.AppendBool(wire.AppendBool(f.Buf, file.Chunk), file.Elsewhere)
		f.Buf = wire.AppendWords(f.Buf, []uint64{file.Lineage, file.Seq})
		f.Bulk(file.Data)
		f.End()
	}
	return f.Close()
}

// IsBundle reports whether data is an export, as a file or as text, even a damaged one.
func IsBundle(data []byte) bool {
	return len(data) > 1 && wire.HasMagic(data, bundleMagic) || isText(data)
}

// DecodeBundle reads what [Bundle.Encode] or [Bundle.Text] returned. Anything else is taken for a plain
// save, which makes a bundle of one blob. The bundle may share memory with data.
func DecodeBundle(data []byte, pause func()) (*Bundle, error) {
	if !IsBundle(data) {
		return &Bundle{Name: "save", Head: present(data)}, nil
	}
	var err error
	if isText(data) {
		if data, err = decodeText(data); err != nil {
			return nil, err
		}
	}
	sections, err := wire.Sections(data, bundleMagic, "NHB", pause)
	if err != nil {
		return nil, fmt.Errorf("the export: %w", err)
	}
	b := &Bundle{}
	for i, s := range sections {
		r := &wire.Reader{Data: s.Payload}
		switch {
		case i == 0 && s.Tag == 'N':
			b.Name = string(s.Payload)
		case i == 1 && s.Tag == 'H':
			b.Head = s.Payload
		case i > 0 && s.Tag == 'B':
			blob := Blob{Slot: b.Name, Chunk: r.Bool(), Elsewhere: r.Bool(), Lineage: r.Uint(8), Seq: r.Uint(8), Size: int64(len(s.Payload) - 18)}
			if blob.Elsewhere && !blob.Chunk || len(b.Files) > 0 && compareBlobs(b.Files[len(b.Files)-1].Blob, blob) >= 0 {
				r.Corrupt("it is out of place")
			}
			if blob.IsAttachments() {
				b.Attachments = r.Data
			} else {
				b.Files = append(b.Files, File{blob, r.Data})
			}
		default:
			r.Corrupt("it is out of place")
		}
		if r.Err != nil {
			return nil, fmt.Errorf("the export: damaged: section %d: %w", i+1, r.Err)
		}
	}
	if CheckName(b.Name) != nil || b.Head == nil && b.Files == nil {
		return nil, fault.Corrupt("the export: damaged: it holds no slot")
	}
	return b, nil
}

// Mount returns a copy of the bundle as a slot in memory, with every blob where it was.
func (b *Bundle) Mount(ctx context.Context, formats Formats) (*Slot, error) {
	s := &Slot{Store: mem.New(), Name: b.Name, Formats: formats, History: DefaultHistory}
	if c, _ := formats.head(b.Head, s.env()); c != nil && c.Envelope.LogElsewhere || slices.ContainsFunc(b.Files, func(f File) bool { return f.Elsewhere }) {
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
	return s, s.putFiles(ctx, b.Files)
}

func (s *Slot) putFiles(ctx context.Context, files []File) error {
	for _, f := range files {
		f.Slot, f.Elsewhere = s.Name, f.Elsewhere && s.Log != nil
		if _, err := s.StoreOf(f.Blob).Put(ctx, f.Name(), f.Data, store.Always()); err != nil {
			return err
		}
	}
	return nil
}

// ErrExists is the error for a name that should have been free.
var ErrExists = errors.New("a save with this name exists")

// Unpack makes the slot a copy of b, damage included, or gives [ErrExists]. If it is interrupted, there
// is still no slot. The caller holds the lock.
func (s *Slot) Unpack(ctx context.Context, b *Bundle) error {
	old, err := s.Read(ctx)
	if err != nil && !Unreadable(err) {
		return err
	} else if !old.Fresh() {
		return ErrExists
	}
	head, err := s.adoptHead(b.Head)
	if err != nil {
		return err
	}
	v := old.Version
	if len(b.Files) > 0 || len(b.Attachments) > 0 || v != "" {
		if v, err = put(ctx, s.Store, s.Name, newTombstone(), v); err == nil {
			err = s.sweep(ctx, v)
		}
		if err == nil {
			err = s.putFiles(ctx, b.Files)
		}
	}
	if err == nil {
		err = s.ReplaceAttachments(ctx, b.Attachments)
	}
	if err == nil && head == nil {
		err = s.Store.Delete(ctx, s.Name)
	} else if err == nil {
		_, err = put(ctx, s.Store, s.Name, head, v)
	}
	if errors.Is(err, store.ErrConflict) {
		return ErrExists
	}
	return err
}

// adoptHead returns a checkpoint that looks for its log where this slot puts it.
func (s *Slot) adoptHead(head []byte) ([]byte, error) {
	env := s.env()
	if a, _ := s.head(head, env); s.Log != nil || a == nil || !a.Envelope.LogElsewhere {
		return head, nil
	}
	c, err := s.Decode(head, env)
	if err != nil || c.Edited {
		return head, nil // the copy fails to load as the original does
	}
	c.Archive.Envelope.LogElsewhere = false
	formats := Formats{Codec: c.Codec, Compression: s.Compression}
	buf, _, err := formats.encode(c.Archive, env)
	if err != nil {
		return nil, err
	}
	return buf.B, nil
}

// present keeps an empty blob from being taken for a missing one.
func present(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
