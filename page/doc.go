// Package page has what a browser game needs of its page to show and move its saves: frames to play in, files for the
// player to download and pick, small settings, a window for the viewer, and a player's words for each failure.
//
// All but [Explain] and [Detail] exist only in a browser.
package page
