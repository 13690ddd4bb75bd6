package entities

import "github.com/cairn-ecs/cairn/persist/archive"

// Tables returns the tables so far. Unlike [Builder.Finish], it neither sorts, mends nor checks them.
func (b *Builder) Tables() []*archive.Table { return b.tables }
