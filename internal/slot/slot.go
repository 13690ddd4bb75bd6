// Package slot keeps a world in a store as a checkpoint and a log of chunks. It sees archives and
// patches, never a game's types. For a slot NAME:
//
//	NAME                       the newest checkpoint: a complete save, in any codec
//	NAME.wal.<lineage>.<seq>   a chunk: commits, chained to the chunk before by its hash
//	NAME.ckpt.<lineage>.<seq>  an earlier checkpoint
//
// IndexedDB and object stores cannot append, so chunks are immutable. Each of these rules closes a
// way to lose data:
//
//  1. A fold works from stored bytes alone. It verifies its inputs, copies NAME to its ckpt name,
//     replaces NAME if that is unchanged, and then prunes, oldest first. A reader looks at NAME again
//     after reading the log, and starts over if it changed.
//  2. Any other replacement of NAME starts a new lineage, and keeps the old generation. The new
//     envelope names the lineages that it replaces, so a chunk of any other means that NAME was swapped.
//  3. A chunk is put only if absent, and is durable only when NAME is then seen not to have passed
//     it; otherwise a stalled writer could reuse a pruned number. On a store without locks, a new
//     writer takes the next number, which fences the old one's chunks, and folds, which fences its
//     checkpoints.
//  4. A put that failed may have landed, so the same bytes are sent again. On a conflict they are read
//     back: different means fenced. Equal bytes are put once more, since the failure may have been the sync.
//  5. Puts are atomic, so a gap, a bad chunk or a log without its checkpoint is damage, not a torn tail.
//     Only [Slot.Salvage] accepts a loss. A slot is deleted by first making NAME a tombstone.
//  6. Reading writes nothing. An edited text checkpoint is accepted only if no chunk follows it.
//  7. Schemas are fixed and prefab keys only grow within a lineage.
//
// A game recovers a slot with [Slot.Recover] and continues it with a [Writer]. Tools use [Slot.Summary],
// [Slot.ReadHistory], and [Slot.Gather] for a [Bundle] to copy or export.
package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// DefaultHistory is the usual value of [Slot.History].
const DefaultHistory = 3

// A Slot says where and how one world is kept.
type Slot struct {
	Store store.Store
	Log   store.Store // for the chunks; nil keeps them in Store
	Name  string
	Formats
	// History is how many earlier checkpoints of the current lineage are kept, with their chunks, and
	// how many earlier lineages keep their last state. At least one earlier lineage does.
	History int

	background bool // long work yields to the event loop
}

// These leave room, in a store's name, for the suffix of a chunk or checkpoint.
const (
	maxName = 200
	maxPath = 850
)

// sidecars are the suffixes of the blobs that syncing keeps beside a slot. They go when it is deleted.
var sidecars = [...]string{".sync", ".sync.copy"}

// CheckName refuses a name that no slot can have.
func CheckName(name string) error {
	if _, ok := ParseBlob(name); ok {
		return fmt.Errorf("%w: it names a chunk or an earlier checkpoint of a slot", store.ErrName)
	}
	if slices.ContainsFunc(sidecars[:], func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
		return fmt.Errorf("%w: names that end so are kept for syncing a slot", store.ErrName)
	}
	if len(name)-strings.LastIndexByte(name, '/')-1 > maxName || len(name) > maxPath {
		return fmt.Errorf("%w: it is longer than %d bytes, or %d with its folders", store.ErrName, maxName, maxPath)
	}
	return store.CheckName(name)
}

// Lock takes the slot's lock, if its store has locks, and then that of its log.
func (s *Slot) Lock(ctx context.Context) (func(), error) {
	if !s.locks() {
		return func() {}, nil
	}
	unlock, err := s.Store.(store.Locker).Lock(ctx, s.Name)
	log, ok := s.Log.(store.Locker)
	if err != nil || !ok {
		return unlock, err
	}
	unlockLog, err := log.Lock(ctx, s.Name+".wal")
	if err != nil {
		unlock()
		return nil, err
	}
	return func() {
		unlockLog()
		unlock()
	}, nil
}

