package archive

import (
	"cmp"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

func (binaryCodec) Decode(data []byte, env Env) (*Archive, error) {
	limit := env.Limits.WithDefaults().Bytes
	if len(data) > limit {
		return nil, Exceeded("Bytes", limit)
	}
	sections, err := wire.Sections(data, magic, string([]byte{tagEnvelope, tagWorld, tagTable}), env.Pause)
	if err != nil {
		return nil, err
	}
	if len(sections) < 2 {
		return nil, errHeadless
	}
	a := &Archive{}
	memory := overhead.New(limit)
	var sums []byte
	for i, s := range sections {
		r := &wire.Reader{Data: s.Payload}
		switch {
		case i == 0 && s.Tag == tagEnvelope:
			a.Envelope = readEnvelope(r, wire.FormatOf(data))
		case i == 1 && s.Tag == tagWorld:
			a.readWorld(r, memory)
		case i > 1 && s.Tag == tagTable:
			a.Tables = append(a.Tables, a.readTable(r, memory))
		default:
			r.Corrupt("it is out of place")
		}
		if err := memory.Err(); err != nil {
			return nil, err
		}
		if err := r.End(); err != nil {
			return nil, fmt.Errorf("damaged: section %d (%c): %w", i+1, s.Tag, err)
		}
		if i > 0 {
			sums = wire.AppendUint(sums, s.Sum, 8)
		}
		env.Yield()
	}
	if xxhash.Sum64(sums) != a.Envelope.Digest {
		return nil, fault.Corrupt("damaged: its sections are not the ones that its envelope describes")
	}
	if err := a.Validate(env); err != nil {
		return nil, err
	}
	return a, nil
}

// DecodeHead returns the envelope, game and tick of a [Binary] save, and reads no table. If they are sound
// in a file that is cut short, it returns them as well as the error.
func DecodeHead(data []byte, env Env) (*Archive, error) {
	sections, err := wire.FirstSections(data, magic, string([]byte{tagEnvelope, tagWorld, tagTable}), 2, env.Pause)
	if len(sections) < 2 || sections[0].Tag != tagEnvelope || sections[1].Tag != tagWorld {
		return nil, cmp.Or(err, errHeadless)
	}
	envelope := &wire.Reader{Data: sections[0].Payload}
	world := &wire.Reader{Data: sections[1].Payload}
	a := &Archive{Envelope: readEnvelope(envelope, wire.FormatOf(data))}
	a.readGame(world)
	if broken := cmp.Or(envelope.End(), world.Err, a.checkNames(env.Limits.WithDefaults())); broken != nil {
		return nil, fmt.Errorf("its head: %w", broken)
	}
	return a, err
}

var errHeadless = fault.Corrupt("damaged: its envelope or its schemas are missing")

func readEnvelope(r *wire.Reader, format int) Envelope {
	e := Envelope{Lineage: r.Uint(8), Seq: r.Uint(8), Hash: r.Uint(8), Digest: r.Uint(8), Time: int64(r.Uint(8))}
	e.LogElsewhere = r.Bool()
	e.Label = r.Text()
	for range r.Count(9) {
		e.Earlier = append(e.Earlier, Earlier{Lineage: r.Uint(8), Pinned: r.Bool()})
	}
	if format == wire.Format2 {
		e.Format = format
		e.Played = int64(r.Uvarint())
		e.Branch = r.Int31()
		e.Commit = r.Uvarint()
	}
	return e
}

func (a *Archive) readGame(r *wire.Reader) {
	a.Game = r.Text()
	a.GameVersion = r.Int31()
	a.Tick = r.Uvarint()
	a.Scene = r.Bool()
}

// readWorld stops where it is if memory runs out.
func (a *Archive) readWorld(r *wire.Reader, memory *overhead.Budget) {
	a.readGame(r)
	for range r.Count(4) {
		name := r.Text()
		role := Role(r.Uint(1))
		version := r.Int31()
		expr := r.Text()
		if memory.Take(overhead.Schema(name, expr)) != nil {
			return
		}
		s, err := NewSchema(name, role, version, expr)
		if err != nil {
			r.Fail(err)
			return
		}
		if s.text != expr {
			r.Corrupt("the type of %s is not in its shortest form", name)
		}
		a.Schemas = append(a.Schemas, s)
	}
	prefabs := r.Count(1)
	if memory.TakeEach(prefabs, overhead.Key) != nil {
		return
	}
	for range prefabs {
		a.Prefabs = append(a.Prefabs, r.Text())
	}
}

func (a *Archive) readTable(r *wire.Reader, memory *overhead.Budget) *Table {
	t := &Table{Role: Role(r.Uint(1))}
	t.Columns = make([]Column, r.Int(min(len(a.Schemas), len(r.Data))))
	memory.Charge(tableCost(t))
	for i := range t.Columns {
		t.Columns[i].Schema = a.Schemas[r.Int(len(a.Schemas)-1)]
	}
	n := r.Count(8)
	t.IDs = make([]ID, n)
	wire.ReadWords(t.IDs, r.Take(8*n))
	for i := range t.Columns {
		c := &t.Columns[i]
		size := int64(n) * int64(c.Schema.Type.size)
		if c.Schema.Type.size < 0 && n <= len(r.Data) {
			c.Ends = make([]uint32, n)
			size = readEnds(r, c.Ends)
		}
		if size < 0 || size > int64(len(r.Data)) {
			r.Corrupt("the rows of %s run past the end", c.Schema.Name)
			break
		}
		c.Data = r.Take(int(size))
	}
	return t
}

// readEnds reads the length of each row of a column, and returns their sum.
func readEnds(r *wire.Reader, ends []uint32) (size int64) {
	for row := range ends {
		// Most lengths are one byte. Those are read without a call, which is slow in wasm.
		if len(r.Data) > 0 && r.Data[0] < 0x80 {
			size += int64(r.Data[0])
			r.Data = r.Data[1:]
		} else {
			size += int64(r.Count(1))
		}
		ends[row] = uint32(size)
	}
	return size
}

func tableCost(t *Table) int { return overhead.Table + overhead.Column*len(t.Columns) }

// checkOverhead refuses an archive whose schemas and tables Decode would refuse for their memory.
func (a *Archive) checkOverhead(limits Limits) error {
	memory := overhead.New(limits.WithDefaults().Bytes)
	for _, s := range a.Schemas {
		memory.Charge(overhead.Schema(s.Name, s.text))
	}
	for _, t := range a.Tables {
		memory.Charge(tableCost(t))
	}
	return memory.TakeEach(len(a.Prefabs), overhead.Key)
}
