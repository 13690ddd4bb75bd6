package ecs

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// An Entity names one thing in a world. It is comparable, stays valid through saving and loading, and
// is never taken for a later entity with the same index. The zero value means none.
type Entity struct{ id storage.Entity }

// IsZero reports whether e means no entity.
func (e Entity) IsZero() bool { return e.id == 0 }

// IsTransient reports whether e came from [World.SpawnTransient].
func (e Entity) IsTransient() bool { return e.id.Transient() }

// Index returns a number that no other living entity has. It is small and from 1, but for a transient entity, whose
// indices are above 1<<31.
func (e Entity) Index() uint32 { return e.id.Index() }

// Generation returns how many entities had the index before e.
func (e Entity) Generation() uint32 { return e.id.Generation() }

// String gives "12" for index 12 in generation 0, and "12v3" in generation 3, as saves and tools do.
func (e Entity) String() string {
	if e.IsZero() {
		return "none"
	}
	s := strconv.FormatUint(uint64(e.Index()), 10)
	if e.Generation() > 0 {
		s += "v" + strconv.FormatUint(uint64(e.Generation()), 10)
	}
	return s
}

// Compare orders entities by index and then by generation, for [slices.SortFunc].
func (e Entity) Compare(other Entity) int { return e.id.Compare(other.id) }

// MarshalText returns what String does.
func (e Entity) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads what String returns. The entity need not be alive, so any result is safe to use.
func (e *Entity) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		*e = Entity{}
		return nil
	}
	first, second, versioned := strings.Cut(string(text), "v")
	index, err := strconv.ParseUint(first, 10, 32)
	var generation uint64
	if err == nil && versioned {
		generation, err = strconv.ParseUint(second, 10, 32)
	}
	if err != nil || index == 0 {
		return fmt.Errorf(`ecs: %.40q is not an entity; write one as "12", "12v3" or "none"`, text)
	}
	e.id = storage.Entity(generation<<32 | index)
	return nil
}

// entities views IDs as entities, which wrap one each and so have the same layout.
func entities(ids []storage.Entity) []Entity {
	return raw.Recast[Entity](ids)
}
