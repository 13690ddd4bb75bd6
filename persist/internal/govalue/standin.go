package govalue

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// ErrRejected is the kind of error for a saved value that its own unmarshaler or encoding refuses.
var ErrRejected = errors.New("the saved value is refused by its own type")

// A panicError is a panic in the game's code.
type panicError struct{ cause any }

func (e panicError) Error() string { return fmt.Sprint("it panicked: ", e.cause) }

// call runs a marshaler or an encoding, which may never have met such a value.
func call(f Function, in, out raw.Pointer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError{cause}
		}
	}()
	return f(in, out)
}

func (e *Encoder) standIn(dst []byte, p *Plan, at raw.Pointer, depth int) []byte {
	start := len(dst)
	standIn := p.StandIn.borrow()
	if err := call(p.encoding.To, at, standIn.at); err != nil {
		e.fail(fault.New(fault.ErrSchema, "the encoding of %v failed: %w", p.Go, err))
	} else {
		dst = e.value(dst, p.StandIn, standIn.at, depth)
	}
	p.StandIn.giveBack(standIn)
	if e.err == nil && !p.trusted && !e.unchecked {
		e.fail(p.checkLoads(dst[start:], round{e, e.Round}))
	}
	return dst
}

// checkLoads returns an error if a value that was just encoded would not load. It tries only a value that is new.
func (p *Plan) checkLoads(row []byte, now round) error {
	known := &p.loadable
	known.count(now)
	sum := xxhash.Sum64(row)
	if known.hashes[sum] {
		return nil
	}
	if err := p.try(row); err != nil {
		return fault.New(fault.ErrSchema, "it would not load again: %w; correct the value, or give its type another persist.Encoding", err)
	}
	known.add(sum)
	return nil
}

// A round is one reading of a world.
type round struct {
	by     *Encoder
	number uint64
}

// loadableRows remembers the rows that have loaded, in memory that follows the number of values in the world.
type loadableRows struct {
	hashes         map[uint64]bool
	round          round
	met, metBefore int // how many values that round has had so far, and how many the one before had
}

func (l *loadableRows) count(now round) {
	if now != l.round {
		l.round = now
		l.metBefore = l.met
		l.met = 0
	}
	l.met++
}

func (l *loadableRows) add(sum uint64) {
	const spare = 1024
	if l.hashes == nil || len(l.hashes) > spare+2*max(l.met, l.metBefore) {
		l.hashes = map[uint64]bool{}
	}
	l.hashes[sum] = true
}

// try decodes a row, and discards the value.
func (p *Plan) try(row []byte) error {
	trial := p.borrow()
	defer p.giveBack(trial)
	var d Decoder
	return d.Row(p, trial.at, row)
}

func (d *Decoder) standIn(p *Plan, at raw.Pointer) {
	before := d.r.Data
	standIn := p.StandIn.borrow()
	defer p.StandIn.giveBack(standIn)
	d.value(p.StandIn, standIn.at)
	if d.err != nil {
		return
	}
	err := call(p.encoding.From, standIn.at, at)
	if err == nil {
		return
	}
	p.At(at).SetZero()
	_, panicked := err.(panicError) //nolint:errorlint // call does not wrap it
	if d.salvaging || !panicked && p.isZero(before[:len(before)-len(d.r.Data)]) {
		return
	}
	d.fail(fault.New(ErrRejected, "%w", fault.New(fault.ErrSchema, "the encoding of %v refuses the saved value: %w", p.Go, err)))
}

// isZero reports whether row is what the zero value is saved as. Many unmarshalers refuse that, as
// uuid.NullUUID's does, and yet there is no doubt about what it stands for.
func (p *Plan) isZero(row []byte) bool {
	if !p.zeroKnown {
		zero := p.borrow()
		e := Encoder{Limits: defaultLimits, unchecked: true}
		p.zeroRow, p.zeroErr = e.Append(nil, p, zero.at)
		p.giveBack(zero)
		p.zeroKnown = true
	}
	return p.zeroErr == nil && bytes.Equal(row, p.zeroRow)
}

// A standInState is what a plan with a stand-in has learnt about its encoding.
type standInState struct {
	trusted   bool // the encoding is this package's, and loads whatever it saves
	loadable  loadableRows
	zeroKnown bool   // zeroRow and zeroErr are set
	zeroRow   []byte // what the zero value is saved as
	zeroErr   error  // why it cannot be
}

// ownEncoding returns the encoding that t has without a declaration, if any. It is trusted if it is this
// package's, and so loads whatever it saves.
func ownEncoding(t reflect.Type) (e Encoding, trusted bool) {
	if isLocation(t) {
		return locationEncoding, true
	}
	if t.PkgPath() != "time" {
		e = storage.Marshalers(t)
	}
	if e.StandIn == nil && isTime(t) {
		return timeEncoding, true
	}
	return e, false
}
