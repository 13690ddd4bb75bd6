// Meadow is a small Ebitengine game for the browser: walk with the arrow keys, and mow the grass. It has a
// tile map, sprites and particles, and goes on where it was after a reload. Run it with make run-meadow.
package main
