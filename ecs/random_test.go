package ecs_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// TestMain seeds rapid, unless the command line does.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A trial does the same to a model and two worlds. The quiet one is never observed or loaded, so it takes
// every fast path. The busy one is observed, logged, has transient entities, and is replaced by its own saves.
type trial struct {
	model       *model
	quiet, busy *scheduled
	tracked     bool // the busy world's types are, and its slot captures every tick
	mirror      *mirror
	store       store.Store
	slot        *persist.Slot
	known       []ecs.Entity // the living, the dead and none
	looping     bool
	deferred    []func() // changes to the model that wait for the loop's end
	commands    []Assign
	sparks      []ecs.Entity            // the transient entities that the busy world has had
	lastSeen    []map[ecs.Entity]string // by each of its queries with Modified
}

func (r *trial) both(f func(*subject)) { f(r.quiet.subject); f(r.busy.subject) }

func (r *trial) expect(change func()) {
	if r.looping {
		r.deferred = append(r.deferred, change)
	} else {
		change()
	}
}

func (r *trial) entity(t *rapid.T) ecs.Entity {
	return r.known[len(r.known)-1-rapid.IntRange(0, min(len(r.known)-1, 11)).Draw(t, "entity")]
}

func (r *trial) fact(t *rapid.T, e ecs.Entity) fact {
	f := fact{kind: rapid.IntRange(0, kinds-1).Draw(t, "kind"), entity: e}
	if f.kind >= ownerKind {
		f.target = r.entity(t)
	}
	return f
}

func (r *trial) spawn(t *rapid.T, v int) {
	n := rapid.IntRange(1, 3).Draw(t, "n")
	var facts []fact
	for range rapid.IntRange(0, 4).Draw(t, "parts") {
		facts = append(facts, r.fact(t, ecs.Entity{}))
	}
	var born []ecs.Entity
	r.both(func(s *subject) {
		var parts []ecs.Part
		for _, f := range facts {
			parts = append(parts, s.part(f, v))
		}
		if n == 1 {
			born = append(born, s.Spawn(parts...))
		} else {
			s.SpawnBatch(n, func(_ int, e ecs.Entity) { born = append(born, e) }, parts...)
		}
	})
	if !slices.Equal(born[:n], born[n:]) || slices.Contains(r.known, born[0]) {
		t.Fatalf("the two worlds spawned %v, after %v", born, r.known)
	}
	r.known = append(r.known, born[:n]...)
	r.expect(func() {
		for _, e := range born[:n] {
			r.model.alive[e] = true
			for _, f := range facts {
				r.model.set(fact{f.kind, e, f.target}, v)
			}
		}
	})
}

func (r *trial) set(t *rapid.T, v int) {
	f := r.fact(t, r.entity(t))
	err := r.quiet.set(f, v)
	if refused := errors.Is(r.busy.set(f, v), ecs.ErrCycle); refused != (err != nil) || !r.looping && refused != r.model.cycle(f) {
		t.Fatalf("%v: refused is %v", f, refused)
	}
	if f.kind == parentKind && f.target.IsZero() {
		r.expect(func() { r.model.clear(f.kind, f.entity) })
	} else if err == nil {
		r.expect(func() { r.model.set(f, v) })
	}
}

func (r *trial) remove(t *rapid.T, v int) {
	f := r.fact(t, r.entity(t))
	if f.kind >= ownerKind && f.kind != parentKind && v%4 > 0 {
		r.both(func(s *subject) { s.unlink(f) })
		r.expect(func() { delete(r.model.values, f) })
	} else {
		r.both(func(s *subject) { s.clear(f.kind, f.entity) })
		r.expect(func() { r.model.clear(f.kind, f.entity) })
	}
}

func (r *trial) despawn(t *rapid.T, _ int) {
	e := r.entity(t)
	r.both(func(s *subject) { s.Despawn(e) })
	r.expect(func() { r.model.despawn(e) })
}

func (r *trial) batch(t *rapid.T, v int) {
	shape, kind := rapid.IntRange(-1, len(shapes)-1).Draw(t, "shape"), rapid.IntRange(0, tagKind).Draw(t, "kind")
	list := []ecs.Entity{r.entity(t), r.entity(t)}
	of := func(*subject) ecs.Selection { return ecs.Entities(list) }
	if shape >= 0 {
		list, of = r.model.matching(shape), func(s *subject) ecs.Selection { return s.queries[shape] }
	}
	var each func(ecs.Entity)
	switch v % 5 {
	case 0, 1:
		r.both(func(s *subject) { s.setBatch(kind, of(s), v) })
		each = func(e ecs.Entity) { r.model.set(fact{kind: kind, entity: e}, v) }
	case 2, 3:
		r.both(func(s *subject) { s.removeBatch(kind, of(s)) })
		each = func(e ecs.Entity) { r.model.clear(kind, e) }
	default:
		r.both(func(s *subject) { s.DespawnBatch(of(s)) })
		each = r.model.despawn
	}
	for _, e := range list {
		r.expect(func() { each(e) })
	}
}

