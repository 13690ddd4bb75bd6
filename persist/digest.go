package persist

import (
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// Digest returns a hash of everything that a save of the world would hold: the tick, entities and their order,
// components, relations, resources, waiting commands, and data of types that the game does not know. It is equal for
// equal saved state, on every platform, so two machines can compare it to find that they have drifted apart.
//
// Transient state does not count, nor does a type that is registered and has no values. The digest detects
// accidents, and is no defence against a cheat. Call it between ticks. It fails if the world could not be saved.
func Digest(w *ecs.World) (uint64, error) {
	digest, err := digestOf(w)
	if err != nil {
		return 0, fmt.Errorf("persist: digest: %w", err)
	}
	return digest, nil
}

func digestOf(w *ecs.World) (uint64, error) {
	b, err := binding.Of(w)
	if err != nil {
		return 0, err
	}
	if b.World.Busy() {
		return 0, errDigestBusy
	}
	if b.World.Torn {
		return 0, errTorn
	}
	b.World.Commands.Admit()
	digest, _, err := b.Digest()
	return digest, err
}

var errDigestBusy = errors.New("it was called inside a tick or a query loop; call it between ticks")
