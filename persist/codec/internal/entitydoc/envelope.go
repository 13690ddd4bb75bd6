package entitydoc

import (
	"fmt"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A member is one key of an object that is being written.
type member struct {
	key   string
	given bool // false leaves it out
	write func()
}

func writeObject(w token.Writer, layout token.Layout, members ...member) {
	n := 0
	for _, m := range members {
		if m.given {
			n++
		}
	}
	w.Object(n, layout)
	for _, m := range members {
		if m.given {
			w.Key(m.key)
			m.write()
		}
	}
	w.End()
}

// word is a 64-bit identifier. It is written in hexadecimal, which no parser rounds.
func word(w token.Writer, key string, v uint64) member {
	return member{key, v != 0, func() { w.Text(fmt.Sprintf("%016x", v)) }}
}

func flag(w token.Writer, key string, b bool) member { return member{key, b, func() { w.Bool(b) }} }

func text(w token.Writer, key, s string) member { return member{key, s != "", func() { w.Text(s) }} }

func (e *encoder) envelope() {
	w, v := e.w, &e.a.Envelope
	writeObject(w, token.Inline,
		word(w, "lineage", v.Lineage),
		member{"seq", v.Seq != 0, func() { e.integer(uint64Type, v.Seq) }},
		word(w, "hash", v.Hash),
		word(w, "digest", e.a.Digest(e.env)),
		flag(w, "logElsewhere", v.LogElsewhere),
		member{"time", v.Time != 0, func() { e.integer(int64Type, uint64(v.Time)) }},
		text(w, "label", v.Label),
		member{"played", v.Format == wire.Format2 && v.Played != 0, func() { e.integer(int64Type, uint64(v.Played)) }},
		member{"branch", v.Format == wire.Format2 && v.Branch != 0, func() { w.Int(int64(v.Branch)) }},
		member{"commit", v.Format == wire.Format2 && v.Commit != 0, func() { e.integer(uint64Type, v.Commit) }},
		member{"earlier", len(v.Earlier) > 0, func() {
			w.Array(len(v.Earlier), token.Inline)
			for _, old := range v.Earlier {
				writeObject(w, token.Inline, word(w, "lineage", old.Lineage), flag(w, "pinned", old.Pinned))
			}
			w.End()
		}},
	)
}

func (d *decoder) envelope() {
	r, v := d.r, &d.a.Envelope
	for key := range token.Keys(r, "lineage", "seq", "hash", "digest", "logElsewhere", "time", "label", "played", "branch", "commit", "earlier") {
		switch key {
		case "lineage":
			v.Lineage = readWord(r)
		case "seq":
			v.Seq = token.ReadInt(r, 8, false)
		case "hash":
			v.Hash = readWord(r)
		case "digest":
			v.Digest = readWord(r)
		case "logElsewhere":
			v.LogElsewhere = token.ReadBool(r)
		case "time":
			v.Time = int64(token.ReadInt(r, 8, true))
		case "label":
			v.Label = token.ReadText(r)
		case "played":
			v.Played = int64(token.ReadInt(r, 8, true))
		case "branch":
			v.Branch = readVersion(r)
		case "commit":
			v.Commit = token.ReadInt(r, 8, false)
		default:
			for range token.Elements(r) {
				d.check(d.memory.Take(overhead.Lineage))
				v.Earlier = append(v.Earlier, readEarlier(r))
			}
		}
	}
}

func readEarlier(r token.Reader) (old archive.Earlier) {
	for key := range token.Keys(r, "lineage", "pinned") {
		if key == "lineage" {
			old.Lineage = readWord(r)
		} else {
			old.Pinned = token.ReadBool(r)
		}
	}
	return old
}

func readWord(r token.Reader) uint64 {
	s := token.ReadText(r)
	v, err := strconv.ParseUint(s, 16, 64)
	if err != nil {
		token.Failf(r, "expected 16 hexadecimal digits, and found %s", token.Quote(s))
	}
	return v
}