func (r *trial) send(t *rapid.T, v int) {
	c := Assign{r.entity(t), v}
	r.both(func(s *subject) { s.assign.Send(c) })
	r.commands = append(r.commands, c)
}

func (r *trial) change(t *rapid.T) {
	changes := []func(*rapid.T, int){r.set, r.spawn, r.set, r.remove, r.set, r.despawn, r.batch, r.spawn, r.send, r.moveChild}
	changes[rapid.IntRange(0, len(changes)-1).Draw(t, "change")](t, rapid.IntRange(0, 99).Draw(t, "value"))
}

func (r *trial) loop(t *rapid.T) {
	for range r.quiet.all.All() {
		for range r.busy.all.Tables() {
			r.looping = true
			for range rapid.IntRange(1, 8).Draw(t, "changes") {
				r.change(t)
			}
			r.looping = false
			if got := r.busy.read(); !maps.Equal(got.alive, r.model.alive) || !maps.EqualFunc(got.values, r.model.values, func(_, _ int) bool { return true }) {
				t.Fatal("a structural change was seen inside the loop")
			}
			break
		}
		break
	}
	for _, change := range r.deferred {
		change()
	}
	r.deferred = nil
}

func (r *trial) update(t *rapid.T) {
	r.expectTick()
	r.both(func(s *subject) { s.Update(0) })
	for _, c := range r.commands {
		r.model.set(fact{kind: plainKind, entity: c.Entity}, c.N)
	}
	r.commands = nil
	if len(r.mirror.faults) > 0 || !maps.Equal(r.mirror.values, r.model.values) {
		t.Fatalf("observers know %v, and not %v; wrong events: %v", r.mirror.values, r.model.values, r.mirror.faults)
	}
	for shape, members := range r.mirror.members {
		if got, want := slices.SortedFunc(maps.Keys(members), ecs.Entity.Compare), r.model.matching(shape); !slices.Equal(got, want) {
			t.Fatalf("the observer of query %d knows %v, and not %v", shape, got, want)
		}
	}
}

func (r *trial) open(t *rapid.T, codec archive.Codec) {
	var err error
	var typeOptions []ecs.Option
	options := []persist.Option{persist.WithCodec(codec), persist.AlsoRead(jsoncodec.Codec)}
	if r.tracked { // So small a world is audited whole, and a write that was not announced is an error.
		typeOptions = append(typeOptions, ecs.Tracked())
		options = append(options, persist.EveryTick(), persist.OnError(func(err error) { t.Errorf("%v", err) }))
	}
	r.busy = newScheduled(r.model.ordered, typeOptions...)
	r.busy.setDoubling(r.quiet.double != nil)
	r.mirror = r.busy.mirror()
	r.sparks = nil
	r.lastSeen = make([]map[ecs.Entity]string, len(watchedKinds))
	r.slot, err = persist.Open(context.Background(), r.busy.World, r.store, "slot", options...)
	must(t, err)
}

// reload loads the busy world from a save of either world.
func (r *trial) reload(t *rapid.T) {
	from := rapid.SampledFrom([]*scheduled{r.quiet, r.busy}).Draw(t, "from")
	transfer(t, from.World, r.busy.World, rapid.SampledFrom(codecs).Draw(t, "codec"))
	clear(r.lastSeen)
}

// crash resumes in a new world from the blobs of the open slot, log and all.
func (r *trial) crash(t *rapid.T) {
	ctx := context.Background()
	must(t, r.slot.Flush(ctx))
	r.store = copyOfStore(t, r.store)
	must(t, r.slot.Close(ctx))
	r.open(t, rapid.SampledFrom(codecs).Draw(t, "codec"))
}

// sparkle does anything to a transient entity of the busy world.
func (r *trial) sparkle(t *rapid.T) {
	s, v := r.busy, rapid.IntRange(0, 99).Draw(t, "value")
	f := r.fact(t, ecs.Entity{})
	if len(r.sparks) == 0 || v%4 == 0 {
		r.sparks = append(r.sparks, s.SpawnTransient(s.part(f, v), s.plain.With(Plain{v})))
		return
	}
	f.entity = rapid.SampledFrom(r.sparks).Draw(t, "spark")
	if f.kind >= ownerKind && v%3 == 0 {
		f.target = rapid.SampledFrom(r.sparks).Draw(t, "target")
	}
	switch v % 8 {
	case 1:
		s.Despawn(f.entity)
	case 2:
		s.clear(f.kind, f.entity)
	default:
		_ = s.set(f, v) // A cycle is refused.
	}
}

func (r *trial) livingSparks(s *subject) (n int) {
	for _, e := range r.sparks {
		if s.Alive(e) {
			n++
		}
	}
	return n
}

