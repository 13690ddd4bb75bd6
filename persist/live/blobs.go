package live

import (
	"context"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/store"
)

// readSlot answers a request for blobs. The inspector sees those of the open slot, and nothing else in its stores.
func readSlot(ctx context.Context, s *slot.Slot, r *link.Request, reply *link.Reply) error {
	if s == nil {
		return errNoSlot
	}
	from := s.Store
	if r.Log && s.Log != nil {
		from = s.Log
	}
	if r.Op == link.ListBlobs {
		infos, err := from.List(ctx, r.Name)
		for _, info := range infos {
			if belongs(info.Name, s) {
				reply.Blobs = append(reply.Blobs, info)
			}
		}
		return err
	}
	if !belongs(r.Name, s) {
		return fmt.Errorf("%q is no part of the game's slot: %w", r.Name, store.ErrNotFound)
	}
	info := store.Info{Name: r.Name}
	var err error
	if r.Op == link.StatBlob {
		info, err = from.Stat(ctx, r.Name)
	} else {
		reply.Data, info.Version, err = from.Get(ctx, r.Name)
	}
	reply.Blobs = []store.Info{info}
	return err
}

func belongs(name string, s *slot.Slot) bool {
	blob, ok := slot.ParseBlob(name)
	return name == s.Name || ok && blob.Slot == s.Name
}
