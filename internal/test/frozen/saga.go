package frozen

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
)

// The saga is a second game, which is long enough for what format 2 adds. It is played to SagaTurn, goes back to
// SagaFork, and from there is played with other luck to SagaEnd.
const (
	SagaFork = 280
	SagaTurn = 300
	SagaEnd  = 330
	// SagaStep is the time of a tick. The saga is frozen at this pace, so that its first moments have been thinned out.
	SagaStep = 100 * time.Millisecond
)

// MessageTicks are those after which the frozen peers got a message. The later ones each cover many ticks.
var MessageTicks = []uint64{40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 53, 60, 130, 300}

type (
	// A realm has large rows, which are edited in place, shifted, grown and shrunk.
	realm struct {
		Grid   [2048]uint8
		Ledger map[string]int64
		Trail  []uint32
	}
	unit struct {
		Born uint64
		Name string
	}
	veteran struct{}
	gift    struct{ Gold int64 }
)

func (r *realm) step(tick, luck uint64) {
	r.Grid[(tick*37+luck)%2048] = uint8(tick)
	r.Ledger["day "+strconv.FormatUint(tick, 10)] = int64(tick + luck)
	delete(r.Ledger, "day "+strconv.FormatUint(tick-30, 10))
	r.Trail = slices.Insert(r.Trail, len(r.Trail)/3, uint32(tick*tick))
	if len(r.Trail) > 80 {
		r.Trail = r.Trail[1:]
	}
}

func unitOf(tick uint64) unit { return unit{tick, "unit " + strconv.FormatUint(tick, 10)} }

// A Saga is a world with the saga's types.
type Saga struct {
	*ecs.World
	Luck uint64 // 0 until it has gone back, and then 1

	realm   *ecs.Resource[realm]
	unit    *ecs.Component[unit]
	veteran *ecs.Component[veteran]
	gift    *ecs.Command[gift]
	rest    *ecs.System
	units   *ecs.Query1[unit]
}

// NewSaga returns an empty saga.
func NewSaga() *Saga {
	w := ecs.NewWorld()
	w.Hierarchy().KeepOrder()
	s := &Saga{
		World:   w,
		realm:   ecs.RegisterResource[realm](w, ecs.Name("Realm")),
		unit:    ecs.Register[unit](w, ecs.Name("Unit")),
		veteran: ecs.Register[veteran](w, ecs.Name("Veteran")),
		gift:    ecs.RegisterCommand[gift](w, ecs.Name("Gift")),
	}
	s.units = ecs.NewQuery1(s.unit)
	s.gift.Handle(func(g gift) { s.realm.Get().Ledger["gifts"] += g.Gold })
	w.AddSystem("live", s.live)
	s.rest = w.AddSystem("rest", func(*ecs.World) { s.realm.Get().Ledger["rest"]++ })
	return s
}

// Begin makes the world of tick 0, whose entity 1 is the parent of all units.
func (s *Saga) Begin() {
	s.Spawn()
	s.realm.Get().Ledger = map[string]int64{}
}

// live spawns a unit at every fifth tick, which is a veteran 13 ticks later, and dies after 42.
func (s *Saga) live(*ecs.World) {
	tick := s.Tick() + 1
	s.realm.Get().step(tick, s.Luck)
	for e, row := range s.units.All() {
		switch tick - row.Get().Born {
		case 13:
			s.veteran.Set(e, veteran{})
		case 42:
			s.Despawn(e)
		}
	}
	if tick%5 == 0 {
		s.Spawn(s.unit.With(unitOf(tick)), s.ChildOf(entity("1")))
	}
}

func resting(tick uint64) bool { return tick <= 100 || tick > 120 }

// Play gives the next tick its input, and runs it.
func (s *Saga) Play() {
	tick := s.Tick() + 1
	s.rest.SetEnabled(resting(tick))
	if tick%50 == 10 {
		s.gift.Send(gift{int64(tick)})
	}
	s.Update(SagaStep)
}

// Shared returns the types that the frozen messages replicate.
func (s *Saga) Shared() []ecs.Handle { return []ecs.Handle{s.realm, s.unit, s.veteran, s.Hierarchy()} }

// Young is what the second frozen peer sees: all but the veterans.
func (s *Saga) Young(e ecs.Entity) bool { return !s.veteran.Has(e) }

// Check compares the world with a tick of the saga, on the way after going back or on the first. What it expects owes
// nothing to the ECS or to any codec.
func (s *Saga) Check(tick uint64, afterGoingBack, withVeterans bool) error {
	want := realm{Ledger: map[string]int64{}}
	var wantUnits []string
	for t := uint64(1); t <= tick; t++ {
		var luck uint64
		if afterGoingBack && t > SagaFork {
			luck = 1
		}
		want.step(t, luck)
		if t%50 == 10 {
			want.Ledger["gifts"] += int64(t)
		}
		if resting(t) {
			want.Ledger["rest"]++
		}
		if age := tick - t; t%5 == 0 && age < 42 && (age < 13 || withVeterans) {
			wantUnits = append(wantUnits, fmt.Sprint(unitOf(t), age >= 13))
		}
	}
	if !reflect.DeepEqual(*s.realm.Get(), want) {
		return fmt.Errorf("the realm is not that of tick %d", tick)
	}
	var units []string
	for e := range s.Children(entity("1")) {
		units = append(units, fmt.Sprint(*s.unit.Get(e), s.veteran.Has(e)))
	}
	if !slices.Equal(units, wantUnits) || s.Len() != 1+len(units) {
		return fmt.Errorf("at tick %d the units are %q among %d entities, and not %q", tick, units, s.Len(), wantUnits)
	}
	return nil
}