// detour plays on from a snapshot, and then goes back to it.
func (r *trial) detour(t *rapid.T) {
	quiet, busy := r.quiet.Snapshot(nil), r.busy.Snapshot(nil)
	before, known, commands := r.model.clone(), len(r.known), slices.Clone(r.commands)
	want := text(t, r.quiet.World)
	steps := []func(*rapid.T){r.change, r.change, r.loop, r.update, r.sparkle, r.reschedule, r.crowd}
	for range 2 {
		for range rapid.IntRange(0, 8).Draw(t, "detour") {
			steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")](t)
		}
		r.quiet.Restore(quiet)
		r.busy.Restore(busy)
		r.model = before.clone()
		r.known, r.commands = r.known[:known], slices.Clone(commands)
		if got := text(t, r.busy.World); got != want {
			t.Fatalf("the restored world is\n%s\nand not\n%s", got, want)
		}
	}
}

// modified compares each query with Modified against the model as it was at that query's last loop.
func (r *trial) modified(t *rapid.T) {
	for i, kinds := range watchedKinds {
		now := map[ecs.Entity]string{}
		var want []ecs.Entity
		for e := range r.model.alive {
			if slices.ContainsFunc(kinds, func(kind int) bool { return !r.model.has(kind, e) }) {
				continue
			}
			for _, kind := range kinds {
				for _, target := range r.model.targets(kind, e) {
					now[e] += fmt.Sprint(kind, target, r.model.values[fact{kind, e, target}], ";")
				}
			}
			if now[e] != r.lastSeen[i][e] {
				want = append(want, e)
			}
		}
		q := r.busy.modified[i]
		count := q.Count()
		for _, e := range r.known {
			if q.Contains(e) != slices.Contains(want, e) {
				t.Fatalf("query %d is wrong on whether it contains %v", i, e)
			}
		}
		for range q.All() {
			break
		}
		all := keys(q.All())
		if got := saved(slices.Clone(all)); count != len(all) || !slices.Equal(slices.SortedFunc(slices.Values(got), ecs.Entity.Compare), slices.SortedFunc(slices.Values(want), ecs.Entity.Compare)) {
			t.Fatalf("query %d counts %d and finds %v modified, and not %v", i, count, got, want)
		}
		r.lastSeen[i] = now
	}
}

// parallel adds to each plain value the number of its entity's children.
func (r *trial) parallel(*rapid.T) {
	r.both(func(s *subject) {
		s.queries[0].Parallel(func(rows ecs.Table1[Plain]) {
			for i, e := range rows.Entities() {
				rows.Columns()[i].N += len(saved(slices.Collect(s.Children(e))))
				s.plain.MarkModified(e)
			}
		})
	})
	for _, e := range r.model.matching(0) {
		r.model.values[fact{kind: plainKind, entity: e}] += len(r.model.sources(parentKind, e))
	}
}

func (r *trial) check(t *rapid.T) {
	r.both(func(s *subject) {
		if got := s.read(); !maps.Equal(got.alive, r.model.alive) || !maps.Equal(got.values, r.model.values) || s.Len() != len(r.model.alive)+r.livingSparks(s) {
			t.Fatalf("the world holds %v, and the model %v", got, r.model)
		}
		for _, e := range r.known {
			got := [][]ecs.Entity{saved(keys(s.owner.Sources(e))), saved(keys(s.likes.Sources(e))), keys(s.likes.Targets(e)), saved(slices.Collect(s.Descendants(e)))}
			want := [][]ecs.Entity{r.model.sources(ownerKind, e), r.model.sources(likesKind, e), r.model.targets(likesKind, e), r.model.descendants(e)}
			if !reflect.DeepEqual(got, want) || s.Alive(e) != r.model.alive[e] {
				t.Fatalf("%v is related to %v, and not %v", e, got, want)
			}
		}
	})
	r.checkListings(t, r.quiet)
	r.checkListings(t, r.busy)
	for shape, q := range r.busy.queries {
		got, want := saved(keys(q.All())), r.model.matching(shape)
		if other := keys(r.quiet.queries[shape].All()); !slices.Equal(got, other) {
			t.Fatalf("query %d has the order %v after loading, and %v without", shape, got, other)
		}
		if slices.SortFunc(got, ecs.Entity.Compare); !slices.Equal(got, want) || q.Count() != len(keys(q.All())) {
			t.Fatalf("query %d finds %v and counts %d, and not %v", shape, got, q.Count(), want)
		}
	}
}

func TestWorldFollowsTheModelThroughLoopsSavesAndCrashes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &trial{model: newModel(), store: mem.New(), known: []ecs.Entity{{}}, tracked: rapid.Bool().Draw(t, "tracked")}
		r.model.ordered = rapid.Bool().Draw(t, "ordered")
		r.quiet = newScheduled(r.model.ordered)
		r.open(t, codecs[0])
		defer func() { _ = r.slot.Close(context.Background()) }()
		steps := []func(*rapid.T){
			r.change, r.loop, r.change, r.update, r.change, r.loop, r.change, r.change, r.reload, r.crash, r.update, r.change,
			r.sparkle, r.sparkle, r.detour, r.modified, r.parallel, r.reschedule, r.reloadAfterTick, r.crowd,
		}
		for range rapid.IntRange(30, 80).Draw(t, "steps") {
			steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")](t)
			r.check(t)
		}
		r.update(t)
		sameSave(t, r.busy.World, r.quiet.World)
	})
}
