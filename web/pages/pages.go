// Package pages embeds the viewer's pages, for package web and the cairn command. A game mounts
// web.Handler, and has no use for this package: the files may change in any release.
package pages

import "embed"

// FS holds index.html and the files that it loads.
//
//go:embed index.html icon.svg css js
var FS embed.FS
