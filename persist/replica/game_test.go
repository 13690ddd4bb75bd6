package replica_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
)

type (
	position struct{ X, Y float64 }
	label    struct {
		Text   string
		Friend ecs.Entity
		Kind   ecs.Prefab
	}
	bag      struct{ Items map[string]int32 }
	burning  struct{}
	password struct{ Text string }
	sprite   struct{ Frame *int }
	liking   struct{ How int16 }
	follows  struct{}
	terrain  struct{ Tiles []uint16 }
	vault    struct{ Code string }
	stock    struct{ Left int32 }
)

// A game has one of each kind of type. password and vault are never shared.
type game struct {
	*ecs.World
	position *ecs.Component[position]
	label    *ecs.Component[label]
	bag      *ecs.Component[bag]
	burning  *ecs.Component[burning]
	password *ecs.Component[password]
	sprite   *ecs.Component[sprite]
	likes    *ecs.Relation[liking]
	follows  *ecs.Relation[follows]
	terrain  *ecs.Resource[terrain]
	vault    *ecs.Resource[vault]
	stock    *ecs.PrefabState[stock]
}

var kinds = []string{"oak", "elm", "ash"}

func newGame(keys ...string) *game {
	w := ecs.NewWorld()
	g := &game{
		World:    w,
		position: ecs.Register[position](w, ecs.Name("Position")),
		label:    ecs.Register[label](w, ecs.Name("Label")),
		bag:      ecs.Register[bag](w, ecs.Name("Bag")),
		burning:  ecs.Register[burning](w, ecs.Name("Burning"), ecs.Sparse()),
		password: ecs.Register[password](w, ecs.Name("Password")),
		sprite:   ecs.Register[sprite](w, ecs.Transient()),
		likes:    ecs.RegisterRelation[liking](w, ecs.Name("Likes"), ecs.Many()),
		follows:  ecs.RegisterRelation[follows](w, ecs.Name("Follows"), ecs.OnTargetDeath(ecs.DespawnSource)),
		terrain:  ecs.RegisterResource[terrain](w, ecs.Name("Terrain")),
		vault:    ecs.RegisterResource[vault](w, ecs.Name("Vault")),
		stock:    ecs.RegisterPrefabState[stock](w, ecs.Name("Stock")),
	}
	for _, key := range append(keys, kinds...) {
		w.Prefabs().Define(key, g.stock.With(stock{5}))
	}
	return g
}

func (g *game) feed() *replica.Feed {
	return replica.NewFeed(g.World, replica.Share(g.position, g.label, g.bag, g.burning, g.terrain, g.stock),
		replica.Share(g.likes, g.follows, g.Hierarchy()))
}

// A client numbers its prefabs differently from the server.
type client struct {
	*game
	mirror *replica.Mirror
	peer   *replica.Peer
}

func join(feed *replica.Feed, visible func(ecs.Entity) bool) *client {
	g := newGame("ash", "cursor", "elm")
	return &client{game: g, mirror: replica.NewMirror(g.World), peer: feed.Join(visible)}
}

func next(t testing.TB, p *replica.Peer) []byte {
	t.Helper()
	message, err := p.Next(nil)
	noError(t, err)
	return message
}

// sync applies the client's next message, and returns it.
func (c *client) sync(t testing.TB) []byte {
	t.Helper()
	message := next(t, c.peer)
	noError(t, c.mirror.Apply(message))
	return message
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe prints the shared types of the entities that are listed, through the public API alone.
func (g *game) describe(listed func(ecs.Entity) bool) string {
	var out strings.Builder
	fmt.Fprintln(&out, g.terrain.Get().Tiles)
	for _, key := range kinds {
		fmt.Fprintln(&out, key, *g.stock.Get(g.Prefabs().Ref(key)))
	}
	for _, e := range slices.SortedFunc(g.Entities(), ecs.Entity.Compare) {
		if listed(e) {
			g.describeEntity(&out, e, listed)
		}
	}
	return out.String()
}

func (g *game) describeEntity(out *strings.Builder, e ecs.Entity, listed func(ecs.Entity) bool) {
	fmt.Fprint(out, e, " ", g.position.Get(e), g.bag.Get(e), g.burning.Has(e))
	if l := g.label.Get(e); l != nil {
		fmt.Fprintf(out, " %q %v %q", l.Text, l.Friend, g.Prefabs().Key(l.Kind))
	}
	for target, liking := range g.likes.Targets(e) {
		if listed(target) {
			fmt.Fprint(out, " likes ", target, *liking)
		}
	}
	if target := g.follows.Target(e); !target.IsZero() && listed(target) {
		fmt.Fprint(out, " follows ", target)
	}
	if parent := g.Parent(e); !parent.IsZero() && listed(parent) {
		fmt.Fprint(out, " under ", parent)
	}
	out.WriteByte('\n')
}

func everything(ecs.Entity) bool { return true }

// shared reports whether an entity has anything that the feed sends, or is the target of a shared edge.
func (g *game) shared(e ecs.Entity) bool {
	edges := g.likes.CountTargets(e) + g.likes.CountSources(e) + g.follows.CountTargets(e) + g.follows.CountSources(e) + g.CountChildren(e)
	return g.position.Has(e) || g.label.Has(e) || g.bag.Has(e) || g.burning.Has(e) || edges > 0 || !g.Parent(e).IsZero()
}

// wantMirrored fails unless the client has just what the server shares and the client may see.
func wantMirrored(t testing.TB, server *game, c *client, visible func(ecs.Entity) bool) {
	t.Helper()
	want := server.describe(func(e ecs.Entity) bool { return server.shared(e) && (visible == nil || visible(e)) })
	if got := c.describe(everything); got != want {
		t.Fatalf("at tick %d the mirror has\n%s\nand should have\n%s", server.Tick(), got, want)
	}
	if c.mirror.Tick() != server.Tick() {
		t.Fatalf("the mirror is at tick %d, and the server at %d", c.mirror.Tick(), server.Tick())
	}
}
