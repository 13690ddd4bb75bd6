package patch

import (
	"encoding/binary"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Shadow is a copy of the last commit.
type Shadow struct {
	a      *archive.Archive
	whole  bool   // the next patch is a whole one
	hashed bool   // digest is known
	digest uint64 // of a, if hashed

	// The rest is working memory, kept so that a capture allocates nothing.
	next    []*archive.Table // for each table of the new state, the shadow's own or an empty one
	origins []int            // the position of each of next in a.Tables, or -1
	dropped []int            // the positions of the tables that the new state lacks
	mover   mover
	first   differ
	second  half
}

// NewShadow returns a shadow that owns a.
func NewShadow(a *archive.Archive) *Shadow { return &Shadow{a: a} }

// Archive returns the shadow's state. It must not be changed, and the next patch changes it.
func (s *Shadow) Archive() *archive.Archive { return s.a }

// Size returns the number of bytes in the shadow's rows.
func (s *Shadow) Size() int { return s.a.Size() }

// Forget makes the next patch a whole one, which needs none of those before it.
func (s *Shadow) Forget() {
	s.a.Tables = nil
	s.a.Prefabs = nil
	s.whole = true
	s.SetDigest(hashTick(s.a.Tick))
}

// Digest returns the [Digest] of the shadow's state. Only the first call reads the whole of it, since
// Diff keeps the digest current.
func (s *Shadow) Digest(pause func()) uint64 {
	if !s.hashed {
		s.SetDigest(Digest(s.a, pause))
	}
	return s.digest
}

// SetDigest tells the shadow the digest of its state, if the caller has just verified it.
func (s *Shadow) SetDigest(digest uint64) {
	s.digest = digest
	s.hashed = true
}

// Options are those of [Shadow.Diff].
type Options struct {
	// Pause, if not nil, is called between steps of the work. The new state must not change meanwhile.
	Pause func()
	// Hints, if not nil, spare the reading of rows that are known to be unchanged.
	Hints Hints
	// Tally, if not nil, is told how many bytes of the patch edit each column, or with a nil schema a table's IDs. It may be
	// called from two goroutines at once.
	Tally func(s *archive.Schema, bytes int)
}

// A Range is the rows from From up to, but without, To.
type Range struct{ From, To int }

// IDs stands for a table's IDs where the position of a column is expected.
const IDs = -1

// Hints say which rows of the new state may differ from the shadow.
type Hints interface {
	// Changed is given the positions of a table in the new state and of a column in it, or IDs. If known,
	// every row outside the ranges holds what the shadow has at that position. The ranges are sorted and
	// do not overlap. Rows past the shadow's last are read regardless. Changed may be called repeatedly,
	// and from two goroutines at once.
	Changed(table, column int) (rows []Range, known bool)
}

// A Result describes a patch.
type Result struct {
	Changed bool // something other than the tick differed
	Cost    int  // about how many bytes could be copied in the time that it takes to apply
}

// Diff appends the patch of format 2 that leads from the shadow to now, and makes the shadow equal to
// now. That may be any valid state with the same schemas, an earlier one too. Diff cannot fail.
func (s *Shadow) Diff(dst []byte, now *archive.Archive, o Options) ([]byte, Result) {
	start := len(dst)
	s.first.begin(o)
	dst, changed := s.appendHeader(dst, now)

	s.pairTables(now)
	s.mover.find(s, now)
	dst = s.mover.appendMoves(dst, &s.first.meter)
	dst, reshaped := s.appendShapes(dst, now)

	edits := len(dst)
	dst = s.appendEdits(dst, now, o)
	changed = changed || reshaped || len(s.mover.moves) > 0 || len(dst) > edits

	s.adoptTables()
	s.whole = false
	s.digest += s.first.sum
	cost := len(dst) - start + s.first.cost + 2*len(s.mover.values)
	s.first.end()
	s.mover.end()
	return dst, Result{Changed: changed, Cost: cost}
}

// appendHeader appends the tick, the kind and the change of the prefab keys.
func (s *Shadow) appendHeader(dst []byte, now *archive.Archive) (patch []byte, changed bool) {
	old := s.a
	kept := 0
	for kept < min(len(old.Prefabs), len(now.Prefabs)) && old.Prefabs[kept] == now.Prefabs[kept] {
		kept++
	}
	changed = s.whole || kept < len(old.Prefabs) || kept < len(now.Prefabs)
	kind := byte(format2Bit)
	if s.whole {
		kind |= wholeBit
	}
	dst = binary.AppendUvarint(dst, now.Tick)
	dst = append(dst, kind)
	dst = wire.AppendInt(dst, len(old.Prefabs)-kept)
	dst = appendTexts(dst, now.Prefabs[kept:])

	s.digest += hashTick(now.Tick) - hashTick(old.Tick)
	s.digest += hashPrefabs(now.Prefabs, kept) - hashPrefabs(old.Prefabs, kept)
	old.Tick = now.Tick
	old.Prefabs = replacePrefabs(old.Prefabs, kept, now.Prefabs[kept:])
	return dst, changed
}

// replacePrefabs returns keys[:kept] followed by added. It never writes over a key, since others may
// share the list.
func replacePrefabs(keys []string, kept int, added []string) []string {
	if kept < len(keys) {
		keys = keys[:kept:kept]
	}
	return append(keys, added...)
}

func appendTexts(dst []byte, texts []string) []byte {
	dst = wire.AppendInt(dst, len(texts))
	for _, text := range texts {
		dst = wire.AppendText(dst, text)
	}
	return dst
}

// pairTables fills next, origins and dropped.
func (s *Shadow) pairTables(now *archive.Archive) {
	s.next = s.next[:0]
	s.origins = s.origins[:0]
	s.dropped = s.dropped[:0]
	old := s.a.Tables
	i := 0
	for _, t := range now.Tables {
		for i < len(old) && old[i].Compare(t) < 0 {
			s.dropped = append(s.dropped, i)
			i++
		}
		if i < len(old) && old[i].Compare(t) == 0 {
			s.next = append(s.next, old[i])
			s.origins = append(s.origins, i)
			i++
		} else {
			s.next = append(s.next, emptyTable(t))
			s.origins = append(s.origins, -1)
		}
		s.first.spend(itemCost * (1 + len(t.Columns)))
	}
	for ; i < len(old); i++ {
		s.dropped = append(s.dropped, i)
	}
}

func emptyTable(like *archive.Table) *archive.Table {
	t := &archive.Table{Role: like.Role, Columns: make([]archive.Column, len(like.Columns))}
	for i, c := range like.Columns {
		t.Columns[i].Schema = c.Schema
	}
	return t
}

// adoptTables makes next the shadow's tables.
func (s *Shadow) adoptTables() {
	clear(s.a.Tables)
	s.a.Tables, s.next = s.next, s.a.Tables
}

// appendShapes lists the tables that are dropped, created or resized.
func (s *Shadow) appendShapes(dst []byte, now *archive.Archive) (patch []byte, changed bool) {
	count := len(s.dropped)
	for i, t := range now.Tables {
		if len(t.IDs) != len(s.next[i].IDs) {
			count++
		}
	}
	dst = wire.AppendInt(dst, count)
	for _, i := range s.dropped {
		dst = s.appendKey(dst, s.a.Tables[i], 0)
		s.digest -= s.first.hashTable(s.a.Tables[i])
	}
	for i, t := range now.Tables {
		if len(t.IDs) != len(s.next[i].IDs) {
			dst = s.appendKey(dst, t, len(t.IDs))
		}
	}
	return dst, count > 0
}

// appendKey names a table by its role and columns, and gives its new number of rows.
func (s *Shadow) appendKey(dst []byte, t *archive.Table, length int) []byte {
	dst = append(dst, byte(t.Role))
	dst = wire.AppendInt(dst, len(t.Columns))
	for _, c := range t.Columns {
		i, _ := s.a.SchemaIndex(c.Schema.Name)
		dst = wire.AppendInt(dst, i)
	}
	return wire.AppendInt(dst, length)
}
