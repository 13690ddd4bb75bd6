//go:build !js

package persist_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/internal/test/simdisk"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	_ "github.com/cairn-ecs/cairn/store/file"
)

var (
	crashPoints = flag.Int("crashes", 10_000, "how many losses of power to recover from")
	crashSeed   = flag.Uint64("crashseed", 0, "the seed of the first script")
)

// scaled returns a quarter of n in a short run. The race detector gets one, since it makes these tests ten times slower.
func scaled(n int) int {
	if testing.Short() {
		return n / 4
	}
	return n
}

// A crashState is a state of the slot in the model. The world is that of an uninterrupted game at the tick.
type crashState struct{ tick, version int }

var crashAbsent = crashState{-1, 0}

// A crashSetup is how one script, and the recoveries from it, reach the slot.
type crashSetup struct {
	seed                     uint64
	locks, twoStores, faulty bool
	failOneIn                int           // of the writes to a faulty disk
	failure                  syscall.Errno // of those; unlike a quota, ENOSPC can come after the rename
	history                  int
	compacts                 bool                          // the slot has so little room, and so few blobs, that it is often compacted
	room                     int64                         // of the stores, if they can fill
	everyHistory             bool                          // the history is checked at every crash point, and not at one in 20
	wrap                     func(store.Store) store.Store // puts a fault of the program's between it and the stores
	omit                     func(simdisk.Op) bool         // the syncs that a faulty program would leave out
}

func (s crashSetup) on(disk *simdisk.Disk) (store.Store, []persist.Option) {
	in := func(dir string) store.Store {
		files := vfs.FileStore(disk, dir)
		if s.room > 0 {
			files = withQuota(files, roomOf(s.room))
		}
		if s.wrap != nil {
			files = s.wrap(files)
		}
		if s.locks {
			return files
		}
		return unlocked{files}
	}
	tuning := slot.Tuning{ChunkBytes: 300, ChunkWait: time.Hour, FoldChunks: 3, Backoff: time.Microsecond}
	keep := persist.KeepHistory(s.history)
	if s.compacts {
		tuning.FoldChunks, tuning.MaxBlobs = 12, 6
		keep = persist.HistoryBytes(int64(3000 + 3000*s.history))
	}
	opts := []persist.Option{persist.EveryTick(), keep, persist.OnError(func(error) {}), persist.Tune(tuning)}
	if s.twoStores {
		opts = append(opts, persist.WithLog(in("/var/log")))
	}
	return in("/home/game/saves"), opts
}

// A crashPoint is a disk after a loss of power, or after the end of a process, and the states it may hold.
type crashPoint struct {
	disk    *simdisk.Disk
	killed  bool
	allowed []crashState
	during  string
}

// A crashRun is one process. It notes a crash point before each operation that changes its disk.
type crashRun struct {
	crashSetup
	t     *testing.T
	r     *rand.Rand
	store store.Store
	opts  []persist.Option

	mu              sync.Mutex
	dice            *rand.Rand
	allowed         []crashState  // from the last that was acknowledged to the last that was begun
	live            *persist.Slot // while its status says which of those is acknowledged
	open            bool          // a slot is, so a faulty disk fails
	doing           string
	points          []crashPoint
	floors, gaveWay int // how often a floor was raised, and history deleted for room
}

func newCrashRun(t *testing.T, setup crashSetup, r *rand.Rand, from crashPoint) *crashRun {
	run := &crashRun{crashSetup: setup, t: t, r: r, dice: rand.New(rand.NewPCG(r.Uint64(), 0)), allowed: from.allowed}
	run.store, run.opts = setup.on(from.disk)
	from.disk.Before = func(op simdisk.Op) error { return run.before(from.disk, op) }
	return run
}

