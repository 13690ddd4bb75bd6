package tabular

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/csvtext"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/position"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// CodePages are the values of [Source.Encoding].
var CodePages = map[string]*charmap.Charmap{
	"windows-1250": charmap.Windows1250, "windows-1251": charmap.Windows1251, "windows-1252": charmap.Windows1252,
	"windows-1253": charmap.Windows1253, "windows-1254": charmap.Windows1254, "windows-1257": charmap.Windows1257,
	"macintosh": charmap.Macintosh,
}

// specials mends the case of floats that are words.
var specials = strings.NewReplacer("inf", "Inf", "nan", "NaN")

type csvReader struct {
	*Sink
	numbers csvtext.Notation
	members map[*archive.Type]map[string]uint64
	text    []byte
}

// ReadTable implements [Format].
func (CSV) ReadTable(data []byte, s *Sink) error {
	text := jsontext.UTF8(data)
	if page := CodePages[s.Encoding]; page != nil && !utf8.Valid(text) {
		text, _ = page.NewDecoder().Bytes(text) // a byte that the page lacks becomes U+FFFD
	}
	s.Place = func(at int) string {
		_, lines := s.Locate()
		return position.In(text, at, lines)
	}
	if at := position.NotUTF8(text); at >= 0 {
		return s.Fail(at, fault.Corrupt(`this is not UTF-8; save the file as "CSV UTF-8", or give the table an encoding in the manifest, such as "windows-1252"`))
	}
	in, err := csvtext.Open(token.View(text), ID, isIDCell, s.Env.Limits)
	if err != nil {
		return s.Fail(in.At, err)
	}
	cells := make([]*Cell, len(in.Header))
	for i, name := range in.Header {
		if name.Text != "" {
			if cells[i], err = s.Column(csvtext.Unguard(name.Text), name.At); err != nil {
				return err
			}
		}
	}
	if err := s.Begin(); err != nil {
		return err
	}
	r := csvReader{Sink: s, members: map[*archive.Type]map[string]uint64{}}
	r.numbers = csvtext.Notation{Delimiter: in.Delimiter, Decimal: s.Decimal, Survey: survey(*in, cells, &s.Env)}
	var row []csvtext.Cell
	for {
		row, err = in.Next(row)
		if err != nil {
			return s.Fail(in.At, err)
		}
		if row == nil {
			return nil
		}
		if err := r.row(row, in.Header, cells); err != nil {
			return err
		}
	}
}

func isIDCell(cell string) bool {
	_, err := archive.ParseID(cell)
	return err == nil || cell == "new"
}

// survey returns the function that shows a [csvtext.Notation] every number of a file.
func survey(in csvtext.Reader, cells []*Cell, env *archive.Env) func(func(string)) {
	return func(see func(string)) {
		rows := 0
		for row, _ := in.Next(nil); row != nil; row, _ = in.Next(row) {
			for i, c := range cells {
				if c == nil || !strings.ContainsAny(row[i].Text, ".,") {
					continue
				}
				if t := c.Type; isBoolOrNumber(t) || t.Kind == archive.Pointer && isBoolOrNumber(t.Elem) {
					see(row[i].Text)
				}
			}
			rows++
			if rows%1024 == 0 {
				env.Yield()
			}
		}
	}
}

func (r *csvReader) row(row, header []csvtext.Cell, cells []*Cell) error {
	empty := true
	for i, c := range cells {
		text := row[i].Text
		if c == nil {
			if text != "" && header[i].Text == "" {
				return r.Fail(row[i].At, fault.Corrupt("this cell is under no column; name its column, starting with # if it holds notes"))
			}
			continue
		}
		c.At = row[i].At
		empty = empty && text == ""
		switch {
		case text == "":
			c.State = Blank
		case c == r.id && c.Type != prefabType && strings.EqualFold(text, "new"):
			c.State = Null
		default:
			value, err := r.value(c.Value[:0], c.Type, text)
			if err == nil {
				err = r.Fill(c, value)
			}
			if err != nil {
				return r.FailCell(c, err)
			}
		}
	}
	if empty {
		return nil
	}
	return r.Row()
}

// bytes returns text in memory that the next call reuses.
func (r *csvReader) bytes(text string) []byte {
	r.text = append(r.text[:0], text...)
	return r.text
}

func (r *csvReader) value(dst []byte, t *archive.Type, text string) ([]byte, error) {
	switch {
	case encoded.Nullable(t) && text == null:
		return wire.AppendUint(dst, 0, t.MinSize()), nil
	case pointsAtScalar(t):
		return r.value(append(dst, 1), t.Elem, text)
	case t.Kind == archive.String:
		return wire.AppendText(dst, csvtext.Unguard(text)), nil
	case t.Kind == archive.Prefab:
		return r.AppendPrefab(dst, r.bytes(csvtext.Unguard(text)))
	case !encoded.IsScalar(t):
		return r.AppendJSON(dst, t, r.bytes(csvtext.Unguard(text)))
	}
	bits, err := r.scalar(t, text)
	return wire.AppendUint(dst, bits, t.Size()), err
}

func (r *csvReader) scalar(t *archive.Type, text string) (uint64, error) {
	switch {
	case t.Kind == archive.Bool:
		b, ok := csvtext.ParseBool(strings.TrimSpace(text))
		if !ok {
			return 0, fault.Corrupt("%s is neither true nor false", token.Quote(text))
		}
		if b {
			return 1, nil
		}
		return 0, nil
	case t.Kind == archive.Entity:
		return r.entity(text)
	case !t.Kind.Integer():
		return r.float(t, text)
	case len(t.Members) > 0 && isWord(csvtext.Unguard(text)):
		return r.member(t, csvtext.Unguard(text))
	}
	digits, err := r.numbers.Integer(text)
	if err != nil {
		return 0, err
	}
	return token.Numeral{Text: r.bytes(digits)}.Int(t.Size(), t.Kind.Signed())
}

func (r *csvReader) entity(text string) (uint64, error) {
	id, err := archive.ParseID(strings.ToLower(strings.TrimPrefix(strings.TrimSpace(text), "'")))
	if err == nil {
		return uint64(id), nil
	}
	if digits, err := r.numbers.Integer(text); err == nil {
		return token.Numeral{Text: r.bytes(digits)}.Int(4, false)
	}
	return 0, fault.Corrupt("%s is not an entity; write its index, as in 12, or its index and generation, as in 12v3", token.Quote(text))
}

func (r *csvReader) member(t *archive.Type, name string) (uint64, error) {
	if r.members[t] == nil {
		r.members[t] = map[string]uint64{}
		for _, m := range t.Members {
			r.members[t][m.Name] = m.Value
		}
	}
	bits, ok := r.members[t][name]
	if !ok {
		return 0, fault.Corrupt("there is no member %s%s", token.Quote(name), suggest.Hint(name, encoded.Names(t)))
	}
	return bits, nil
}

func (r *csvReader) float(t *archive.Type, text string) (uint64, error) {
	number, err := r.numbers.Float(text)
	if err == nil {
		return token.Numeral{Text: r.bytes(number)}.Float(t.Size())
	}
	word := specials.Replace(strings.ToLower(csvtext.Unguard(text)))
	if !strings.Contains(word, "Inf") && !strings.Contains(word, "NaN") {
		return 0, err
	}
	if special, failed := r.Values.Parse(nil, t, strconv.AppendQuote(nil, word)); failed == nil {
		return wire.Uint(special), nil
	}
	return 0, err
}
