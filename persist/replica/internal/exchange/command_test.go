package exchange_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

type order struct {
	Target ecs.Entity
	Kind   ecs.Prefab
	Urgent bool
	Path   []struct{ X, Y int16 }
	Notes  map[string]*order
}

// commands returns a reader that accepts orders, and an order as it is sent.
func commands() (*ecs.World, *ecs.Command[order], *exchange.Commands, order) {
	w := ecs.NewWorld()
	command := ecs.RegisterCommand[order](w, ecs.Name("Order"))
	reader := exchange.NewCommands(w, 16<<10)
	reader.Accept(command)
	return w, command, reader, order{
		Target: w.Spawn(), Kind: w.Prefabs().Define("hut"), Urgent: true,
		Path: []struct{ X, Y int16 }{{1, 2}}, Notes: map[string]*order{"then": {}, "never": nil},
	}
}

func encode(t testing.TB, w *ecs.World, command *ecs.Command[order], v *order) []byte {
	data, err := exchange.AppendCommand(nil, w, command, v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// wantSoundOrRefused fails if data is taken as a command that does not survive being sent again.
func wantSoundOrRefused(t *testing.T, data []byte) {
	w, command, reader, _ := commands()
	_, first, err := reader.Decode(&exchange.Sender{}, data)
	if err != nil {
		return
	}
	_, second, err := reader.Decode(&exchange.Sender{}, encode(t, w, command, first.(*order)))
	if err != nil || !reflect.DeepEqual(first, second) {
		t.Fatalf("%+v came back as %+v, %v", first, second, err)
	}
}

func TestACommandArrivesAsItWasSent(t *testing.T) {
	w, command, reader, want := commands()
	_, got, err := reader.Decode(&exchange.Sender{}, encode(t, w, command, &want))
	if err != nil || !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestForgedCommandsAreSoundOrRefused(t *testing.T) {
	w, command, _, v := commands()
	data, r := encode(t, w, command, &v), rand.New(rand.NewPCG(7, 8))
	for i := range data {
		wantSoundOrRefused(t, data[:i])
		forged := slices.Clone(data)
		forged[i] = byte(r.IntN(256))
		wantSoundOrRefused(t, forged)
	}
}

func FuzzCommand(f *testing.F) {
	w, command, _, v := commands()
	f.Add(encode(f, w, command, &v))
	f.Fuzz(wantSoundOrRefused)
}

func TestACommandCannotNameATransientEntityOfTheServer(t *testing.T) {
	server, _, reader, _ := commands()
	client, command, _, v := commands()
	v.Target = server.SpawnTransient() // An edge to it would panic.
	_, got, err := reader.Decode(&exchange.Sender{}, encode(t, client, command, &v))
	if err != nil || !got.(*order).Target.IsZero() {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestASenderCannotHaveATypeMatchedAgainAndAgain(t *testing.T) {
	w, command, reader, v := commands()
	older := ecs.NewWorld()
	other, err := exchange.AppendCommand(nil, older, ecs.RegisterCommand[struct{}](older, ecs.Name("Order")), &struct{}{})
	if err != nil {
		t.Fatal(err)
	}
	var ada, bob exchange.Sender
	_, _, first := reader.Decode(&ada, encode(t, w, command, &v))
	_, _, second := reader.Decode(&ada, other)
	_, _, bobs := reader.Decode(&bob, other)
	if first != nil || bobs != nil || second == nil || !strings.Contains(second.Error(), "already described Order") {
		t.Errorf("got %v, %v and %v", first, second, bobs)
	}
}
