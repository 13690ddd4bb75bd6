package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/store"
)

// A Blob is a chunk or an earlier checkpoint.
type Blob struct {
	Slot    string
	Chunk   bool
	Lineage uint64
	Seq     uint64 // of a chunk, or of the last chunk that a checkpoint or a compacted chunk holds
	// Revision is 0 unless the chunk is compacted. Then it counts how often just that run has been compacted.
	Revision  uint64
	Before    uint64 // how many chunks before Seq a compacted chunk stands for
	Elsewhere bool   // it is in [Slot.Log]

	Size    int64
	Version store.Version
}

// Release 1 copies and deletes only blobs whose names end in one number. So the number of a compacted chunk
// holds, in decimal places of their own, its revision, its Before and its Seq.
const (
	beforeUnit   = 10_000_000_000
	revisionUnit = 1_000_000_000_000_000_000
	maxBefore    = revisionUnit/beforeUnit - 1
	maxRevision  = math.MaxUint64/revisionUnit - 1
)

// sideLineage is the lineage in the names of the blobs that belong to a slot and to none of its moments.
const sideLineage = math.MaxUint64

// SyncPatchName returns the name of a blob that syncing keeps beside a slot. It goes when the slot is deleted.
func SyncPatchName(slot string) string { return Blob{Slot: slot, Lineage: sideLineage, Seq: 1}.Name() }

// Number returns the number that ends the blob's name.
func (b Blob) Number() uint64 { return b.Revision*revisionUnit + b.Before*beforeUnit + b.Seq }

// WithNumber is the reverse of [Blob.Number].
func (b Blob) WithNumber(number uint64) Blob {
	b.Seq = number
	if b.Chunk && number >= revisionUnit {
		b.Revision = number / revisionUnit
		b.Before = number % revisionUnit / beforeUnit
		b.Seq = number % beforeUnit
	}
	return b
}

// First returns the number of the first chunk that a chunk stands for.
func (b Blob) First() uint64 { return b.Seq - min(b.Before, b.Seq) }

// Compacted reports whether the blob is a chunk that took the place of others.
func (b Blob) Compacted() bool { return b.Revision > 0 }

// IsFloor reports whether the blob is the floor of a lineage (rule 8).
func (b Blob) IsFloor() bool { return b.Chunk && b.Number() == 0 }

// HoldsPlay reports whether the blob is a chunk or a checkpoint, and not a floor or a blob beside the slot.
func (b Blob) HoldsPlay() bool { return !b.IsFloor() && (b.Chunk || b.Lineage != sideLineage) }

// Name returns the blob's name in its store.
func (b Blob) Name() string {
	kind := "ckpt"
	if b.Chunk {
		kind = "wal"
	}
	return fmt.Sprintf("%s.%s.%016x.%012d", b.Slot, kind, b.Lineage, b.Number())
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
	number, _ := strconv.ParseUint(parts[n-1], 10, 64)
	b = b.WithNumber(number)
	return b, b.Name() == name // This also refuses the numbers that did not parse.
}

// StoreOf returns the store that holds b.
func (s *Slot) StoreOf(b Blob) store.Store {
	if b.Elsewhere {
		return s.Log
	}
	return s.Store
}

// Blobs lists the slot's chunks and earlier checkpoints, by lineage and then in the order of play: a checkpoint
// comes after the chunk with its number. A writer may make the listing miss some; see [Slot.Survey].
func (s *Slot) Blobs(ctx context.Context) ([]Blob, error) {
	blobs, _, err := s.list(ctx)
	return blobs, err
}

// list returns [Slot.Blobs], and the slot's other blobs with such names.
func (s *Slot) list(ctx context.Context) (blobs, others []Blob, err error) {
	for _, elsewhere := range [...]bool{false, true} {
		from := s.StoreOf(Blob{Elsewhere: elsewhere})
		if from == nil {
			continue
		}
		infos, err := from.List(ctx, s.Name+".")
		if err != nil {
			return nil, nil, err
		}
		for _, info := range infos {
			b, ok := ParseBlob(info.Name)
			if !ok || b.Slot != s.Name || elsewhere && !b.Chunk {
				continue
			}
			b.Elsewhere = elsewhere
			b.Size = info.Size
			b.Version = info.Version
			if b.HoldsPlay() {
				blobs = append(blobs, b)
			} else {
				others = append(others, b)
			}
		}
	}
	blobs, err = s.fillGaps(ctx, blobs)
	return blobs, others, err
}

