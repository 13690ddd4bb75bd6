package cloud

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A cache is the remote world as last seen, in the envelope that a fold would have given it. As a store it is the
// remote one, with that in place of the checkpoint, so a recovery fetches only later chunks. It is two blobs in the
// local store, so that a small push does not write a large world again:
//
//	NAME.sync.copy  a mark, and a save
//	the update      a frame of package wire with one section, U: the hash of that first blob u64, a mark, the sequence
//	                number and hash of the remote checkpoint (u64 each), the bytes spent on updates of this copy, the
//	                digest u64, a patch as a text, and a binary save with nothing but the envelope
type cache struct {
	store.Store
	local   store.Store
	name    string // of the slot
	formats slot.Formats

	mark
	folded struct{ seq, hash uint64 } // of the remote checkpoint
	copied []byte                     // NAME.sync.copy
	spent  int
	save   []byte // nil if there is none that is still good
}

// A mark is the place in the remote log that a cache stands for.
//
//	the remote record's id u64, the checkpoint's version, the last chunk's name and version
type mark struct {
	id                    uint64
	chunk                 string
	version, chunkVersion store.Version
}

const (
	cacheSuffix = ".sync.copy"
	updateMagic = "\x89SYNC\r\n\x02"
)

func (m mark) append(dst []byte) []byte {
	dst = wire.AppendUint(dst, m.id, 8)
	dst = wire.AppendText(dst, string(m.version))
	dst = wire.AppendText(dst, m.chunk)
	return wire.AppendText(dst, string(m.chunkVersion))
}

func readMark(r *wire.Reader) mark {
	return mark{id: r.Uint(8), version: store.Version(r.Text()), chunk: r.Text(), chunkVersion: store.Version(r.Text())}
}

// readThrough is read, by way of the cache in the local store.
func (s *side) readThrough(ctx context.Context, local store.Store) (*cache, error) {
	if err := s.readRecord(ctx); err != nil {
		return nil, err
	}
	c := &cache{Store: s.slot.Store, local: local, name: s.slot.Name, formats: s.slot.Formats}
	if err := c.load(ctx, s.record.id); err != nil {
		return nil, s.failed(err)
	}
	if c.save == nil {
		return c, s.readState(ctx)
	}
	err := s.recoverFrom(ctx, c)
	if slot.Unreadable(err) { // The damage may be the cache's own.
		c.save = nil
		return c, s.readState(ctx)
	}
	if err == nil && s.state.Version == c.version {
		// A writer must know where the real checkpoint is, or it would take the log for history.
		s.state.Folded.Seq = c.folded.seq
		s.state.Folded.Hash = c.folded.hash
	}
	return c, err
}

// load leaves the cache without a save if that is missing, damaged or out of date. The checkpoint is then fetched.
func (c *cache) load(ctx context.Context, id uint64) error {
	c.copied, _, _ = c.local.Get(ctx, c.name+cacheSuffix)
	update, _, _ := c.local.Get(ctx, slot.SyncPatchName(c.name))
	save := c.applyUpdate(update)
	b, ok := slot.ParseBlob(c.chunk)
	if save == nil || c.id != id || !ok || b.Slot != c.name || store.CheckName(c.chunk) != nil {
		return nil
	}
	// The checkpoint's version does not tell whether its log has been cut back since.
	version, err := c.versionOfChunk(ctx, b)
	if err == nil && version == c.chunkVersion {
		c.save = save
	}
	return err
}

// applyUpdate reads the mark and the rest of an update, and returns the save that it leads to, or nil.
func (c *cache) applyUpdate(update []byte) []byte {
	sections, err := wire.Sections(update, updateMagic, "U", nil)
	if err != nil || len(sections) != 1 {
		return nil
	}
	r := &wire.Reader{Data: sections[0].Payload}
	base := r.Uint(8)
	c.mark = readMark(r)
	c.folded.seq = r.Uint(8)
	c.folded.hash = r.Uint(8)
	c.spent = r.Int31()
	commit := chunk.Commit{Digest: r.Uint(8), Checked: true, Patch: r.Bytes()}
	if r.Err != nil || base != xxhash.Sum64(c.copied) {
		return nil
	}
	if len(commit.Patch) == 0 {
		return c.copiedSave()
	}
	a := c.copiedWorld()
	shell, err := archive.Binary.Decode(r.Data, c.formats.Env)
	if a == nil || err != nil {
		return nil
	}
	replay := slot.NewReplay(a, c.formats.Env)
	if replay.Commit(commit) != nil {
		return nil
	}
	if a, err = replay.Result(); err != nil {
		return nil
	}
	a.Envelope = shell.Envelope
	save, _ := archive.Binary.Encode(nil, a, c.formats.Env)
	return save
}

