package csvtext

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Cell is one field of a row.
type Cell struct {
	Text string // without its quotes, or else without the spaces around it
	At   int    // where it starts in the file
}

// A Reader yields the rows below a header. It passes over empty rows, comments that start with "# ",
// and repetitions of the header. A copy of a Reader continues on its own.
type Reader struct {
	Header    []Cell
	Key       int // the position in Header of the column that Open looked for
	Delimiter byte
	// At is where the last failure was.
	At int

	text string
	next int
}

const (
	delimiters = ",;\t|"
	maxTitle   = 100 // lines above the header
)

// maxColumns returns how many cells a header may have. Each takes one byte to write, and hundreds to hold.
// A spreadsheet's full width is always allowed.
func maxColumns(limits archive.Limits) int {
	const spreadsheet, most = 1 << 14, 1 << 20
	return min(max(limits.WithDefaults().Bytes/256, spreadsheet), most)
}

// Open finds the header, which is the first row with a cell named key, and so the delimiter. What is
// above it is a title, unless isData says that it has a key: sorting can move a header down.
func Open(text, key string, isData func(cell string) bool, limits archive.Limits) (*Reader, error) {
	r := &Reader{text: text}
	width := maxColumns(limits)
	var titles []int
	for start := 0; start < len(text) && len(titles) < maxTitle; start = endOfLine(text, start) {
		if strings.Trim(text[start:endOfLine(text, start)], delimiters+"\" \r\n") == "" {
			continue
		}
		if !r.tryHeader(start, key, width) {
			titles = append(titles, start)
			continue
		}
		for _, title := range titles {
			above := Reader{text: text, next: title, Delimiter: r.Delimiter}
			row, _ := above.record(nil, width)
			if r.Key < len(row) && isData(row[r.Key].Text) && 2*filled(row) > min(filled(r.Header), 2) {
				r.At = title
				return r, fault.Corrupt("this row is above the header; move the header to the top")
			}
		}
		return r, nil
	}
	return r, fault.Corrupt("it has no header: one of its first rows must name the columns, with %q among them", key)
}

func filled(row []Cell) (n int) {
	for _, c := range row {
		if c.Text != "" {
			n++
		}
	}
	return n
}

func endOfLine(text string, from int) int {
	if i := strings.IndexAny(text[from:], "\r\n"); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// tryHeader looks for a delimiter that makes key a cell of the row at start.
func (r *Reader) tryHeader(start int, key string, width int) bool {
	for _, delimiter := range []byte(delimiters) {
		try := Reader{text: r.text, next: start, Delimiter: delimiter}
		row, err := try.record(nil, width)
		try.Key = slices.IndexFunc(row, func(c Cell) bool { return strings.TrimSpace(c.Text) == key })
		if try.Key < 0 {
			try.Key = slices.IndexFunc(row, func(c Cell) bool { return strings.EqualFold(strings.TrimSpace(c.Text), key) })
		}
		try.Header = row
		if err == nil && try.Key >= 0 && !isComment(row) {
			*r = try
			return true
		}
	}
	return false
}

func isComment(row []Cell) bool { return row[0].Text == "#" || strings.HasPrefix(row[0].Text, "# ") }

// Next returns a row with a cell for each of the header's, or nil at the end. It reuses row.
func (r *Reader) Next(row []Cell) ([]Cell, error) {
	named := len(r.Header)
	for r.Header[named-1].Text == "" {
		named--
	}
	for r.next < len(r.text) {
		// A comment is a line whatever it holds, even a stray quote.
		if r.Key == 0 && strings.HasPrefix(r.text[r.next:], "# ") {
			r.next = endOfLine(r.text, r.next)
			continue
		}
		var err error
		if row, err = r.record(row[:0], len(r.Header)); err != nil {
			return nil, err
		}
		switch n := filled(row); {
		case n == 0, n == 1 && isComment(row) && (r.Key == 0 || len(row) == 1):
		case len(row) == 1 && named > 1 && row[0].Text == "```": // The start of the Markdown fence was a title.
		case slices.EqualFunc(row, r.Header, func(a, b Cell) bool { return a.Text == b.Text }):
		case len(row) < named:
			r.At = row[len(row)-1].At
			return nil, fault.Corrupt("this row has only %d of the header's %d cells; an empty cell needs its %q too", len(row), named, r.Delimiter)
		default:
			for len(row) < len(r.Header) {
				row = append(row, Cell{At: r.next})
			}
			return row, nil
		}
	}
	return nil, nil
}

// record reads one row. Cells beyond width must be empty.
func (r *Reader) record(row []Cell, width int) ([]Cell, error) {
	for {
		cell, err := r.cell()
		switch {
		case err != nil:
			return row, err
		case len(row) < width:
			row = append(row, cell)
		case cell.Text != "":
			r.At = cell.At
			return row, fault.Corrupt("this row has more cells than the header, which has %d; put quotes around a value that holds %q", width, r.Delimiter)
		}
		if r.next == len(r.text) {
			return row, nil
		}
		end := r.text[r.next]
		r.next++
		if end != r.Delimiter {
			return row, nil // the line feed of a CRLF reads as an empty row
		}
	}
}

func (r *Reader) atEnd() bool {
	return r.next == len(r.text) || r.text[r.next] == r.Delimiter || r.text[r.next] == '\n' || r.text[r.next] == '\r'
}

func (r *Reader) skipSpaces() {
	for !r.atEnd() && (r.text[r.next] == ' ' || r.text[r.next] == '\t') {
		r.next++
	}
}

var unquoter = strings.NewReplacer(`""`, `"`, "\r\n", "\n", "\r", "\n")

func (r *Reader) cell() (Cell, error) {
	r.skipSpaces()
	start := r.next
	if r.atEnd() || r.text[start] != '"' {
		for !r.atEnd() {
			r.next++
		}
		return Cell{strings.TrimSpace(r.text[start:r.next]), start}, nil
	}
	for r.next < len(r.text) && r.text[r.next] == '"' {
		n := strings.IndexByte(r.text[r.next+1:], '"')
		if n < 0 {
			r.At = start
			return Cell{}, fault.Corrupt("this quote is never closed")
		}
		r.next += n + 2
	}
	text := r.text[start+1 : r.next-1]
	r.skipSpaces()
	if !r.atEnd() {
		r.At = r.next
		return Cell{}, fault.Corrupt(`text follows a closing quote; inside quotes, write a quote as ""`)
	}
	if strings.ContainsAny(text, "\"\r") {
		text = unquoter.Replace(text)
	}
	return Cell{text, start}, nil
}
