//go:build !js

package persist

import (
	"log"

	"github.com/cairn-ecs/cairn/internal/slot/history"
)

// trialSalvage finds out, for an error's message, what [Salvage] would lose.
var trialSalvage salvager = history.Salvage

// printError is the default of [OnError].
func printError(err error) { log.Print(err) }
