package ecs_test

import (
	"iter"
	"strconv"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

// A visit takes the pointers that a query of any arity yields for one entity.
type visit func(ecs.Entity, ...*Plain)

// An arity drives a query of some number of components.
type arity struct {
	rows, tables, first func(visit)
	count               func() int
}

// at returns row i of each column, or nil where the column is.
func at(i int, columns ...[]Plain) []*Plain {
	values := make([]*Plain, len(columns))
	for j, column := range columns {
		if column != nil {
			values[j] = &column[i]
		}
	}
	return values
}

func all[T any](values ...T) []T { return values }

// drive needs functions that unpack a row, a table and the first entity, since their results differ in number.
func drive[R any, T interface{ Entities() []ecs.Entity }](q interface {
	All() iter.Seq2[ecs.Entity, R]
	Tables() iter.Seq[T]
	Count() int
}, row func(R) []*Plain, columns func(T) [][]Plain, first func(visit)) arity {
	return arity{
		rows: func(v visit) {
			for e, r := range q.All() {
				v(e, row(r)...)
			}
		},
		tables: func(v visit) {
			for t := range q.Tables() {
				for i, e := range t.Entities() {
					v(e, at(i, columns(t)...)...)
				}
			}
		},
		first: first, count: q.Count,
	}
}

func arities(c []*ecs.Component[Plain], f ...ecs.Filter) []arity {
	type p = Plain
	q1 := ecs.NewQuery1(c[0], f...)
	q2 := ecs.NewQuery2(c[0], c[1], f...)
	q3 := ecs.NewQuery3(c[0], c[1], c[2], f...)
	q4 := ecs.NewQuery4(c[0], c[1], c[2], c[3], f...)
	q5 := ecs.NewQuery5(c[0], c[1], c[2], c[3], c[4], f...)
	q6 := ecs.NewQuery6(c[0], c[1], c[2], c[3], c[4], c[5], f...)
	q7 := ecs.NewQuery7(c[0], c[1], c[2], c[3], c[4], c[5], c[6], f...)
	q8 := ecs.NewQuery8(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], f...)
	return []arity{
		drive(q1, func(r ecs.Row1[p]) []*p { return all(r.Get()) },
			func(t ecs.Table1[p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q1.First()) }),
		drive(q2, func(r ecs.Row2[p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table2[p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q2.First()) }),
		drive(q3, func(r ecs.Row3[p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table3[p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q3.First()) }),
		drive(q4, func(r ecs.Row4[p, p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table4[p, p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q4.First()) }),
		drive(q5, func(r ecs.Row5[p, p, p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table5[p, p, p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q5.First()) }),
		drive(q6, func(r ecs.Row6[p, p, p, p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table6[p, p, p, p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q6.First()) }),
		drive(q7, func(r ecs.Row7[p, p, p, p, p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table7[p, p, p, p, p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q7.First()) }),
		drive(q8, func(r ecs.Row8[p, p, p, p, p, p, p, p]) []*p { return all(r.Get()) },
			func(t ecs.Table8[p, p, p, p, p, p, p, p]) [][]p { return all(t.Columns()) }, func(v visit) { v(q8.First()) }),
	}
}

func TestEveryArityYieldsItsOwnValuesByRowAndByTable(t *testing.T) {
	for _, sparse := range []int{0, 0b1, 0b10100100, 0b11111111} {
		w := ecs.NewWorld()
		var c []*ecs.Component[Plain]
		for i := range 8 {
			opts := []ecs.Option{ecs.Name("c" + strconv.Itoa(i))}
			if sparse>>i&1 == 1 {
				opts = append(opts, ecs.Sparse())
			}
			c = append(c, ecs.Register[Plain](w, opts...))
		}
		masks := map[ecs.Entity]int{}
		for mask := range 512 { // each set of components, twice
			e := w.Spawn()
			masks[e] = mask
			for i := range c {
				if mask>>i&1 == 1 {
					c[i].Set(e, Plain{mask*8 + i})
				}
			}
		}
		for optional, filters := range [][]ecs.Filter{nil, {ecs.Optional(c[0])}} {
			for i, a := range arities(c, filters...) {
				required := (1<<(i+1) - 1) &^ optional
				var seen []ecs.Entity
				check := func(e ecs.Entity, values ...*Plain) {
					seen = append(seen, e)
					for j, v := range values {
						if v != c[j].Get(e) || v != nil && v.N != masks[e]*8+j || masks[e]&required != required || len(values) != i+1 {
							t.Fatalf("sparse %b, arity %d: value %d of %v is %v", sparse, i+1, j, e, v)
						}
					}
				}
				a.rows(check)
				n := len(seen)
				a.tables(check)
				a.first(check)
				equal(t, seen[n:], append(seen[:n:n], seen[0]))
				distinct := map[ecs.Entity]bool{}
				for _, e := range seen {
					distinct[e] = true
				}
				want := 512 >> (i + 1 - optional)
				equal(t, []int{n, len(distinct), a.count()}, []int{want, want, want})
			}
		}
	}
}

func TestFirstOfAnEmptyQueryIsNone(t *testing.T) {
	s := newSubject()
	e := s.Spawn(s.plain.With(Plain{}))
	first, p, l := ecs.NewQuery2(s.plain, s.loose).First()
	equal(t, []bool{first.IsZero(), p == nil, l == nil, s.queries[0].Contains(e), s.queries[2].Contains(e)}, []bool{true, true, true, true, false})
}

func TestTheSmallerSideDrivesAJoin(t *testing.T) {
	s := newSubject()
	a, b := s.Spawn(s.plain.With(Plain{})), s.Spawn(s.plain.With(Plain{}))
	s.Spawn(s.plain.With(Plain{}))
	s.loose.SetBatch(ecs.Entities{b, a}, Loose{})
	q := ecs.NewQuery2(s.plain, s.loose)
	equal(t, keys(q.All()), all(b, a))
	s.SpawnBatch(2, nil, s.loose.With(Loose{}))
	equal(t, keys(q.All()), all(a, b))
}

func TestBatchesGiveEachEntityItsOwnCopy(t *testing.T) {
	s := newSubject()
	target, shared := s.Spawn(), []int{0}
	spawn := func() { s.SpawnBatch(3, nil, s.boxed.With(Boxed{shared}), s.likes.To(target, Likes{shared})) }
	q := ecs.NewQuery1(s.boxed)
	for _, change := range []func(){spawn, func() { s.boxed.SetBatch(q, Boxed{shared}) }, func() {
		for range s.all.All() {
			spawn()
			break
		}
	}} {
		change()
		for e, row := range q.All() {
			row.Get().N[0]++
			s.likes.Get(e, target).N[0]++
		}
		equal(t, shared, []int{0})
	}
	var got []int
	for e, row := range q.All() {
		got = append(got, row.Get().N[0], s.likes.Get(e, target).N[0])
	}
	equal(t, got, []int{2, 3, 2, 3, 2, 3, 1, 1, 1, 1, 1, 1})
}

func TestSpawnBatchLetsEachEntityDiffer(t *testing.T) {
	s := newSubject()
	s.SpawnBatch(0, nil, s.plain.With(Plain{}))
	s.SpawnBatch(3, func(i int, e ecs.Entity) {
		s.plain.Get(e).N += i
		s.loose.Set(e, Loose{i})
	}, s.plain.With(Plain{10}))
	var got []int
	for _, row := range ecs.NewQuery2(s.plain, s.loose).All() {
		p, l := row.Get()
		got = append(got, p.N, l.N)
	}
	equal(t, got, []int{10, 0, 11, 1, 12, 2})
}

func TestEntityTextRoundTripsAndRefusesNonsense(t *testing.T) {
	for _, text := range []string{"none", "12", "12v3", "4294967295v4294967295"} {
		var e ecs.Entity
		must(t, e.UnmarshalText([]byte(text)))
		got, err := e.MarshalText()
		must(t, err)
		equal(t, string(got), text)
		s := newSubject()
		for kind := range kinds {
			must(t, s.set(fact{kind, e, e}, 1))
		}
		equal(t, s.read(), newModel())
	}
	for _, text := range []string{"", "0", "0v1", "v1", "1v", "-1", "1v2v3", "4294967296", " 1"} {
		if err := new(ecs.Entity).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
