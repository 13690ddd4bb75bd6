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

func TestCheckpointGivesWayBeforeItsChunksIfTheNextMayBeMissing(t *testing.T) {
	blobs := []Blob{{Lineage: 7}, {Lineage: 7, Chunk: true, Seq: 1}, {Lineage: 7, Chunk: true, Seq: 2}}
	l := newLayout(head{envelope: archive.Envelope{Lineage: 7, Seq: 2}}, slices.Clone(blobs), nil)
	if parts, _ := l.expendable(shortage{noCopy: true}); len(parts) != 1 || !slices.Equal(parts[0], blobs) {
		t.Errorf("got %v", parts)
	}
	if parts, _ := l.expendable(shortage{noCopy: true, spareLast: true}); len(parts) > 0 {
		t.Errorf("%v is not spared", parts)
	}
}

func TestOutputThatMayNotBeDurableGivesWayBeforeItsInputs(t *testing.T) {
	chunk := func(seq uint64) Blob { return Blob{Lineage: 7, Chunk: true, Seq: seq} }
	checkpoint := Blob{Lineage: 7}
	output := Blob{Lineage: 7, Chunk: true, Seq: 2, Before: 1, Revision: 1}
	newest := head{envelope: archive.Envelope{Lineage: 7, Seq: 3}}
	parts, _ := newLayout(newest, []Blob{checkpoint, chunk(1), chunk(2), output, chunk(3)}, nil).expendable(shortage{})
	if got := slices.Concat(parts...); !slices.Equal(got, []Blob{output, chunk(3), chunk(2), chunk(1), checkpoint}) {
		t.Errorf("got %v", got)
	}
}

func TestCompactedAnchorOutlastsItsInputsAndIsNotTakenForDurable(t *testing.T) {
	chunk := func(seq uint64) Blob { return Blob{Lineage: 7, Chunk: true, Seq: seq, Elsewhere: true} }
	output := Blob{Lineage: 7, Chunk: true, Seq: 2, Before: 1, Revision: 1, Elsewhere: true}
	newest := head{envelope: archive.Envelope{Lineage: 7, Seq: 2, LogElsewhere: true}}
	blobs := []Blob{{Lineage: 7}, chunk(1), chunk(2), output}
	parts, _ := newLayout(newest, slices.Clone(blobs), nil).expendable(shortage{elsewhere: true})
	if got := slices.Concat(parts...); !slices.Equal(got, []Blob{chunk(1)}) {
		t.Errorf("%v give way", got)
	}
	p := &planner{layout: newLayout(newest, Without(blobs, chunk(1)), nil), compacting: compacting{newest: 3, maxBlobs: 9}}
	if runs := p.mendOverlaps(); len(runs) != 1 || runs[0].durable {
		t.Errorf("the anchor is not put again: %+v", runs)
	}
}
