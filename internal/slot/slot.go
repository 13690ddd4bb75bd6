// Package slot keeps a world in a store as a checkpoint and a log of chunks. It sees archives and
// patches, never a game's types. For a slot NAME:
//
//	NAME                       the newest checkpoint: a complete save, in any codec
//	NAME.wal.<lineage>.<seq>   a chunk: commits, chained to the chunk before by its hash
//	NAME.ckpt.<lineage>.<seq>  an earlier checkpoint
//
// IndexedDB and object stores cannot append, so chunks are immutable. A fold merges the log into NAME. A compaction
// replaces a run of chunks by one, which keeps fewer moments as they age. Each of these rules closes a way to lose data:
//
//  1. A fold works from stored bytes alone. It verifies its inputs, copies NAME to its ckpt name,
//     replaces NAME if that is unchanged, and then prunes, oldest first. A reader looks at NAME again
//     after listing the log, and starts over if it changed.
//  2. Any other replacement of NAME starts a new lineage, and keeps the old generation. The new
//     envelope names the lineages that it replaces, so a chunk of any other means that NAME was swapped.
//  3. A chunk is put only if absent, and is durable only when NAME is then seen not to have passed
//     it; otherwise a stalled writer could reuse a pruned number. On a store without locks, a new
//     writer takes the next number, which fences the old one's chunks, and folds, which fences its
//     checkpoints.
//  4. A put that failed may have landed, so the same bytes are sent again. On a conflict they are read
//     back: different means fenced. Equal bytes are put once more, since the failure may have been the sync.
//  5. Puts are atomic, so a gap, a bad chunk or a log without its checkpoint is damage, not a torn tail.
//     Only a salvage accepts a loss. A slot is deleted by first making NAME a tombstone.
//  6. Reading writes nothing. An edited text checkpoint is accepted only if no chunk follows it.
//  7. Schemas are fixed and prefab keys only grow within a lineage.
//  8. A compaction frees chunk numbers while NAME stands still. So before its inputs are deleted, the lineage's
//     floor is raised, by a put on the condition that it has not moved since before the slot was listed. A chunk
//     counts only if the floor has not passed it either. No compaction spans a checkpoint or takes the newest
//     chunk. Nor may a stalled fold land inside a compacted chunk. So a fold first writes its chunk's number into
//     the floor, unless the floor has passed it, and the log is not compacted until NAME has reached that number.
//  9. A listing can miss both a compacted chunk and its inputs. So a reader looks at the floor before and after
//     listing, and starts over if it moved or a chunk vanished or was replaced.
//     Inputs go only after their output was put with success and read back, even on a full store. As history,
//     they may give way too. The output then goes first, unless it is the anchor by which a reader recognises a second store.
//  10. Each commit has a digest of the world that it leads to. Whatever replays commits verifies the last, so a
//     fault in making or applying a patch is an error, and never a wrong world.
//  11. History gives way to saving when a store is full, oldest first, and only if that could make the put fit.
//     NAME, its log and pinned lineages never do. The previous checkpoint goes last. A fold may do without a copy of
//     NAME only if the lineage's past still leads to NAME, or has been deleted. Otherwise the log would seem to follow a gap.
//  12. Ticks can go back, since a game can. Only the order of commits says which state is newer.
//  13. NAME says format 2 before any blob of that format is written, so release 1 refuses the slot and does not
//     misread it. A log of format 1 is upgraded by a fold. Every blob has a name that release 1 knows as the slot's.
//
// A game recovers a slot with [Slot.Recover] and continues it with a [Writer]. Package history reads its past, and
// package export moves it as one file.
package slot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Slot says where and how one world is kept.
type Slot struct {
	Store store.Store
	Log   store.Store // for the chunks; nil keeps them in Store
	Name  string
	Formats
	Keep Retention
	// GaveWay, if not nil, is told when history was deleted because a store is full.
	GaveWay func(error)

	background bool // long work yields to the event loop
	// freedInVain, if not nil, outlasts a put that failed, so that its retries do not delete ever more.
	freedInVain *freedBytes
	// lastDurable, if not nil, returns the envelope of the last NAME whose put succeeded. With uncopied, a fold may
	// have replaced that NAME since, and kept no copy of it.
	lastDurable func() (e archive.Envelope, uncopied bool)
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

// checkLock fails if the store says that the slot's lock is lost.
func (s *Slot) checkLock(ctx context.Context) error {
	if checker, ok := deadline.Unwrap(s.Store).(store.LockChecker); ok {
		return checker.CheckLock(ctx, s.Name)
	}
	return nil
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
