// Package engines tests the store, saving and the viewer in Firefox and WebKit. Its tests need the build
// tag "browsers", which make test-browsers gives.
package engines
