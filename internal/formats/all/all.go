// Package all lists every format: the light ones of package formats, and those that are made of tables.
package all

import (
	"github.com/cairn-ecs/cairn/internal/formats"
	"github.com/cairn-ecs/cairn/internal/wal"
)

// Formats returns every format that can be read.
func Formats() wal.Formats {
	return formats.Light()
}

// Outputs returns every format that can be written.
func Outputs() formats.Outputs {
	return formats.LightOutputs()
}
