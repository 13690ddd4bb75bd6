package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/store"
)

var (
	errDetached = errors.New("the game has detached the inspector")
	errReadOnly = errors.New("this game can only be looked at; attach the inspector with AllowEdits to pause or change it")
	errNoSlot   = errors.New("the game has no open slot")
	errLapsed   = errors.New("the edit took so long that the game has moved on, and was not made; pause the game, and edit again")
	errNoStep   = errors.New("the game did not call Update, so it made no step; a browser holds still a page that is hidden")
)

// answer is a [link.Game]. It may be called from any goroutine but the world's.
func (a *Attachment) answer(ctx context.Context, data []byte) ([]byte, error) {
	var r link.Request
	var reply link.Reply
	err := link.Decode(data, &r)
	if err == nil {
		err = a.carryOut(ctx, &r, &reply)
	}
	if err != nil {
		reply = link.Reply{Failure: err.Error(), Absent: errors.Is(err, store.ErrNotFound)}
	}
	return link.Encode(&reply), nil
}

func (a *Attachment) carryOut(ctx context.Context, r *link.Request, reply *link.Reply) error {
	if a.detached.Load() {
		return errDetached
	}
	p := a.probe
	switch r.Op {
	case link.GetBlob, link.StatBlob, link.ListBlobs:
		return readSlot(ctx, p.stored.Load(), r, reply)
	case link.Greet:
		return a.withWorld(ctx, r, reply, func() error { return nil })
	case link.Leave:
		return p.turns.take(ctx, func() { p.leave(r.Page) })
	case link.Look:
		return a.look(ctx, r, reply)
	case link.Measure:
		return a.withWorld(ctx, r, reply, func() error {
			reply.Profile = p.profile.report(p.owner)
			return nil
		})
	default:
	}
	if !a.editable {
		return errReadOnly
	}
	switch r.Op {
	case link.Step:
		return a.step(ctx, r, reply)
	case link.Hold:
		return a.look(ctx, r, reply)
	case link.EndHold:
		return a.withWorld(ctx, r, reply, func() error {
			p.pages[r.Page].endHold()
			return nil
		})
	default:
	}
	return a.withWorld(ctx, r, reply, func() error {
		if r.Held && !p.pages[r.Page].endHold() {
			return errLapsed
		}
		if err := p.change(ctx, r, reply); err != nil {
			return err
		}
		if p.profile != nil { // In a browser, the game can detach while it is being rewound.
			p.commit()
		}
		return nil
	})
}

// withWorld runs f while the world is at rest, and then puts the game's status in the reply.
func (a *Attachment) withWorld(ctx context.Context, r *link.Request, reply *link.Reply, f func() error) error {
	p := a.probe
	var failure error
	err := p.turns.take(ctx, func() {
		defer func() {
			// The game's own marshalers run in here. Looking at a game must not end it.
			if cause := recover(); cause != nil {
				failure = fmt.Errorf("the game panicked while it answered the inspector: %v", cause)
			}
		}()
		if a.detached.Load() {
			failure = errDetached
			return
		}
		p.greet(r.Page, a.editable)
		p.catchUp()
		failure = f()
		reply.Status = a.status()
	})
	if err != nil {
		return err
	}
	return failure
}

func (a *Attachment) status() link.Status {
	p := a.probe
	status := link.Status{Name: a.name, Tick: p.world.Tick, Editable: a.editable, Paused: p.paused}
	open := p.slot()
	if open == nil {
		p.stored.Store(nil)
		return status
	}
	stored := open.Stored()
	p.stored.Store(&stored)
	status.Slot = stored.Name
	status.HasLog = stored.Log != nil
	return status
}

// look answers [link.Look] and [link.Hold]. It takes the world only to copy it, and encodes the copy afterwards.
func (a *Attachment) look(ctx context.Context, r *link.Request, reply *link.Reply) error {
	var copied *archive.Archive
	err := a.withWorld(ctx, r, reply, func() (err error) {
		reply.Frame, copied, err = a.probe.look()
		if err == nil && r.Op == link.Hold {
			a.probe.pages[r.Page].heldUntil = time.Now().Add(longestHold)
		}
		return err
	})
	if err != nil {
		return err
	}
	reply.Frame.Archive, err = archive.Binary.Encode(nil, copied, archive.Env{Limits: binding.Unlimited})
	return err
}

// step pauses the game, lets one tick through, and returns when that has run.
func (a *Attachment) step(ctx context.Context, r *link.Request, reply *link.Reply) error {
	p := a.probe
	err := a.withWorld(ctx, r, reply, func() error {
		p.paused = true
		p.steps++
		return nil
	})
	if err != nil {
		return err
	}
	deadline := time.Now().Add(turnTimeout)
	stepped := false
	for !stepped {
		time.Sleep(5 * time.Millisecond)
		err := a.withWorld(ctx, r, reply, func() error {
			stepped = p.steps == 0
			if !stepped && time.Now().After(deadline) {
				p.steps = 0
				return errNoStep
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *probe) change(ctx context.Context, r *link.Request, reply *link.Reply) error {
	switch r.Op {
	case link.Pause:
		p.paused = r.On
		p.steps = 0
		return nil
	case link.Switch:
		return p.switchSystem(r.Name, r.On)
	case link.Put:
		return p.put(r)
	case link.Remove:
		return p.remove(r)
	case link.Spawn:
		reply.Spawned = binding.ID(p.owner.Spawn())
		return nil
	case link.Despawn:
		return p.despawn(r)
	case link.GoBack:
		if open := p.slot(); open != nil {
			return open.GoBack(ctx, r.Tick, int64(r.Time), int(r.Nth))
		}
		return errNoSlot
	default:
		return fmt.Errorf("the game does not know the inspector's request %d", r.Op)
	}
}

func (p *probe) switchSystem(name string, on bool) error {
	for s := range p.owner.Systems() {
		if s.Name() == name {
			s.SetEnabled(on)
			return nil
		}
	}
	return fmt.Errorf("the game has no system %q", name)
}
