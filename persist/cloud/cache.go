package cloud

import (
	"bytes"
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A cache, NAME.sync.copy in the local store, is the remote world as last seen, in the envelope that a
// fold would have given it. As a store it is the remote one, with that in place of the checkpoint, so the log
// fetches only later chunks.
//
//	the remote record's id u64, the checkpoint's version, the last chunk's name and version, the save
type cache struct {
	store.Store
	local store.Store
	name  string // of the slot
	mark
	save []byte // nil if there is none that is still good
}

// A mark is the place in the remote log that a cache stands for.
type mark struct {
	id                    uint64
	chunk                 string
	version, chunkVersion store.Version
}

const cacheSuffix = ".sync.copy"

// readThrough is read, by way of the cache in the local store.
func (s *side) readThrough(ctx context.Context, local store.Store) (*cache, error) {
	if err := s.readRecord(ctx); err != nil {
		return nil, err
	}
	c := &cache{Store: s.slot.Store, local: local, name: s.slot.Name}
	if err := c.load(ctx, s.record.id); err != nil {
		return nil, s.failed(err)
	}
	if c.save != nil {
		s.cache = c
		if err := s.readState(ctx); !slot.Unreadable(err) {
			return c, err
		}
		s.cache, c.save = nil, nil // the damage may be the cache's own
	}
	return c, s.readState(ctx)
}

func (c *cache) load(ctx context.Context, id uint64) error {
	data, _, _ := c.local.Get(ctx, c.name+cacheSuffix) // without it, the checkpoint is fetched
	in := &wire.Reader{Data: data}
	c.mark = mark{id: in.Uint(8), version: store.Version(in.Text()), chunk: in.Text(), chunkVersion: store.Version(in.Text())}
	if b, ok := slot.ParseBlob(c.chunk); in.Err != nil || c.id != id || !ok || b.Slot != c.name || store.CheckName(c.chunk) != nil {
		return nil
	}
	// The checkpoint's version does not tell whether its log has been cut back since.
	v, err := c.versionOf(ctx, c.chunk)
	if err == nil && v == c.chunkVersion && len(in.Data) > 0 {
		c.save = in.Data
	}
	return err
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
	if name == c.name {
		if v, err := c.versionOf(ctx, name); err != nil {
			return nil, "", err
		} else if v == c.version {
			return bytes.Clone(c.save), v, nil
		}
	}
	return c.Store.Get(ctx, name)
}

// update caches the remote side as it now is. A failure costs only a larger download next time.
func (c *cache) update(ctx context.Context, remote *side) {
	st := remote.state
	if st.Fresh() || st.Edited || remote.record.id == 0 {
		return
	}
	e, formats := st.Archive.Envelope, remote.slot.Formats
	now := mark{id: remote.record.id, version: st.Version, chunk: slot.Blob{Slot: c.name, Chunk: true, Lineage: e.Lineage, Seq: e.Seq}.Name()}
	if c.save != nil && c.version == now.version && c.chunk == now.chunk {
		return
	}
	var err error
	if now.chunkVersion, err = c.versionOf(ctx, now.chunk); err != nil {
		return
	}
	save, err := archive.Binary.Encode(nil, st.Archive, formats.Env)
	if err == nil && formats.Compression != nil { // it goes to the remote history when its lineage ends
		save, err = formats.Compression.Compress(nil, save, formats.Env)
	}
	if err == nil {
		data := wire.AppendText(wire.AppendUint(nil, now.id, 8), string(now.version))
		data = wire.AppendText(wire.AppendText(data, now.chunk), string(now.chunkVersion))
		_, _ = c.local.Put(ctx, c.name+cacheSuffix, append(data, save...), store.Always())
	}
}
