//go:build !js

package persist

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

const (
	// tickGrace is how long a signal waits for the game to finish a tick.
	tickGrace = 2 * time.Second
	// closeGrace is how long it waits for the store after that.
	closeGrace = 20 * time.Second
)

// signals belongs to the process, so that it ends only when the last slot is closed.
var signals struct {
	sync.Mutex
	slots    map[*Slot]bool
	channel  chan os.Signal
	received os.Signal
}

// watchSignals asks s to close on a signal, until ignoreSignals is called.
func watchSignals(s *Slot) {
	signals.Lock()
	defer signals.Unlock()
	if len(signals.slots) == 0 {
		signals.slots = map[*Slot]bool{}
		signals.channel = make(chan os.Signal, 1)
		for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			if !signal.Ignored(sig) {
				signal.Notify(signals.channel, sig)
			}
		}
		go awaitSignal(signals.channel)
	}
	signals.slots[s] = true
	if signals.received != nil {
		go s.leave()
	}
}

// ignoreSignals undoes watchSignals. If a signal has come and s was the last slot, it ends the process.
func ignoreSignals(s *Slot) {
	signals.Lock()
	defer signals.Unlock()
	if !signals.slots[s] {
		return
	}
	delete(signals.slots, s)
	if len(signals.slots) > 0 {
		return
	}
	if signals.received != nil {
		die(signals.received)
	}
	signal.Stop(signals.channel)
	close(signals.channel)
}

func awaitSignal(channel chan os.Signal) {
	sig, ok := <-channel
	if !ok {
		return
	}
	signal.Stop(channel) // so that a second one ends the process at once
	signals.Lock()
	defer signals.Unlock()
	signals.received = sig
	if len(signals.slots) == 0 {
		die(sig)
	}
	for s := range signals.slots {
		go s.leave()
	}
}

// leave has the world's goroutine close the slot. If that does not come by, the last commit is what is kept.
func (s *Slot) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), tickGrace+closeGrace)
	defer cancel()
	s.leaving.Store(&ctx)
	time.Sleep(tickGrace)
	if s.leaving.Swap(nil) == nil {
		<-ctx.Done() // the game is closing it
	} else if err := s.writer.Fold(ctx); err != nil {
		s.tell(err)
	}
	ignoreSignals(s)
}

// die ends the process as the signal would have, which is what shells and service managers look for.
func die(sig os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(sig) == nil {
		time.Sleep(time.Second)
	}
	number, _ := sig.(syscall.Signal)
	os.Exit(128 + int(number))
}
