package link

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/store"
)

// Ask sends a request, and turns the failure in its reply into an error.
func (g Game) Ask(ctx context.Context, r Request) (*Reply, error) {
	data, err := g(ctx, Encode(&r))
	if err != nil {
		return nil, err
	}
	reply := &Reply{}
	if err := Decode(data, reply); err != nil {
		return nil, err
	}
	switch {
	case reply.Absent:
		return nil, fault.New(store.ErrNotFound, "%s", reply.Failure)
	case reply.Failure != "":
		return nil, errors.New(reply.Failure)
	}
	return reply, nil
}

// Store returns a store of the game's slot, which the game reads on the caller's behalf.
func (g Game) Store(log bool) store.Store { return gameStore{g, log} }

type gameStore struct {
	game Game
	log  bool
}

func (s gameStore) one(ctx context.Context, op Op, name string) (store.Info, []byte, error) {
	reply, err := s.game.Ask(ctx, Request{Op: op, Name: name, Log: s.log})
	if err != nil {
		return store.Info{}, nil, err
	}
	if len(reply.Blobs) != 1 {
		return store.Info{}, nil, errors.New("the game did not describe the blob " + name)
	}
	return reply.Blobs[0], reply.Data, nil
}

func (s gameStore) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	info, data, err := s.one(ctx, GetBlob, name)
	return data, info.Version, err
}

func (s gameStore) Stat(ctx context.Context, name string) (store.Info, error) {
	info, _, err := s.one(ctx, StatBlob, name)
	return info, err
}

func (s gameStore) List(ctx context.Context, prefix string) ([]store.Info, error) {
	reply, err := s.game.Ask(ctx, Request{Op: ListBlobs, Name: prefix, Log: s.log})
	if err != nil {
		return nil, err
	}
	return reply.Blobs, nil
}

var errReadOnly = errors.New("the inspector only reads the game's slot")

func (gameStore) Put(context.Context, string, []byte, store.Condition) (store.Version, error) {
	return "", errReadOnly
}

func (gameStore) Delete(context.Context, string) error { return errReadOnly }
