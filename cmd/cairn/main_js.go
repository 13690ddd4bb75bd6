// Cairn inspects, converts and repairs saves. It needs a terminal and files, so it is native only.
package main

import "log"

func main() { log.Fatal("cairn does not run as wasm; in a browser, use the viewer") }
