// Package release tests what a user gets: the module through the go command, the archives of make dist,
// and a slot that format 1 left in a browser.
package release
