package csvtext

import (
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Notation reads the numbers of one file. Most numbers show which mark is the decimal one. For
// those that do not, such as 1.234, the rest of the file must.
type Notation struct {
	Delimiter byte
	Decimal   byte // '.' or ',' if the author has said which; otherwise 0
	// Survey passes every numeric cell of the file to see. It is called at most once, and only for a
	// number that needs it.
	Survey func(see func(cell string))

	surveyed      bool
	points, comma bool // some number can only have this decimal mark
}

// A numeral is a cell taken apart.
type numeral struct {
	sign, body, exponent string // the body has digits, points and commas
	// decimal is the mark that the body shows to be the decimal one, whether it holds that or only
	// the other. It is 0 if there is no mark, or if the mark is doubtful.
	decimal, doubtful byte
	exact             bool // it is behind an apostrophe, so no spreadsheet has touched it
}

// other returns a comma for a point, and a point for a comma.
func other(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

func allDigits(s string) bool {
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

// grouped reports whether digits are in threes, as in 12,345,678.
func grouped(digits, mark string) bool {
	first := true
	for part := range strings.SplitSeq(digits, mark) {
		fits := len(part) == 3
		if first {
			fits = part != "" && len(part) <= 3 && part[0] != '0'
		}
		if !fits || !allDigits(part) {
			return false
		}
		first = false
	}
	return true
}

func split(cell string) (n numeral, ok bool) {
	n.body, n.exact = strings.CutPrefix(strings.TrimSpace(cell), "'")
	for _, sign := range [...]string{"-", "−", "+"} {
		if rest, signed := strings.CutPrefix(n.body, sign); signed {
			n.body = rest
			if sign != "+" {
				n.sign = "-"
			}
			break
		}
	}
	if n.body != "" && allDigits(n.body) {
		return n, true
	}
	if i := strings.IndexAny(n.body, "eE"); i >= 0 {
		n.exponent = n.body[i:]
		n.body = n.body[:i]
		if _, err := strconv.ParseInt(n.exponent[1:], 10, 16); err != nil {
			return n, false
		}
	}
	at := strings.LastIndexAny(n.body, ".,")
	if at < 0 {
		n.body, ok = ungroup(n.body)
		return n, ok && n.body != ""
	}
	mark := n.body[at]
	whole := n.body[:at]
	fraction := n.body[at+1:]
	switch {
	case strings.IndexByte(whole, mark) >= 0:
		n.decimal = other(mark)
		return n, grouped(n.body, string(mark))
	case strings.IndexByte(whole, other(mark)) >= 0:
		n.decimal = mark
		return n, grouped(whole, string(other(mark))) && allDigits(fraction)
	case len(fraction) == 3 && grouped(whole, ",") && n.exponent == "" && !n.exact:
		n.doubtful = mark
		return n, allDigits(fraction)
	}
	n.decimal = mark
	digits, ok := ungroup(whole)
	if digits != whole {
		n.body = digits + n.body[at:]
	}
	return n, ok && allDigits(fraction) && len(n.body) > 1
}

// ungroup removes the marks that only ever separate thousands.
func ungroup(whole string) (string, bool) {
	if allDigits(whole) {
		return whole, true
	}
	for _, mark := range [...]string{" ", "\u00a0", "\u202f", "\u2009", "'", "’", "_"} {
		if grouped(whole, mark) {
			return strings.ReplaceAll(whole, mark, ""), true
		}
	}
	return whole, false
}

func (nt *Notation) survey() {
	if nt.surveyed || nt.Survey == nil {
		return
	}
	nt.surveyed = true
	nt.Survey(func(cell string) {
		if n, ok := split(cell); ok && !n.exact {
			nt.points = nt.points || n.decimal == '.'
			nt.comma = nt.comma || n.decimal == ','
		}
	})
}

// settle decides what the one mark of a number such as 1.234 is. It returns 0 if nothing does.
func (nt *Notation) settle(n numeral, integer bool) (decimal byte) {
	if nt.Decimal != 0 {
		return nt.Decimal
	}
	nt.survey()
	switch mark := n.doubtful; {
	case nt.points && nt.comma:
		return 0
	case nt.points:
		return '.'
	case nt.comma && (mark == ',' || integer): // a fraction with a point may have been typed by hand
		return ','
	case nt.comma:
		return 0
	case nt.Delimiter == ';' && mark == ',':
		return ','
	case nt.Delimiter == ',' && (mark == '.' || integer):
		return '.'
	}
	return 0
}

// parts returns the digits before and after the decimal mark.
func (nt *Notation) parts(cell string, integer bool) (n numeral, whole, fraction string, err error) {
	n, ok := split(cell)
	if !ok {
		return n, "", "", notNumber(cell)
	}
	switch {
	case n.doubtful != 0:
		n.decimal = nt.settle(n, integer)
		if n.decimal == 0 {
			return n, "", "", ambiguous(cell, n.doubtful)
		}
	case n.decimal == 0:
		return n, n.body, "", nil
	case nt.Decimal != 0 && n.decimal != nt.Decimal && !n.exact:
		return n, "", "", fault.Corrupt("%q does not have the decimal mark %q that the manifest gives", cell, nt.Decimal)
	case nt.Decimal == 0 && !integer && !strings.Contains(n.body, ",") && n.decimal == ',':
		// A spreadsheet that expects decimal commas makes 1.234.567 of 1.234567.
		return n, "", "", ambiguous(cell, '.')
	}
	whole, fraction, _ = strings.Cut(n.body, string(n.decimal))
	return n, strings.ReplaceAll(whole, string(other(n.decimal)), ""), fraction, nil
}

func ambiguous(cell string, mark byte) error {
	return fault.Corrupt(`%q is ambiguous: %q could mark decimals or thousands; give the table decimal = "." or decimal = "," in the manifest`, cell, mark)
}

func notNumber(cell string) error {
	lower := strings.ToLower(cell)
	date := strings.ContainsAny(cell, "0123456789") && (strings.ContainsAny(strings.Trim(cell, "-"), "/:-") || strings.Count(cell, ".") == 2)
	for word := range strings.FieldsFuncSeq(lower, func(r rune) bool { return r < 'a' }) {
		date = date || word != lower && among(months, word)
	}
	switch {
	case strings.HasPrefix(cell, "#"):
		return fault.Corrupt("%.40q is a spreadsheet's error, not a number; mend the formula or widen the column, and save again", cell)
	case date:
		return fault.Corrupt("%.40q is not a number; if a spreadsheet made a date of it, format the column as numbers and type it again", cell)
	}
	return fault.Corrupt("%.40q is not a number", cell)
}

// Float returns a cell as strconv.ParseFloat reads it.
func (nt *Notation) Float(cell string) (string, error) {
	n, whole, fraction, err := nt.parts(cell, false)
	if err != nil {
		return "", err
	}
	if plain := strings.TrimPrefix(cell, "'"); n.decimal != ',' && n.exponent == "" && strings.Trim(plain, "-.0123456789") == "" {
		return plain, nil
	}
	return n.sign + whole + "." + fraction + n.exponent, nil
}

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

// Integer returns a cell as decimal digits with at most a minus sign. It takes 1e3 and 5.00, but not
// a number whose last digits a spreadsheet seems to have dropped.
func (nt *Notation) Integer(cell string) (string, error) {
	n, digits, fraction, err := nt.parts(cell, true)
	if err != nil {
		return "", err
	}
	zeros := -len(fraction)
	if n.exponent != "" {
		e, _ := strconv.Atoi(n.exponent[1:])
		zeros += e
	}
	digits = strings.TrimLeft(digits+fraction, "0")
	if digits == "" {
		return "0", nil
	}
	significant := len(strings.TrimRight(digits, "0"))
	length := len(digits) + zeros
	shortened := zeros > 0 && strings.HasPrefix(n.exponent, "E+") && (fraction != "" || length > generalWidth)
	switch {
	case length < significant:
		return "", fault.Corrupt("%.40q is not a whole number", cell)
	case length > 20:
		return "", fault.Corrupt("%.40q is too large for any integer", cell)
	case !n.exact && (shortened || length > keptDigits && significant <= keptDigits && significant > generalWidth):
		return "", fault.Corrupt("%.40q seems to have been rounded by a spreadsheet; type all of its digits again, after an apostrophe", cell)
	case zeros > 0:
		digits += strings.Repeat("0", zeros)
	}
	return n.sign + digits[:length], nil
}
