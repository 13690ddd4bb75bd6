package exchange

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// AppendCommand appends a command: the description of its type, its row, and the keys of its prefabs. So
// each can be read by itself. value points to a value of the command's type.
func AppendCommand(dst []byte, w *ecs.World, command ecs.Handle, value any) ([]byte, error) {
	b, err := binding.Of(w)
	if err != nil {
		return nil, err
	}
	bound := b.Known(TypeOf(b.World, command).Name)
	row, err := b.NewColumnReader(archive.Limits{}).Row(bound, raw.Target(reflect.ValueOf(value)))
	if err != nil {
		return nil, err
	}
	var prefabs PrefabList
	prefabs.Reset()
	prefabs.Note(bound.Schema.Type, row)
	dst = wire.AppendText(dst, appendSchema(nil, bound.Schema))
	dst = wire.AppendText(dst, row)
	return prefabs.AppendTo(dst, func(number uint64) string { return prefabKey(b.World, number) }), nil
}

// Commands reads what [AppendCommand] wrote, from senders that are not trusted.
type Commands struct {
	world    *ecs.World
	limits   archive.Limits
	accepted []*storage.Type
	types    map[string]*Incoming // by their descriptions
}

// maxDescriptions is how many descriptions of types are remembered. Honest clients have few between them.
const maxDescriptions = 256

// NewCommands returns a reader of commands of up to size bytes, which accepts none yet.
func NewCommands(w *ecs.World, size int) *Commands {
	// A value may grow as it is evolved, and again as a Go value, but not without bound.
	limits := archive.Limits{Bytes: max(size, 16<<10) * 16}.WithDefaults()
	return &Commands{world: w, limits: limits, types: map[string]*Incoming{}}
}

// Accept allows a type of command, and returns it.
func (c *Commands) Accept(command ecs.Handle) *storage.Type {
	t := TypeOf(storage.Of(c.world), command)
	c.accepted = append(c.accepted, t)
	return t
}

// A Sender is what one connection has said about its types. Matching a type takes far longer than reading a command, so
// each is matched once. The zero value is ready for use.
type Sender struct{ types map[string]described }

type described struct {
	description string
	matched     *Incoming
	err         error
}

// Decode returns the type of a command, and a pointer to its value.
func (c *Commands) Decode(from *Sender, data []byte) (*storage.Type, any, error) {
	r := &wire.Reader{Data: data}
	description, row := r.Bytes(), r.Bytes()
	keys := ReadPrefabKeys(r, c.limits)
	if err := r.End(); err != nil {
		return nil, nil, fmt.Errorf("it is damaged: %w", err)
	}
	t, err := c.typeOf(from, description)
	if err != nil {
		return nil, nil, err
	}
	var rows Rows
	if err := t.Add(&rows, 0, row); err != nil {
		return nil, nil, err
	}
	// Only keys that the world has are taken, or clients could fill its memory with new ones.
	values, err := t.Decode(&rows, keys, t.b.World.FindPrefab)
	if err != nil {
		return nil, nil, err
	}
	return t.Type, raw.Value(t.Type.Go, values.At(0)).Addr().Interface(), nil
}

func (c *Commands) typeOf(from *Sender, description []byte) (*Incoming, error) {
	r := wire.Reader{Data: description}
	name := r.Text()
	// The name is tested first, so that a client learns nothing about the types that are not accepted.
	named := func(t *storage.Type) bool { return t.Name == name || slices.Contains(t.RenamedFrom, name) }
	if !slices.ContainsFunc(c.accepted, named) {
		return nil, notAccepted(name)
	}
	d, known := from.types[name]
	if !known {
		d.description = string(description)
		d.matched, d.err = c.match(description)
		if from.types == nil {
			from.types = map[string]described{}
		}
		from.types[name] = d
	}
	if d.description != string(description) {
		return nil, fmt.Errorf("this connection has already described %s in another way", name)
	}
	return d.matched, d.err
}

func notAccepted(name string) error { return fmt.Errorf("clients may not send %.100q", name) }

func (c *Commands) match(description []byte) (*Incoming, error) {
	if t := c.types[string(description)]; t != nil {
		return t, nil
	}
	r := &wire.Reader{Data: description}
	schema := readSchema(r)
	if err := r.End(); err != nil {
		return nil, fmt.Errorf("the description of its type is damaged: %w", err)
	}
	if schema.Role != archive.Command {
		return nil, fault.Corrupt("it is described with the role %s", schema.Role)
	}
	b, err := binding.Of(c.world)
	if err != nil {
		return nil, err
	}
	types, err := match(b, []*archive.Schema{schema}, c.limits)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(c.accepted, types[0].Type) {
		return nil, notAccepted(schema.Name)
	}
	if len(c.types) >= maxDescriptions {
		clear(c.types)
	}
	c.types[string(description)] = types[0]
	return types[0], nil
}
