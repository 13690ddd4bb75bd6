package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An interval is a range of ranks, or all the ranks outside one. Every comparison of a scalar with a
// constant becomes one, so no integer passes through a float.
type interval struct {
	first, last uint64
	outside     bool
}

var nothing, everything = interval{0, math.MaxUint64, true}, interval{0, math.MaxUint64, false}

// hold needs only one comparison, since a rank below the first wraps around.
func (v interval) hold(rank uint64) bool { return (rank-v.first <= v.last-v.first) != v.outside }

// around returns the ranks that stand in op to a constant, which equals those from first to last.
// Ranks above top are in no order.
func around(op syntax.Op, first, last, top uint64) interval {
	switch {
	case !op.Orders():
		return interval{first, last, op == syntax.Unequal}
	case first > top, op == syntax.Less && first == 0, op == syntax.Greater && last == top:
		return nothing
	case op == syntax.Less:
		return interval{first: 0, last: first - 1}
	case op == syntax.AtMost:
		return interval{first: 0, last: last}
	case op == syntax.Greater:
		return interval{first: last + 1, last: top}
	}
	return interval{first: first, last: top}
}

// ranks returns the values of type t that stand in op to the constant that text spells.
func (w *World) ranks(t *archive.Type, op syntax.Op, text string) (interval, error) {
	if encoded.IsFloat(t) {
		f, err := parseFloat(t, text)
		if errors.Is(err, errNotNumber) {
			return nothing, notNumber(t, text)
		}
		if err != nil { // too large for the type, yet finite
			below := floatRank(f)
			if f > 0 {
				below-- // f is the infinity above the constant
			}
			return between(op, below, floatRank(math.Inf(1))), nil
		}
		return around(op, floatRank(f), floatRank(f), floatRank(math.Inf(1))), nil
	}
	bits, err := w.parseBits(t, text)
	if err == nil {
		rank := rankOf(t, wire.AppendUint(nil, bits, 8))
		return around(op, rank, rank, math.MaxUint64), nil
	}
	floor, _, notWhole := parseWhole(text)
	if !t.Kind.Integer() || notWhole != nil {
		return nothing, err
	}
	// It is a number that no value of the type equals.
	if t.Kind.Signed() {
		floor.Add(floor, new(big.Int).SetUint64(signBit))
	}
	switch {
	case floor.IsUint64():
		return between(op, floor.Uint64(), math.MaxUint64), nil
	case op.Holds(-floor.Sign()):
		return everything, nil
	}
	return nothing, nil
}

// between is around for a constant that lies above the given rank and below the next.
func between(op syntax.Op, below, top uint64) interval {
	switch op {
	case syntax.Equal:
		return nothing
	case syntax.Unequal:
		return everything
	case syntax.Less, syntax.AtMost:
		return around(syntax.AtMost, below, below, top)
	default:
		return around(syntax.Greater, below, below, top)
	}
}

// compareScalars orders two scalars of one kind, or any two numbers, exactly. NaN is in no order.
func compareScalars(at *archive.Type, a []byte, bt *archive.Type, b []byte) (order int, ordered bool) {
	switch {
	case at.Kind == archive.String:
		return bytes.Compare(textOf(a), textOf(b)), true
	case !encoded.IsNumber(at):
		return cmp.Compare(rankOf(at, a), rankOf(bt, b)), true
	}
	x, y := floatOf(at, a), floatOf(bt, b)
	if x != y || encoded.IsFloat(at) && encoded.IsFloat(bt) {
		return cmp.Compare(x, y), !math.IsNaN(x) && !math.IsNaN(y)
	}
	// Both are whole and of one sign, but rounding may hide a difference.
	exact := func(t *archive.Type, data []byte) uint64 {
		switch {
		case !encoded.IsFloat(t):
			return bitsOf(t, data)
		case x < 0:
			return uint64(int64(x))
		}
		return uint64(x)
	}
	switch {
	case x == 1<<64 && encoded.IsFloat(at):
		return 1, true
	case x == 1<<64 && encoded.IsFloat(bt):
		return -1, true
	}
	return cmp.Compare(exact(at, a), exact(bt, b)), true
}
