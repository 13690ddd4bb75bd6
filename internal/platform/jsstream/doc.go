// Package jsstream reads a JavaScript ReadableStream from Go, or passes it on unread. Passing it on is what lets a Worker move
// a large blob without copying a byte of it.
package jsstream
