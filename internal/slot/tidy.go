package slot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A tidier brings a slot's history within its retention: it carries out the steps of a [planner]. It lists the slot
// once, and then keeps track of its own changes. The conditional put of the floor shows whether anyone else has compacted.
type tidier struct {
	slot          *Slot
	head          head
	blobs, others []Blob // as from [Slot.list]
	compacting
	outlines map[Blob]*outline // may be nil

	// compacted, if not nil, is called with the outputs of a step once their floor is raised, and before their inputs
	// are deleted. An error ends the work.
	compacted func(ctx context.Context, floor Blob, outputs []Blob) error
	// accept, if not nil, may refuse an input by its writer.
	accept func(writer uint64) error

	// These describe the slot after run.
	size   int64
	oldest int64 // the play time of the oldest moment of the current lineage
	damage error // the first that was found outside the log of NAME
}

// maxSteps is far more than any slot needs. It bounds the work on one whose blobs were forged.
const maxSteps = 200

func (t *tidier) run(ctx context.Context) error {
	if t.outlines == nil {
		t.outlines = map[Blob]*outline{}
	}
	t.forgetOutlines() // A chunk that has given way may be written again, by a put that fails.
	p := &planner{keep: t.slot.Keep, compacting: t.compacting, outlines: t.outlines}
	for range maxSteps {
		p.layout = newLayout(t.head, t.blobs, t.others)
		if err := t.readOutlines(ctx, p); err != nil {
			return err
		}
		log := p.current.last()
		if end := endOf(log.route, log.from); end < t.newest {
			return t.slot.errGap(log.line.Lineage, end+1)
		}
		t.size, _ = p.measure()
		t.oldest = p.began(0)
		next := p.next()
		if next.empty() {
			break
		}
		if err := t.drop(ctx, next.drop); err != nil {
			return fmt.Errorf("prune: %w", err)
		}
		if err := t.compact(ctx, next.runs); err != nil {
			return fmt.Errorf("compact: %w", err)
		}
		if next.forBytes {
			p.rounds++
		}
	}
	t.forgetOutlines()
	return nil
}

// readOutlines reads the chunks of the current lineage that the planner needs and that are not known yet.
func (t *tidier) readOutlines(ctx context.Context, p *planner) error {
	if !t.thin {
		return nil
	}
	env := t.slot.env()
	for _, seg := range p.current.segments {
		needed := seg.route
		if !p.timed() {
			needed = needed[:min(len(needed), 1)] // It tells how far the history reaches.
		}
		for _, b := range needed {
			if t.outlines[unversioned(b)] != nil || b.Seq > t.newest {
				continue
			}
			c, err := t.slot.ReadChunk(ctx, b, env)
			if err == nil {
				t.outlines[unversioned(b)] = outlineOf(c)
			} else if err := t.noteDamage(ctx, seg, b, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tidier) forgetOutlines() {
	present := map[Blob]bool{}
	for _, b := range t.blobs {
		present[unversioned(b)] = true
	}
	for b := range t.outlines {
		if !present[b] {
			delete(t.outlines, b)
		}
	}
}

// noteDamage makes the planner leave a blob alone. It returns err if that is not about the blob's contents, or if
// recovery needs the blob.
func (t *tidier) noteDamage(ctx context.Context, seg *segment, b Blob, err error) error {
	if !Unreadable(err) {
		return err
	}
	if seg.doesWithout(b) && errors.Is(err, fault.ErrCorrupt) {
		t.outlines[unversioned(b)] = &outline{damaged: true}
		return t.drop(ctx, []Blob{b})
	}
	if seg.line.Lineage == t.head.envelope.Lineage && seg.base == nil {
		return err
	}
	t.outlines[unversioned(b)] = &outline{damaged: true}
	if t.damage == nil && Salvageable(err) {
		t.damage = err
	}
	return nil
}

func (t *tidier) drop(ctx context.Context, blobs []Blob) error {
	if err := t.slot.deleteBlobs(ctx, blobs); err != nil {
		return err
	}
	gone := map[Blob]bool{}
	for _, b := range blobs {
		gone[b] = true
	}
	t.blobs = slices.DeleteFunc(t.blobs, func(b Blob) bool { return gone[b] })
	t.others = slices.DeleteFunc(t.others, func(b Blob) bool { return gone[b] })
	return nil
}

// compact writes the output of each run, raises the floor, and only then deletes the inputs (rules 8 and 9).
func (t *tidier) compact(ctx context.Context, runs []run) error {
	var outputs, replaced []Blob
	var failure error
	c := &compactor{slot: t.slot, env: t.slot.env(), head: t.head, accept: t.accept}
	for _, r := range runs {
		output, o, err := c.compact(ctx, r)
		if err != nil {
			failure = t.noteDamage(ctx, r.segment, c.reading, err)
			break
		}
		o.durable = true
		t.outlines[unversioned(output)] = o
		if r.finished {
			t.blobs = Without(t.blobs, r.inputs[0]) // It has a new version now.
		}
		t.blobs = append(t.blobs, output)
		outputs = append(outputs, output)
		replaced = append(replaced, replacedBy(output, r.segment.chunks)...)
	}
	if len(outputs) == 0 {
		return failure
	}
	SortStably(t.blobs, compareBlobs)
	floor, err := t.raiseFloor(ctx, runs[0].segment.line, outputs[0])
	if t.compacted != nil {
		if err := t.compacted(ctx, floor, outputs); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(failure, t.drop(ctx, replaced))
}

// raiseFloor returns the floor of a lineage. After an error its version is empty.
func (t *tidier) raiseFloor(ctx context.Context, of *line, output Blob) (Blob, error) {
	raised := floor{freed: of.last().to}
	raised.blob = Blob{Slot: output.Slot, Chunk: true, Lineage: of.Lineage, Elsewhere: output.Elsewhere, Version: of.floor.Version}
	if of.Lineage == t.head.envelope.Lineage {
		raised.freed = t.newest - 1
		raised.foldTarget = t.foldTarget
	}
	raised, err := t.slot.putFloor(ctx, raised)
	if err != nil {
		return unversioned(raised.blob), err
	}
	t.others = append(Without(t.others, of.floor), raised.blob)
	return raised.blob, nil
}

// listForTidying returns a tidier for a slot whose NAME is h. It gives errMoved if that is no longer so.
func (s *Slot) listForTidying(ctx context.Context, h head) (*tidier, error) {
	floor := s.floorOf(&h.envelope)
	watched := floors{}
	if h.envelope.Format != 0 {
		watched[floor] = ""
	}
	blobs, others, err := s.listStably(ctx, h.version, watched)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(b Blob) bool { return b.IsFloor() && b.Lineage == floor.Lineage })
	floor.Version = watched[floor]
	return &tidier{slot: s, head: h, blobs: blobs, others: append(others, floor)}, nil
}