func (s *Slot) locks() bool {
	_, ok := s.Store.(store.Locker)
	return ok
}

// env returns what a codec needs for one job.
func (s *Slot) env() archive.Env {
	env := s.Env
	if s.background {
		env.Pause = eventloop.Slices()
	}
	return env
}

// A Blob is a chunk or an earlier checkpoint.
type Blob struct {
	Slot         string
	Chunk        bool
	Lineage, Seq uint64
	Elsewhere    bool // in [Slot.Log]
	Size         int64
}

// Name returns the blob's name in its store. Names sort by sequence within a lineage.
func (b Blob) Name() string {
	kind := "ckpt"
	if b.Chunk {
		kind = "wal"
	}
	return fmt.Sprintf("%s.%s.%016x.%012d", b.Slot, kind, b.Lineage, b.Seq)
}

// ParseBlob reads what [Blob.Name] returns.
func ParseBlob(name string) (Blob, bool) {
	parts := strings.Split(name, ".")
	n := len(parts)
	if n < 4 || len(parts[n-2]) != 16 {
		return Blob{}, false
	}
	b := Blob{Slot: strings.Join(parts[:n-3], "."), Chunk: parts[n-3] == "wal"}
	b.Lineage, _ = strconv.ParseUint(parts[n-2], 16, 64)
	b.Seq, _ = strconv.ParseUint(parts[n-1], 10, 64)
	return b, b.Name() == name
}

// StoreOf returns the store that holds b.
func (s *Slot) StoreOf(b Blob) store.Store {
	if b.Elsewhere {
		return s.Log
	}
	return s.Store
}

// Blobs lists the slot's chunks and earlier checkpoints, by lineage and then in the order in which
// they were written: a checkpoint comes after the chunk with its number.
func (s *Slot) Blobs(ctx context.Context) ([]Blob, error) {
	var blobs []Blob
	for i, from := range []store.Store{s.Store, s.Log} {
		if from == nil {
			continue
		}
		infos, err := from.List(ctx, s.Name+".")
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if b, ok := ParseBlob(info.Name); ok && b.Slot == s.Name && !b.IsAttachments() && (i == 0 || b.Chunk) {
				b.Elsewhere, b.Size = i == 1, info.Size
				blobs = append(blobs, b)
			}
		}
	}
	sortBlobs(blobs)
	return s.fillGaps(ctx, blobs)
}

func sortBlobs(blobs []Blob) {
	sort.Slice(blobs, func(i, j int) bool { return compareBlobs(blobs[i], blobs[j]) < 0 })
}

func compareBlobs(a, b Blob) int {
	return cmp.Or(cmp.Compare(a.Lineage, b.Lineage), cmp.Compare(a.Seq, b.Seq),
		count(b.Chunk)-count(a.Chunk), count(a.Elsewhere)-count(b.Elsewhere))
}

// fillGaps adds the chunks that a listing missed. Reading a folder takes time, so it can show a new chunk
// and not the one that was written just before, even at the start of a log.
func (s *Slot) fillGaps(ctx context.Context, blobs []Blob) ([]Blob, error) {
	var last Blob
	for _, b := range blobs {
		if !b.Chunk {
			continue
		}
		floor := uint64(1)
		if last.Chunk && last.Lineage == b.Lineage {
			floor = last.Seq + 1
		}
		for last = b; b.Seq > floor; {
			b.Seq--
			info, err := s.StoreOf(b).Stat(ctx, b.Name())
			if errors.Is(err, store.ErrNotFound) {
				break
			} else if err != nil {
				return nil, err
			}
			b.Size = info.Size
			blobs = append(blobs, b)
		}
	}
	sortBlobs(blobs)
	return blobs, nil
}
