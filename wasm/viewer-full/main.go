//go:build js

// Command viewer-full is the engine of the static viewer, with every format.
package main

import (
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/wasm/internal/viewer"
)

func main() { viewer.Run(all.Formats(), all.Outputs()) }
