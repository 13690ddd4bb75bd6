package storage

import "math/bits"

// Writes are the saved entities whose value of a tracked type was announced as written. They are kept by entity and not
// by row, so that no structural change has to look after them.
type Writes struct {
	All  bool // any value may have been written
	bits []uint64
}

// Track starts noting the writes of the tracked types, or starts over.
func (w *World) Track() {
	for _, ty := range w.Types {
		if !ty.Tracked {
			continue
		}
		if ty.Writes == nil {
			ty.Writes = &Writes{}
			ty.Watched = true
		}
		ty.Writes.reset()
	}
}

func (ws *Writes) reset() {
	ws.All = false
	ws.bits = ws.bits[:0]
}

// add takes 0 for a resource.
func (ws *Writes) add(e Entity) {
	if e == 0 {
		ws.All = true
	}
	if ws.All || e.Transient() {
		return
	}
	word := int(e.Index() / 64)
	if missing := word + 1 - len(ws.bits); missing > 0 {
		ws.bits = append(ws.bits, make([]uint64, missing)...)
	}
	ws.bits[word] |= 1 << (e.Index() % 64)
}

// EachWritten calls f with the table and row of each living entity whose value of a Component was written, or with the
// table 0 and the row in the type's set.
func (w *World) EachWritten(ty *Type, f func(table uint32, row int)) {
	for i, word := range ty.Writes.bits {
		for ; word != 0; word &= word - 1 {
			e := livingAt(w.Records, 64*i+bits.TrailingZeros64(word))
			if e == 0 {
				continue
			}
			if r := &w.Records[e.Index()]; ty.Role == Component {
				f(r.Table, int(r.Row))
			} else if row := ty.Set.Row(e); row >= 0 {
				f(0, row)
			}
		}
	}
}

// Yielded takes the values of some entities as written, since a loop gives the game pointers to them.
func (w *World) Yielded(ty *Type, entities ...Entity) {
	if ty.Writes == nil || ty.Writes.All || w.inParallel {
		return
	}
	const manyRows = 4096
	if len(entities) > manyRows && len(entities) > w.Living/8 {
		ty.Writes.All = !entities[0].Transient() // To compare them all costs little more than to note each.
		return
	}
	for _, e := range entities {
		ty.Writes.add(e)
	}
}

// YieldedEdges takes the payloads of a source as written. Unlike [World.Yielded] it counts inside a parallel loop too,
// where a function may write the payloads of its own rows.
func (w *World) YieldedEdges(ty *Type, source Entity) {
	if w.inParallel {
		w.Shared.Lock()
		defer w.Shared.Unlock()
	}
	ty.Writes.add(source)
}

// everythingWritten is for a change that is announced to no one.
func (w *World) everythingWritten() {
	for _, ty := range w.Types {
		if ty.Writes != nil {
			ty.Writes.All = true
		}
	}
}
