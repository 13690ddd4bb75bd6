//go:build !js

package main

import (
	"bufio"
	"bytes"
)

// A grid is a table of text, with its columns lined up.
type grid struct {
	right  []bool // for each column, whether it is set flush right; it may be short
	rows   [][]string
	widths []int
	line   []byte
}

func (g *grid) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = plain(cell)
		if i == len(g.widths) {
			g.widths = append(g.widths, 0)
		}
		g.widths[i] = max(g.widths[i], displayWidth(cells[i]))
	}
	g.rows = append(g.rows, cells)
}

// print writes the rows that were added. A table too long to hold goes on with cell and endRow.
func (g *grid) print(out *bufio.Writer) {
	for _, row := range g.rows {
		for i, cell := range row {
			g.cell(i, []byte(cell))
		}
		g.endRow(out)
	}
	g.rows = nil
}

// cell widens its column, for the rows to come, if it must.
func (g *grid) cell(column int, text []byte) {
	used := len(text)
	if !printableASCII(text) {
		safe := plain(string(text))
		text = []byte(safe)
		used = displayWidth(safe)
	}
	g.widths[column] = max(g.widths[column], used)
	before, after := 0, g.widths[column]-used
	if column < len(g.right) && g.right[column] {
		before, after = after, 0
	}
	g.pad(before)
	g.line = append(g.line, text...)
	g.pad(after + 2)
}

func (g *grid) pad(n int) {
	const spaces = "                                "
	for ; n > 0; n -= len(spaces) {
		g.line = append(g.line, spaces[:min(n, len(spaces))]...)
	}
}

func (g *grid) endRow(out *bufio.Writer) {
	_, _ = out.Write(append(bytes.TrimRight(g.line, " "), '\n')) // an error sticks, and ends the command
	g.line = g.line[:0]
}
