//go:build js

// Command viewer is the engine of the static viewer, with the light formats. The page turns to
// viewer-full when a save needs another.
package main

import (
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/wasm/internal/viewer"
)

func main() { viewer.Run(formats.Light(), formats.LightOutputs()) }
