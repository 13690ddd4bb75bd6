package replica

import (
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Option sets up a [Feed] or a [Mirror].
type Option interface{ apply(*config) }

type config struct {
	shared []ecs.Handle
	limits archive.Limits
}

type option func(*config)

func (o option) apply(c *config) { o(c) }

func newConfig(opts []Option) config {
	var c config
	for _, o := range opts {
		o.apply(&c)
	}
	c.limits = c.limits.WithDefaults()
	return c
}

// Share names components, resources, relations, prefab state or the hierarchy for a feed to send. Nothing
// else leaves the server. It may be repeated.
func Share(handles ...ecs.Handle) Option {
	return option(func(c *config) { c.shared = append(c.shared, handles...) })
}

// WithLimits bounds what a message can make a mirror do, and the values that a feed reads.
func WithLimits(limits archive.Limits) Option {
	return option(func(c *config) { c.limits = limits })
}
