package slot

import (
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestHistoryGivesWayWithoutAGapAfterAnInterruptedCompaction(t *testing.T) {
	// Chunks 1 to 3 were compacted, and only the first of them was deleted.
	blobs := []Blob{
		{Lineage: 7},
		{Lineage: 7, Chunk: true, Seq: 2},
		{Lineage: 7, Chunk: true, Seq: 3},
		{Lineage: 7, Chunk: true, Seq: 3, Before: 2, Revision: 1},
		{Lineage: 7, Chunk: true, Seq: 4},
	}
	SortStably(blobs, compareBlobs)
	newest := head{envelope: archive.Envelope{Lineage: 7, Seq: 4}}
	parts, _ := newLayout(newest, blobs, nil).expendable(shortage{})
	for _, deleted := range slices.Concat(parts...) {
		blobs = Without(blobs, deleted)
		chunks := slices.DeleteFunc(slices.Clone(blobs), func(b Blob) bool { return !b.Chunk })
		if last := endOf(chunks, 0); endOf(Route(chunks, 0, last), 0) != last {
			t.Errorf("without %s there is a gap before chunk %d", deleted.Name(), last)
		}
	}
	if len(blobs) > 0 {
		t.Errorf("%v did not give way", blobs)
	}
}
