package main

import (
	"context"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/store/mem"
)

// addSaga plays the saga in real time, which takes 35 seconds. It adds its slot as a crash would leave it, and that
// slot's export.
func (f folder) addSaga(ctx context.Context) {
	saga, s := frozen.NewSaga(), mem.New()
	const room = 48 << 10 // too little for every commit, so old ones are thinned out
	slot := must(persist.Open(ctx, saga.World, s, frozen.SagaSlot, frozen.Release, persist.HistoryBytes(room)))
	saga.Begin()
	check(slot.Flush(ctx))
	playTo := func(tick uint64) {
		for saga.Tick() < tick {
			saga.Play()
			check(slot.Flush(ctx))
			time.Sleep(frozen.SagaStep)
		}
	}
	playTo(frozen.SagaTurn)
	moments := must(persist.History(ctx, s, frozen.SagaSlot))
	check(slot.Rewind(ctx, moments[slices.IndexFunc(moments, func(m persist.Moment) bool { return m.Tick == frozen.SagaFork })]))
	saga.Luck = 1
	playTo(frozen.SagaEnd)
	for key, data := range frozen.SagaAttachments {
		check(persist.Attach(ctx, s, frozen.SagaSlot, key, []byte(data)))
	}
	f.addStore(ctx, "saga", s)
	f.add("saga.export", must(persist.Export(ctx, s, frozen.SagaSlot)))
	check(slot.Close(ctx))
}

// addSagaInput adds the recording of the saga's first way, and the messages to two peers at the ticks that
// [frozen.MessageTicks] lists. Each message follows its length.
func (f folder) addSagaInput(ctx context.Context) {
	saga := frozen.NewSaga()
	saga.Begin()
	recording := ecs.NewRecording(saga.World)
	recording.Start()
	feed := replica.NewFeed(saga.World, replica.Share(saga.Shared()...))
	peers := map[string]*replica.Peer{"all": feed.Join(nil), "young": feed.Join(saga.Young)}
	messages := map[string][]byte{}
	for saga.Tick() < frozen.SagaTurn {
		saga.Play()
		if !slices.Contains(frozen.MessageTicks, saga.Tick()) {
			continue
		}
		for name, peer := range peers {
			messages[name] = wire.AppendText(messages[name], must(peer.Next(nil)))
		}
	}
	recording.Stop()
	for name, data := range messages {
		f.add("messages/"+name, data)
	}
	s := mem.New()
	check(persist.Save(ctx, recording.World(), s, "saga.cairn", frozen.Release))
	f.addStore(ctx, "recordings", s)
}

// addUpgrade adds the slot of format 1, after this build has played on in it.
func (f folder) addUpgrade(ctx context.Context) {
	g, s := frozen.New(), mem.New()
	check(frozen.Fill(ctx, s, frozen.Format1(), "slot"))
	slot := must(persist.Open(ctx, g.World, s, slotName, frozen.Release))
	check(slot.Save(ctx))
	g.Record()
	check(slot.Flush(ctx))
	f.addStore(ctx, "slot-upgraded", s)
	check(slot.Close(ctx))
}
