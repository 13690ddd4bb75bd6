package csvtext

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	for text, want := range map[string]string{
		"Ada": "Ada", "Zoë 2": "Zoë 2", "'Tis": "'Tis", "[1,2]": "[1,2]", "two\nlines": "two\nlines", "Marcus 1": "Marcus 1",
		"=1+1": "'=1+1", "+1": "'+1", "-a": "'-a", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "#N/A": "'#N/A",
		"007": "'007", "1e5": "'1e5", "1/2": "'1/2", "$5": "'$5", "MARCH1": "'MARCH1", "Dec 25": "'Dec 25", "TRUE": "'TRUE",
		"": "'", "'": "''", "'007": "''007",
		"\t=1": `\"\t=1"`, "a\r": `\"a\r"`, "end ": `\"end "`, "\xff": `\"\xff"`, `\"a"`: `\"\\\"a\""`,
	} {
		var w Writer
		w.Text(text)
		row, err := csv.NewReader(strings.NewReader(string(w.Buf))).Read()
		if err != nil || row[0] != want || Unguard(want) != text {
			t.Errorf("%q is written as %q (%v) and read as %q, want %q", text, row, err, Unguard(want), want)
		}
	}
}

func TestNumbersThatASpreadsheetWouldRoundAreText(t *testing.T) {
	var w Writer
	for _, n := range strings.Fields("-1.5 99999999999 100000000000 0.1234567891 -0 1e-07 -Inf") {
		w.Number(n)
	}
	if want := "-1.5,99999999999,'100000000000,'0.1234567891,'-0,'1e-07,'-Inf"; string(w.File()) != want {
		t.Errorf("got %s, want %s", w.File(), want)
	}
	if w.Text("é"); !strings.HasPrefix(string(w.File()), "\ufeff-1.5") {
		t.Errorf("%q has no byte order mark", w.File())
	}
}

func rows(text string) (all []string, err error) {
	r, err := Open(text, "id", func(cell string) bool { return cell != "" && allDigits(cell) }, archive.Limits{})
	for err == nil {
		var row []Cell
		if row, err = r.Next(nil); row == nil {
			break
		}
		for _, c := range row {
			all = append(all, c.Text)
		}
	}
	return all, err
}

func TestDialectsGiveTheSameCells(t *testing.T) {
	want := []string{"1", "a\"\nb", "2", "c"}
	for _, text := range []string{
		"id,x\n1,\"a\"\"\nb\"\n2,c",
		"sep=;\r\nMy units; all of them\r\n;\r\nID;x\r\n1;\"a\"\"\r\nb\"\r\n;\r\n\r\n2;c;;\r\n",
		"\"Odd\" title\r2024\rid\tx\r1\t\"a\"\"\rb\"\rid\tx\r2\tc\r",
		"# id, and x\n\"id\" | x\n 1 | \"a\"\"\nb\" \n# a \"note\n2 | c \n",
	} {
		if got, err := rows(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestMisshapenRowsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "no header",
		"1,2\nid,x\n3,4":   "above the header",
		"id,x\n1,2,5":      "more cells",
		"id,x,y\n1,2":      "only 2 of the header's 3",
		"id,x\n1,\"a":      "never closed",
		"id,x\n1,\"a\"b\"": "follows a closing quote",
	} {
		if _, err := rows(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNumbersAreReadOrRefusedButNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		delimiter       byte
		cell, neighbour string
		float, integer  string // a value, or a word of the error
	}{
		{',', "1.234", "", "1.234", "whole"},
		{',', "1,234", "", "ambiguous", "1234"},
		{',', "1,234", "0.5", "1234", "1234"},
		{',', "1.234", "0,5", "ambiguous", "1234"},
		{';', "1,234", "", "1.234", "whole"},
		{';', "1.234", "", "ambiguous", "ambiguous"},
		{';', "1.234", "2.5", "1.234", "whole"},
		{';', "1.234", "'0.123456789012", "ambiguous", "ambiguous"},
		{'\t', "1,234", "", "ambiguous", "ambiguous"},
		{';', "-1.234,5", "", "-1234.5", "whole"},
		{',', "1,234.00", "", "1234", "1234"},
		{';', "1.234.567", "", "ambiguous", "1234567"},
		{';', "−1\u00a0234,0", "", "-1234", "-1234"},
		{',', "1e3", "", "1000", "1000"},
		{';', "1,5E-07", "", "1.5e-07", "whole"},
		{',', "1.2E+17", "", "1.2e+17", "rounded"},
		{',', "123456789012345000", "", "1.23456789012345e+17", "rounded"},
		{',', "'123456789012345000", "", "1.23456789012345e+17", "123456789012345000"},
		{',', "1000000000000000000", "", "1e+18", "1000000000000000000"},
		{';', "01. Mai", "", "date", "date"},
		{',', "1/2/2024", "", "date", "date"},
		{';', "01.05.2024", "", "date", "date"},
		{',', "####", "", "widen", "widen"},
		{',', "5%", "", "not a number", "not a number"},
		{',', "1,23,4", "", "not a number", "not a number"},
	} {
		nt := Notation{Delimiter: c.delimiter, Survey: func(see func(string)) { see(c.neighbour) }}
		check := func(got string, err error, want string) {
			if err != nil && (want[len(want)-1] < 'a' || !strings.Contains(err.Error(), want)) || err == nil && got != want {
				t.Errorf("%q beside %q with %q: got %q, %v; want %s", c.cell, c.neighbour, c.delimiter, got, err, want)
			}
		}
		text, err := nt.Float(c.cell)
		f, _ := strconv.ParseFloat(text, 64)
		check(strconv.FormatFloat(f, 'g', -1, 64), err, c.float)
		text, err = nt.Integer(c.cell)
		check(text, err, c.integer)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("title\nid;x\n1;\"a\"\"b\"\n")
	f.Add("-1.234,5e3")
	f.Add("'=1")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = rows(text)
		nt := Notation{Delimiter: ';'}
		for _, read := range []func(string) (string, error){nt.Float, nt.Integer} {
			if number, err := read(text); err == nil {
				if _, err := strconv.ParseFloat(number, 64); err != nil && !strings.Contains(err.Error(), "range") {
					t.Fatalf("%q became %q", text, number)
				}
			}
		}
		w := Writer{Buf: []byte("id,x\n")}
		w.Raw("1")
		w.Text(text)
		if got, err := rows(string(w.Buf)); err != nil || len(got) != 2 || got[1] == "" || Unguard(got[1]) != text {
			t.Fatalf("%q came back as %q, %v", text, got, err)
		}
	})
}
