// Package release tests what a user gets: the module through the go command, the archives of make dist,
// and the slots that each format left in a browser.
package release
