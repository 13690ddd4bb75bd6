// Package quota counts the bytes that a save makes its reader produce, across all of its files.
package quota

import (
	"math"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Quota is what is left of [archive.Limits].Bytes, or of a multiple of it.
type Quota struct {
	left  int64
	limit int
}

// New returns a quota of times the limit.
func New(limits archive.Limits, times int) *Quota {
	limit := limits.WithDefaults().Bytes
	return &Quota{left: min(int64(limit), 1<<56) * int64(times), limit: limit}
}

// Take uses up n bytes, or gives an error that wraps [archive.ErrLimit]. Call it before allocating.
func (q *Quota) Take(n int64) error {
	if err := q.Check(n); err != nil {
		return err
	}
	q.left -= n
	return nil
}

// Check is Take without using anything up.
func (q *Quota) Check(n int64) error {
	if n < 0 || n > q.left {
		return archive.Exceeded("Bytes", q.limit)
	}
	return nil
}

// CheckIndex refuses the index of an entity if a save with that many entities would exceed the limits,
// which must have their defaults. Every index up to the highest has a row, with an ID of 8 bytes.
func CheckIndex(limits *archive.Limits, index uint64) error {
	switch {
	case index > min(uint64(limits.Entities), math.MaxUint32):
		return archive.Exceeded("Entities", limits.Entities)
	case index > uint64(limits.Bytes)/8:
		return archive.Exceeded("Bytes", limits.Bytes)
	}
	return nil
}
