package link

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// version starts each message. A static viewer and a game are deployed apart, so they may differ in it.
const version = 1

var errVersion = errors.New("the viewer and the game are of different releases of Cairn; host the viewer of the game's release")

// A Message is a *Request or a *Reply.
type Message interface{ fields(*coder) }

// Encode returns the bytes of a message.
func Encode(m Message) []byte {
	c := coder{out: []byte{version}}
	m.fields(&c)
	return c.out
}

// Decode fills a message, which then shares memory with data.
func Decode(data []byte, m Message) error {
	if len(data) > 0 && data[0] != version {
		return errVersion
	}
	r := &wire.Reader{Data: data}
	r.Take(1)
	m.fields(&coder{in: r})
	if err := r.End(); err != nil {
		return fmt.Errorf("a message between the viewer and the game is malformed: %w", err)
	}
	return nil
}

// A coder reads each field that it is shown if in is set, and otherwise writes it. So one list of fields serves both ways.
type coder struct {
	in  *wire.Reader
	out []byte
}

func (c *coder) number(n *uint64) {
	if c.in != nil {
		*n = c.in.Uvarint()
	} else {
		c.out = binary.AppendUvarint(c.out, *n)
	}
}

func (c *coder) flag(b *bool) {
	if c.in != nil {
		*b = c.in.Bool()
	} else {
		c.out = wire.AppendBool(c.out, *b)
	}
}

func (c *coder) text(s *string) {
	if c.in != nil {
		*s = c.in.Text()
	} else {
		c.out = wire.AppendText(c.out, *s)
	}
}

func (c *coder) bytes(b *[]byte) {
	if c.in != nil {
		*b = c.in.Bytes()
	} else {
		c.out = wire.AppendText(c.out, *b)
	}
}

func (c *coder) id(id *archive.ID) { c.number((*uint64)(id)) }

func list[T any](c *coder, items *[]T, item func(*T)) {
	if c.in != nil {
		*items = make([]T, c.in.Count(1))
	} else {
		c.out = wire.AppendInt(c.out, len(*items))
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

func (r *Request) fields(c *coder) {
	c.number((*uint64)(&r.Op))
	c.text(&r.Page)
	c.text(&r.Name)
	c.flag(&r.On)
	c.flag(&r.Log)
	list(c, &r.Entities, c.id)
	c.number(&r.Base)
	c.bytes(&r.Row)
	list(c, &r.Prefabs, c.text)
	c.flag(&r.Held)
	c.number(&r.Tick)
	c.number(&r.Time)
	c.number(&r.Nth)
}

func (r *Reply) fields(c *coder) {
	c.text(&r.Failure)
	c.flag(&r.Absent)
	c.status(&r.Status)
	c.frame(&r.Frame)
	c.profile(&r.Profile)
	c.id(&r.Spawned)
	list(c, &r.Blobs, c.blob)
	c.bytes(&r.Data)
}

func (c *coder) status(s *Status) {
	c.text(&s.Name)
	c.number(&s.Tick)
	c.flag(&s.Editable)
	c.flag(&s.Paused)
	c.text(&s.Slot)
	c.flag(&s.HasLog)
}

func (c *coder) frame(f *Frame) {
	c.bytes(&f.Archive)
	c.number(&f.Time)
	c.number(&f.Base)
	c.number(&f.SavedIndices)
	c.number(&f.SavedPrefabs)
	list(c, &f.Transient, c.text)
}

func (c *coder) profile(p *Profile) {
	list(c, &p.Ticks, c.number)
	list(c, &p.Systems, func(s *System) {
		c.text(&s.Name)
		c.flag(&s.Enabled)
		list(c, &s.Times, c.number)
	})
	list(c, &p.Capture, c.number)
	list(c, &p.Seconds, c.second)
	c.second(&p.Total)
	list(c, &p.Writers, func(w *Writer) {
		c.text(&w.Name)
		c.number(&w.Bytes)
	})
}

func (c *coder) second(s *Second) {
	c.number(&s.Played)
	c.number(&s.Bytes)
}

// blob leaves out the time of the last change, which no reader of a slot needs.
func (c *coder) blob(info *store.Info) {
	size := uint64(info.Size)
	c.text(&info.Name)
	c.number(&size)
	c.text((*string)(&info.Version))
	info.Size = int64(size)
}
