package govalue

import (
	"encoding/binary"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// isLocation reports whether t is *time.Location. It goes by name, since a mention of either type in
// reflection would link the parser and formatter of times into every game.
func isLocation(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().PkgPath() == "time" && t.Elem().Name() == "Location"
}

// isTime reports whether t is time.Time or is defined as one, so that its fields are that package's.
func isTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 3 && t.Field(2).PkgPath == "time" && isLocation(t.Field(2).Type)
}

// A moment stands in for a time.Time, whose own marshalers drop the name of its location.
type moment struct {
	Unix     int64
	Nanos    uint32
	Location string // "Europe/Paris" or "Local"; empty for UTC and fixed zones
	Zone     string // "CET"
	Offset   int32  // seconds east of UTC
}

var timeEncoding = Encoding{
	StandIn: reflect.TypeFor[moment](),
	To: func(value, standIn raw.Pointer) error {
		*raw.As[moment](standIn) = momentOf(*raw.As[time.Time](value))
		return nil
	},
	From: func(standIn, value raw.Pointer) (err error) {
		*raw.As[time.Time](value), err = raw.As[moment](standIn).time()
		return err
	},
}

// A location is saved as a moment in it.
var locationEncoding = Encoding{
	StandIn: reflect.TypeFor[*moment](),
	To: func(value, standIn raw.Pointer) error {
		if l := *raw.As[*time.Location](value); l != nil {
			*raw.As[*moment](standIn) = new(momentOf(time.Unix(0, 0).In(l)))
		}
		return nil
	},
	From: func(standIn, value raw.Pointer) error {
		m := *raw.As[*moment](standIn)
		if m == nil {
			return nil
		}
		t, err := m.time()
		*raw.As[*time.Location](value) = t.Location()
		return err
	},
}

func momentOf(t time.Time) moment {
	zone, offset := t.Zone()
	m := moment{t.Unix(), uint32(t.Nanosecond()), t.Location().String(), zone, int32(offset)}
	if t.Location() == time.Local {
		m.Location = "Local"
	} else if start, end := t.ZoneBounds(); m.Location == zone && start.IsZero() && end.IsZero() {
		m.Location = ""
	}
	return m
}

// time keeps the instant and the reading of the clock, whatever this machine knows of the location.
func (m *moment) time() (time.Time, error) {
	if m.Nanos >= 1e9 {
		return time.Time{}, errors.New("its Nanos are a second or more")
	}
	t := time.Unix(m.Unix, int64(m.Nanos))
	if m.Location == "" && m.Zone == "UTC" && m.Offset == 0 {
		return t.UTC(), nil
	}
	place := findPlace(moment{Location: m.Location, Zone: m.Zone, Offset: m.Offset})
	if place.known != nil {
		if zone, offset := t.In(place.known).Zone(); zone == m.Zone && offset == int(m.Offset) {
			return t.In(place.known), nil
		}
	}
	return t.In(place.fixed), nil
}

// A place is a saved location as this machine knows it, if it does, and as a fixed zone of that name.
type place struct{ known, fixed *time.Location }

// places spares reading the zone database for each value, and lets loaded times compare with ==.
var places struct {
	sync.Mutex
	found map[moment]place
}

func findPlace(m moment) place {
	const most = 4096
	places.Lock()
	defer places.Unlock()
	p, ok := places.found[m]
	if ok {
		return p
	}
	p.fixed = time.FixedZone(m.Zone, int(m.Offset))
	if m.Location != "" {
		p.known, _ = time.LoadLocation(m.Location) // a browser has no zone database
		if named, err := time.LoadLocationFromTZData(m.Location, oneZone(m.Zone, m.Offset)); err == nil {
			p.fixed = named
		}
	}
	if places.found == nil || len(places.found) >= most {
		places.found = map[moment]place{}
	}
	places.found[m] = p
	return p
}

// oneZone returns the TZif file (RFC 8536) of a location that is always in one zone. Unlike
// time.FixedZone, it keeps the two names apart, so that the next save still names the location.
func oneZone(zone string, offset int32) []byte {
	file := append([]byte("TZif"), make([]byte, 16+4*4)...) // version 1, with no transitions or leap seconds
	for _, n := range []uint32{1, uint32(len(zone) + 1), uint32(offset)} {
		file = binary.BigEndian.AppendUint32(file, n)
	}
	return append(append(append(file, 0, 0), zone...), 0)
}
