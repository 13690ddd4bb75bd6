//go:build !js

package main

import "log"

// A desktop build of Ebitengine needs a C compiler and the headers of X11, so this example leaves it out.
func main() { log.Fatal("meadow runs in a browser: make run-meadow") }
