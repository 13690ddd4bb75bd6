package persist

import "syscall/js"

// trialSalvage is nil, so that a game downloads the code of salvaging only if it calls [Salvage].
var trialSalvage salvager

// printError is the default of [OnError]. Package log would print to the same place, with more code.
func printError(err error) { js.Global().Get("console").Call("error", err.Error()) }
