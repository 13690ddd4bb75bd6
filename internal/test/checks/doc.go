// Package checks holds the tests of promises that span the module: what may import what, how large a
// wasm game is, and how much memory a slot takes.
package checks
