package inspect

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// changeLimit bounds the text of a value that came or went whole.
const changeLimit = 2000

func (d *differ) added(n Node) { d.emit(Added, n.Path, "", d.b.Literal(n, changeLimit)) }

func (d *differ) removed(n Node) { d.emit(Removed, n.Path, d.a.Literal(n, changeLimit), "") }

// values compares two values, whose types may differ. alike means that equal bytes are equal values.
func (d *differ) values(x, y Node, alike bool) {
	if d.stopped || alike && bytes.Equal(x.Data, y.Data) {
		return
	}
	d.job.rows(1)
	for x.Type.Kind == archive.Pointer && y.Type.Kind == archive.Pointer && x.Data[0] != 0 && y.Data[0] != 0 {
		x.Type = x.Type.Elem
		x.Data = x.Data[1:]
		y.Type = y.Type.Elem
		y.Data = y.Data[1:]
	}
	emitted := d.emitted
	switch kind := x.Type.Kind; {
	case kind != y.Type.Kind || IsLeaf(x.Type) || nilable(x.Type) && (x.Data[0] == 0 || y.Data[0] == 0):
		d.leaves(x, y)
	case kind == archive.Array || kind == archive.Slice:
		d.elements(x, y, alike)
	default:
		d.members(x, y, alike)
	}
	// Some values look the same and are not: two NaNs, or nil and a pointer to nil.
	nan := x.Type.Kind == y.Type.Kind && (encoded.IsFloat(x.Type) || encoded.IsComplex(x.Type))
	if d.emitted == emitted && (alike || nan) && !bytes.Equal(x.Data, y.Data) {
		const layout = "%s (bytes %.64x)"
		d.emit(Changed, y.Path, fmt.Sprintf(layout, d.a.Literal(x, changeLimit), x.Data), fmt.Sprintf(layout, d.b.Literal(y, changeLimit), y.Data))
	}
}

func (d *differ) leaves(x, y Node) {
	limit := 0
	if !IsLeaf(x.Type) || !IsLeaf(y.Type) {
		limit = changeLimit
	}
	if before, after := d.a.Literal(x, limit), d.b.Literal(y, limit); before != after {
		d.emit(Changed, y.Path, before, after)
	}
}

func (d *differ) elements(x, y Node, alike bool) {
	next, stop := iter.Pull(parts(y.Type, y.Data))
	defer stop()
	for p := range parts(x.Type, x.Data) {
		switch q, ok := next(); {
		case d.stopped:
			return
		case !ok:
			d.removed(d.a.child(x, p))
		case !alike || !bytes.Equal(p.data, q.data):
			d.values(d.a.child(x, p), d.b.child(y, q), alike)
		}
		d.job.rows(1)
	}
	for q, ok := next(); ok && !d.stopped; q, ok = next() {
		d.added(d.b.child(y, q))
	}
}

// members matches fields, variants and entries by name. Keys that look the same, as NaNs do, are
// matched in order.
func (d *differ) members(x, y Node, alike bool) {
	after := slices.Collect(d.b.Children(y))
	waiting := map[string][]int{}
	for i, n := range after {
		waiting[n.Name] = append(waiting[n.Name], i)
	}
	for old := range d.a.Children(x) {
		if queue := waiting[old.Name]; len(queue) > 0 {
			d.values(old, after[queue[0]], alike)
			waiting[old.Name] = queue[1:]
			after[queue[0]] = Node{}
		} else {
			d.removed(old)
		}
	}
	for _, n := range after {
		if n.Type != nil {
			d.added(n)
		}
	}
}