func compareBlobs(a, b Blob) int {
	return cmp.Or(cmp.Compare(a.Lineage, b.Lineage), cmp.Compare(a.Seq, b.Seq), trueFirst(a.Chunk, b.Chunk),
		cmp.Compare(a.Before, b.Before), cmp.Compare(a.Revision, b.Revision), trueFirst(b.Elsewhere, a.Elsewhere))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// fillGaps sorts a listing, and adds the chunks that it missed. Reading a folder takes time, so it can show a new
// chunk and not the one that was written just before, even at the start of a log.
func (s *Slot) fillGaps(ctx context.Context, blobs []Blob) ([]Blob, error) {
	SortStably(blobs, compareBlobs)
	var before Blob // the chunk before b
	for _, b := range blobs {
		if !b.Chunk {
			continue
		}
		listed := uint64(0)
		if before.Chunk && before.Lineage == b.Lineage {
			listed = before.Seq
		}
		before = b
		for seq := b.First(); seq > listed+1; seq-- {
			missed := Blob{Slot: b.Slot, Chunk: true, Lineage: b.Lineage, Seq: seq - 1, Elsewhere: b.Elsewhere}
			info, err := s.StoreOf(b).Stat(ctx, missed.Name())
			if errors.Is(err, store.ErrNotFound) {
				break
			} else if err != nil {
				return nil, err
			}
			missed.Size = info.Size
			missed.Version = info.Version
			blobs = append(blobs, missed)
		}
	}
	SortStably(blobs, compareBlobs)
	return blobs, nil
}

// Route returns the chunks that lead as far as possible from the number after, without passing last. They are
// chosen from chunks of one lineage, which overlap while a compaction is under way. A compacted chunk goes before
// those that it stands for, since a stalled writer may have reused their numbers.
func Route(chunks []Blob, after, last uint64) []Blob {
	// The last come first, so that the best route from the end of each is known when its turn comes.
	candidates := slices.Clone(chunks)
	SortStably(candidates, func(a, b Blob) int {
		return cmp.Or(cmp.Compare(b.First(), a.First()), cmp.Compare(b.Seq, a.Seq), cmp.Compare(b.Revision, a.Revision))
	})
	type step struct {
		chunk Blob
		end   uint64 // how far the route through it leads
	}
	best := map[uint64]step{} // by the chunk's first number
	for _, b := range candidates {
		if b.First() <= after || b.Seq > last {
			continue
		}
		end := max(b.Seq, best[b.Seq+1].end)
		if end > best[b.First()].end {
			best[b.First()] = step{b, end}
		}
	}
	var route []Blob
	for next, ok := best[after+1]; ok; next, ok = best[next.chunk.Seq+1] {
		route = append(route, next.chunk)
	}
	return route
}

// endOf returns the last number of a route that starts after the given one.
func endOf(route []Blob, after uint64) uint64 {
	if len(route) == 0 {
		return after
	}
	return route[len(route)-1].Seq
}

// Without returns a copy of blobs that lacks b.
func Without(blobs []Blob, b Blob) []Blob {
	return slices.DeleteFunc(slices.Clone(blobs), func(other Blob) bool { return other == b })
}

func sizeOf(blobs []Blob) (size int64) {
	for _, b := range blobs {
		size += b.Size
	}
	return size
}

// deleteBlobs deletes in order, and stops at the first failure.
func (s *Slot) deleteBlobs(ctx context.Context, blobs []Blob) error {
	for _, b := range blobs {
		if err := s.StoreOf(b).Delete(ctx, b.Name()); err != nil {
			return err
		}
	}
	return nil
}