func (c *cache) copiedSave() []byte {
	r := &wire.Reader{Data: c.copied}
	readMark(r)
	return r.Data
}

// copiedWorld returns the world of NAME.sync.copy, or nil.
func (c *cache) copiedWorld() *archive.Archive {
	copied, _ := c.formats.Decode(bytes.Clone(c.copiedSave()), c.formats.Env)
	return copied.Archive
}

// versionOfChunk is empty for the number 0, which is that of a checkpoint without a log.
func (c *cache) versionOfChunk(ctx context.Context, b slot.Blob) (store.Version, error) {
	if b.Seq == 0 {
		return "", nil
	}
	return c.versionOf(ctx, b.Name())
}

func (c *cache) versionOf(ctx context.Context, name string) (store.Version, error) {
	info, err := c.Stat(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return info.Version, err
}

// Get implements [store.Store].
func (c *cache) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	if name != c.name {
		return c.Store.Get(ctx, name)
	}
	version, err := c.versionOf(ctx, name)
	if err != nil {
		return nil, "", err
	}
	if version != c.version {
		return c.Store.Get(ctx, name)
	}
	return bytes.Clone(c.save), version, nil
}

// update caches the remote side as it now is. A failure costs only a larger download next time.
func (c *cache) update(ctx context.Context, remote *side) {
	st := remote.state
	if st.Fresh() || st.Edited || !remote.record.written {
		return
	}
	a := st.Archive
	last := slot.Blob{Slot: c.name, Chunk: true, Lineage: a.Envelope.Lineage, Seq: a.Envelope.Seq}
	now := mark{id: remote.record.id, version: st.Version, chunk: last.Name()}
	sameLog := c.save != nil && c.version == now.version
	if sameLog && c.chunk == now.chunk {
		return
	}
	var err error
	if now.chunkVersion, err = c.versionOfChunk(ctx, last); err != nil {
		return
	}
	var difference []byte
	if sameLog {
		difference = c.differenceTo(a)
	}
	if difference == nil && c.rewriteCopy(ctx, now, a) != nil {
		return
	}
	_, _ = c.local.Put(ctx, slot.SyncPatchName(c.name), c.encodeUpdate(now, st, difference), store.Always())
}

// differenceTo returns a patch from the copy. It returns nil once the updates have cost as much as a new copy would.
func (c *cache) differenceTo(a *archive.Archive) []byte {
	const overhead = 256 // about the rest of an update
	base := c.copiedWorld()
	if base == nil {
		return nil
	}
	difference, _ := patch.NewShadow(base).Diff(nil, a, patch.Options{Pause: c.formats.Env.Pause})
	c.spent += len(difference) + overhead
	if c.spent >= len(c.copied) {
		return nil
	}
	return difference
}

func (c *cache) rewriteCopy(ctx context.Context, now mark, a *archive.Archive) error {
	formats := slot.Formats{Compression: c.formats.Compression}
	save, err := formats.Encode(a, c.formats.Env)
	if err != nil {
		return err
	}
	c.copied = append(now.append(nil), save...)
	c.spent = 0
	_, err = c.local.Put(ctx, c.name+cacheSuffix, c.copied, store.Always())
	return err
}

func (c *cache) encodeUpdate(now mark, st *slot.State, difference []byte) []byte {
	f := wire.Framer{}
	f.Open(updateMagic)
	f.Begin('U')
	f.Buf = wire.AppendUint(f.Buf, xxhash.Sum64(c.copied), 8)
	f.Buf = now.append(f.Buf)
	f.Buf = wire.AppendWords(f.Buf, []uint64{st.Folded.Seq, st.Folded.Hash})
	f.Buf = binary.AppendUvarint(f.Buf, uint64(c.spent))
	var digest uint64
	if difference != nil {
		digest = patch.Digest(st.Archive, c.formats.Env.Pause)
	}
	f.Buf = wire.AppendUint(f.Buf, digest, 8)
	f.Buf = wire.AppendText(f.Buf, difference)
	f.Buf, _ = archive.Binary.Encode(f.Buf, &archive.Archive{Envelope: st.Archive.Envelope}, archive.Env{})
	f.End()
	return f.Close()
}