func (c *crashRun) before(disk *simdisk.Disk, op simdisk.Op) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live != nil {
		durable := int(c.live.Status().Tick)
		c.allowed = c.allowed[slices.IndexFunc(c.allowed, func(s crashState) bool { return s.tick == durable }):]
	}
	if op.Kind == "sync" && strings.Contains(op.Path, ".wal.") && strings.Contains(op.Path, ".000000000000") {
		c.floors++
	}
	if op.Writes() || op.Kind == "end" {
		point := crashPoint{disk.Crash(c.dice), false, slices.Clip(c.allowed), fmt.Sprint(c.doing, ", before ", op)}
		c.points = append(c.points, point)
		// Without locks, nothing tells a process to sync the store that it does not write to first.
		if op.Kind == "syncdir" && c.dice.IntN(40) == 0 && !c.faulty && (c.locks || !c.twoStores) {
			point.disk, point.killed = disk.Kill(), true
			c.points = append(c.points, point)
		}
	}
	switch {
	case c.omit != nil && c.omit(op):
		return simdisk.ErrSkip
	case c.faulty && c.open && op.Writes() && c.dice.IntN(c.failOneIn) == 0:
		return c.failure
	}
	return nil
}

func (c *crashRun) update(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// begin adds a state that may be written from now on.
func (c *crashRun) begin(doing string, s crashState) {
	c.update(func() { c.doing, c.allowed = doing, append(c.allowed, s) })
}

// acknowledge makes the last state the only one allowed.
func (c *crashRun) acknowledge(live *persist.Slot) {
	c.update(func() { c.allowed, c.live = c.allowed[len(c.allowed)-1:], live })
}

// atomically makes a call that replaces the slot's state, and is durable on return.
func (c *crashRun) atomically(doing string, s crashState, call func() error) error {
	c.begin(doing, s)
	err := call()
	if err == nil {
		c.acknowledge(nil)
	}
	return err
}

func (c *crashRun) options(version int) []persist.Option {
	return append(slices.Clip(c.opts), persist.Game("churn", version), persist.OnError(func(err error) {
		if strings.Contains(err.Error(), "history was deleted") {
			c.update(func() { c.gaveWay++ })
		}
	}))
}

// step does one thing that a game might.
func (c *crashRun) step(mustPlay bool) error {
	ctx, version := c.t.Context(), 1
	for _, s := range c.allowed {
		version = max(version, s.version)
	}
	opts := c.options(version)
	other := crashState{c.r.IntN(12), version}
	switch choice := c.r.IntN(13); {
	case mustPlay || choice < 6:
		return c.play("play", version, nil)
	case choice == 6:
		return c.play("migrate", version+1, nil)
	case choice == 7:
		return c.play("manual", version, persist.Manual())
	case choice == 8:
		moments, _ := persist.History(ctx, c.store, "w", opts...)
		if len(moments) == 0 {
			return nil
		}
		return c.play("rewind", version, persist.At(moments[c.r.IntN(len(moments))]))
	case choice == 12: // The next play upgrades this log.
		return c.play("format 1", version, persist.WithCodec(ownCodec{archive.Binary}))
	case choice == 9:
		return c.atomically("delete", crashAbsent, func() error { return persist.Delete(ctx, c.store, "w", opts...) })
	case choice == 10:
		return c.atomically("save", other, func() error { return persist.Save(ctx, newChurn().run(other.tick).World, c.store, "w", opts...) })
	}
	data, err := persist.Export(ctx, leftSlot(c.t, 1, 5, persist.Game("churn", version)), "w")
	noError(c.t, err)
	return c.atomically("import", crashState{15, version}, func() error { return persist.Import(ctx, newChurn().World, c.store, "w", data, opts...) })
}

func (c *crashRun) play(doing string, version int, extra persist.Option) error {
	ctx, game := c.t.Context(), newChurn()
	opts := c.options(version)
	if extra != nil {
		opts = append(opts, extra)
	}
	if version > 1 {
		persist.MigrateWorld(game.World, version, func(*ecs.World) func() error { return func() error { return nil } })
	}
	c.update(func() { c.doing = "open to " + doing })
	slot, err := persist.Open(ctx, game.World, c.store, "w", opts...)
	if err != nil {
		return err
	}
	defer persist.Abandon(slot)
	defer c.update(func() { c.live, c.open = nil, false })
	now := func() crashState { return crashState{int(game.Tick()), version} }
	if doing == "play" && !slot.Fresh() { // its status calls what it found durable
		c.update(func() {
			c.allowed = slices.DeleteFunc(slices.Clone(c.allowed), func(s crashState) bool { return s.tick != now().tick })
		})
	}
	c.begin(doing, now())
	c.update(func() { c.open = true })
	wait := func(call func() error) error {
		// On a store that stays full, more tries would only multiply the same crash points, and their recoveries.
		for tries, full := 0, 0; tries < 50 && full < 5; tries++ {
			if err = call(); err == nil {
				c.acknowledge(slot)
				break
			}
			if errors.Is(err, persist.ErrFull) {
				full++
			}
		}
		return err
	}
	flush, save := func() error { return slot.Flush(ctx) }, func() error { return slot.Save(ctx) }
	if doing == "manual" {
		flush = save
	}
	steps := c.r.IntN(14)
	if c.compacts {
		steps *= 3
	}
	for ; steps > 0 && err == nil; steps-- {
		switch c.r.IntN(17) {
		case 16:
			err = c.goBack(game, version, func() error { return wait(flush) })
		case 0, 1, 2:
			err = wait(flush)
		case 3:
			err = wait(save)
		case 4, 5:
			slot.Commit()
		case 6:
			c.update(func() { c.live = nil })
			c.begin("reset", crashState{0, version})
			game.Reset()
			err = wait(flush)
		default:
			c.begin(doing, crashState{int(game.Tick()) + 1, version})
			game.run(1)
		}
	}
	switch {
	case err != nil || !c.faulty && c.r.IntN(3) == 0:
		return err
	case c.faulty || doing == "manual":
		return wait(save)
	}
	// A Close that fails is not repeated: the second would do nothing, and return nil.
	if err := slot.Close(ctx); err != nil {
		return err
	}
	c.acknowledge(slot)
	return nil
}

// goBack loads an earlier moment into the world of an open slot.
func (c *crashRun) goBack(game churn, version int, flush func() error) error {
	ctx, opts := c.t.Context(), c.options(version)
	moments, _ := persist.History(ctx, c.store, "w", opts...)
	if len(moments) == 0 {
		return nil
	}
	to := moments[c.r.IntN(len(moments))]
	c.update(func() { c.live = nil })
	if _, err := persist.Load(ctx, game.World, c.store, "w", append(opts, persist.At(to))...); err != nil && !errors.Is(err, persist.ErrNotFound) {
		return err
	}
	c.begin("go back", crashState{int(game.Tick()), version})
	return flush()
}

// A crashHarness recovers from crash points, and compares with the model.
type crashHarness struct {
	t       *testing.T
	digests map[int]uint64
	count   map[string]int
	total   int
}

// script runs a process from a point, and then checks each of its own. From some it starts another.
func (h *crashHarness) script(setup crashSetup, r *rand.Rand, from crashPoint, depth int) error {
	run := newCrashRun(h.t, setup, r, from)
	for i := range []int{8, 1, 1}[depth] {
		if err := run.step(depth > 0 && r.IntN(3) > 0); err != nil {
			if errors.Is(err, persist.ErrFull) {
				break // What is kept for good has filled the store.
			}
			return fmt.Errorf("step %d, %s: %w", i, run.doing, err)
		}
	}
	_ = run.before(from.disk, simdisk.Op{Kind: "end"})
	h.count["compaction"] += run.floors
	h.count["giving way"] += run.gaveWay
	for _, point := range run.points {
		err := h.check(setup, point)
		if err == nil && (r.IntN(20) == 0 || setup.everyHistory) {
			err = h.checkHistory(setup, point, r)
		}
		if !point.killed {
			h.total++
			h.count[strings.Split(point.during, ",")[0]]++
		}
		if err == nil && depth < 2 && (point.killed || r.IntN(150) == 0) {
			h.count["recovery"]++
			err = h.script(setup, r, point, depth+1)
		}
		if err != nil {
			return fmt.Errorf("crash in %s (only the process: %v):\n%w", point.during, point.killed, err)
		}
	}
	return nil
}

func (h *crashHarness) check(setup crashSetup, point crashPoint) error {
	s, opts := setup.on(point.disk)
	game, found := newChurn(), crashAbsent
	_, err := persist.Load(h.t.Context(), game.World, s, "w", opts...)
	list, listErr := persist.List(h.t.Context(), s, "", opts...)
	switch absent := errors.Is(err, persist.ErrNotFound); {
	case listErr != nil || err != nil && !absent:
		return errors.Join(err, listErr)
	case absent != (len(list) == 0) || !absent && list[0].Tick != game.Tick():
		return fmt.Errorf("the slot is listed as %v, and loads at tick %d with %w", list, game.Tick(), err)
	case !absent:
		found = crashState{int(game.Tick()), list[0].Version}
		if err := h.checkWorld(game); err != nil {
			return err
		}
	}
	if !slices.Contains(point.allowed, found) {
		return fmt.Errorf("the slot holds %v, and may hold only %v", found, point.allowed)
	}
	return nil
}

func (h *crashHarness) checkWorld(game churn) error {
	tick := int(game.Tick())
	if h.digests[tick] == 0 {
		h.digests[tick] = digest(h.t, newChurn().run(tick).World)
	}
	if digest(h.t, game.World) != h.digests[tick] {
		return fmt.Errorf("the world is not the one of tick %d", tick)
	}
	return nil
}

// checkHistory requires that a crash leaves no gap in the past either, and loads a moment of it.
func (h *crashHarness) checkHistory(setup crashSetup, point crashPoint, r *rand.Rand) error {
	ctx := h.t.Context()
	s, opts := setup.on(point.disk)
	moments, err := persist.History(ctx, s, "w", opts...)
	if errors.Is(err, persist.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	game := newChurn()
	if _, err := persist.Load(ctx, game.World, s, "w", append(opts, persist.At(moments[r.IntN(len(moments))]))...); err != nil {
		return err
	}
	if !setup.twoStores {
		found, err := history.Read(ctx, &slot.Slot{Store: s, Name: "w"}, history.Options{Thorough: true})
		if err != nil || len(found.Damage) > 0 {
			return errors.Join(err, fmt.Errorf("the history is damaged: %v; the store holds %v", found.Damage, storeNames(h.t, s, "w")))
		}
	}
	return h.checkWorld(game)
}

// crashUntil runs seeded scripts until it has recovered from enough crash points, or failed to. What a script
// comes to do depends on scheduling, so it goes on for a while if one of the wanted activities has not come up.
func crashUntil(t *testing.T, points int, spoil func(*crashSetup), wanted ...string) (*crashHarness, error) {
	h := &crashHarness{t: t, digests: map[int]uint64{}, count: map[string]int{}}
	missing := func(doing string) bool { return h.count[doing] == 0 }
	for seed := *crashSeed; h.total < points || slices.ContainsFunc(wanted, missing); seed++ {
		if h.total > points+50_000 {
			return h, fmt.Errorf("no crash came during %s", wanted[slices.IndexFunc(wanted, missing)])
		}
		setup := crashSetup{seed: seed, locks: seed%2 == 0, twoStores: seed%3 == 2, faulty: seed%5 == 4, history: []int{0, 1, 3, 0}[seed/2%4]}
		setup.failOneIn = 25
		setup.failure = []syscall.Errno{syscall.EIO, syscall.ENOSPC}[seed/10%2]
		setup.compacts = seed%7 < 3
		if seed%7 == 3 || seed%7 == 1 {
			setup.room = 12_000
		}
		if spoil != nil {
			spoil(&setup)
		}
		disk := simdisk.New()
		disk.Tick = []time.Duration{0, 2 * time.Second}[seed/3%2]
		if err := h.script(setup, rand.New(rand.NewPCG(seed, 1)), crashPoint{disk: disk, allowed: []crashState{crashAbsent}}, 0); err != nil {
			return h, fmt.Errorf("%+v: %w", setup, err)
		}
	}
	return h, nil
}

func TestLossOfPowerLeavesAWholeAcknowledgedTick(t *testing.T) {
	h, err := crashUntil(t, scaled(*crashPoints), nil,
		"play", "migrate", "manual", "rewind", "reset", "delete", "save", "import", "open to play", "recovery", "go back", "format 1", "compaction")
	noError(t, err)
	t.Logf("%d crash points: %v", h.total, h.count)
}

func TestLossOfPowerIsHarmlessWhileHistoryGivesWay(t *testing.T) {
	h, err := crashUntil(t, *crashPoints/10, func(s *crashSetup) { s.room, s.history, s.everyHistory = 8000, 3, true }, "giving way")
	noError(t, err)
	t.Logf("%d crash points: %v", h.total, h.count)
}

// Some faults need several failures in a row, such as that of a sync and then that of the put which would repeat it.
func TestLossOfPowerIsHarmlessOnADiskThatIsOftenFull(t *testing.T) {
	h, err := crashUntil(t, scaled(*crashPoints/4), func(s *crashSetup) {
		s.faulty = true
		s.failOneIn = 12
		s.failure = syscall.ENOSPC
		s.compacts = s.seed%7 < 6
	}, "compaction", "giving way")
	noError(t, err)
	t.Logf("%d crash points: %v", h.total, h.count)
}

// In this script the sync of a new folder fails, and then so does its removal.
func TestNothingIsBuiltOnAFolderThatWasNeverSynced(t *testing.T) {
	defer func(seed uint64) { *crashSeed = seed }(*crashSeed)
	*crashSeed = 2049
	_, err := crashUntil(t, 1, nil)
	noError(t, err)
}

func TestCrashHarnessNoticesAMissingSync(t *testing.T) {
	for name, omit := range map[string]func(simdisk.Op) bool{
		"of chunks":      func(op simdisk.Op) bool { return op.Kind == "sync" && strings.Contains(op.Path, ".wal.") },
		"of checkpoints": func(op simdisk.Op) bool { return op.Kind == "sync" && !strings.Contains(op.Path, ".wal.") },
		"of the folder":  func(op simdisk.Op) bool { return op.Kind == "syncdir" && strings.HasSuffix(op.Path, "saves") },
		"of its parent":  func(op simdisk.Op) bool { return op.Kind == "syncdir" && strings.HasSuffix(op.Path, "game") },
	} {
		if _, err := crashUntil(t, 3000, func(s *crashSetup) { s.omit = omit }); err == nil {
			t.Errorf("nothing was lost without the sync %s", name)
		}
	}
}

// deletingEarly makes a program delete the inputs of a compaction before it puts the output.
func deletingEarly(s store.Store) store.Store {
	return storehook.Wrap(s, true, func(c storehook.Call) error {
		if output, ok := slot.ParseBlob(c.Name); ok && c.Op == "put" && output.Compacted() {
			infos, _ := s.List(c.Ctx, "")
			for _, info := range infos {
				if b, _ := slot.ParseBlob(info.Name); b.Chunk && b.Lineage == output.Lineage && b.First() >= output.First() && b.Seq <= output.Seq {
					_ = s.Delete(c.Ctx, info.Name)
				}
			}
		}
		return c.Run(c.Ctx)
	})
}

func TestCrashHarnessNoticesInputsThatAreDeletedTooEarly(t *testing.T) {
	_, err := crashUntil(t, 3000, func(s *crashSetup) {
		s.compacts = true
		s.wrap = deletingEarly
	})
	if err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %v", err)
	}
}
