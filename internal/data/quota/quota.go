// Package quota counts the bytes that a save makes its reader produce, across all of its files.
package quota

import "github.com/cairn-ecs/cairn/persist/archive"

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
