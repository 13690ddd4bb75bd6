// Package link is what the viewer's engine and a running game say to each other: a [Request] and its [Reply], as
// bytes. Natively the two share a process, and in a browser a BroadcastChannel lies between them. The game's side is
// package persist/live, so this package links nothing of the engine.
package link

import (
	"context"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Game answers an encoded [Request] with an encoded [Reply]. Its error means that no reply came.
type Game func(ctx context.Context, request []byte) (reply []byte, err error)

// An Anchor is embedded in live.Attachment, which makes that an [Attached] without giving it a public method.
type Anchor struct{ answer Game }

// NewAnchor returns the anchor of a game.
func NewAnchor(g Game) Anchor { return Anchor{g} }

func (a Anchor) game() Game { return a.answer }

// An Attached is a *live.Attachment.
type Attached interface{ game() Game }

// Of returns the game of a *live.Attachment.
func Of(a Attached) Game { return a.game() }

// An Op is what a request asks for. Each comment names the fields of the request that it reads.
type Op uint64

// These change nothing.
const (
	Greet     Op = iota // Page; it only renews the page's lease
	Leave               // Page has closed
	Look                // for the Frame
	Measure             // for the Profile
	GetBlob             // Name, and Log for the slot's second store
	StatBlob            // Name, Log
	ListBlobs           // Name as a prefix, Log
)

// These are refused unless the game allows edits.
const (
	Pause   Op = 100 + iota // On
	Step                    // one tick, after which the game is paused
	Switch                  // the system with the Name, On or off
	Put                     // Row, with its Prefabs, as the value of the type with the Name for Entities[0]
	Remove                  // the type with the Name from Entities[0]
	Spawn                   // an entity without components
	Despawn                 // Entities
	GoBack                  // to the Nth commit with the Tick and the Time

	// Hold is Look, after which the game does not tick until the Page's next edit or EndHold. It is no pause: nobody is
	// shown it, and it ends by itself if neither comes.
	Hold
	EndHold
)

// A Request asks a game for something.
type Request struct {
	Op   Op
	Page string // the page that asks; while there is none, the game measures nothing and is not paused
	Name string
	On   bool
	Log  bool

	Entities []archive.ID // as a frame with the Base numbers them
	Base     uint64
	Row      []byte
	Prefabs  []string
	Held     bool // the edit was made from the frame of a Hold, and is refused if that has ended

	Tick, Time, Nth uint64
}

// A Reply has the fields that its request asked for.
type Reply struct {
	Failure string // why the request was not carried out
	Absent  bool   // the failure is that a blob does not exist

	Status  Status // of every request but those for blobs
	Frame   Frame
	Profile Profile
	Spawned archive.ID
	Blobs   []store.Info
	Data    []byte // of Blobs[0]
}

// A Status is the state of a game.
type Status struct {
	Name     string
	Tick     uint64
	Editable bool
	Paused   bool
	Slot     string // the name of the slot that is open on the world, if any
	HasLog   bool   // that keeps its log in a second store
}

// TransientTag is the component that a frame gives to each transient entity. It holds the entity's index in the game.
const TransientTag = "cairn.Transient"

// A Frame is a running world as an archive: what a save would hold, and besides that the transient entities and
// components. An archive has no gaps between indices, so a transient entity is numbered from Base, and the indices
// between the saved ones and that are free.
type Frame struct {
	Archive []byte // in the binary format
	Time    uint64 // in milliseconds since 1970
	Base    uint64

	// These tell what a save would hold.
	SavedIndices uint64
	SavedPrefabs uint64
	Transient    []string // the names of the other schemas
}

// A Profile is what a game has spent since a page began to watch it. Times are in microseconds.
type Profile struct {
	Ticks   []uint64 // the last few, oldest first
	Systems []System
	Capture []uint64 // for each of Ticks

	Seconds []Second // the last few, oldest first
	Total   Second
	Writers []Writer
}

// A System is a system or a group, with its time in each of [Profile.Ticks].
type System struct {
	Name    string
	Enabled bool
	Times   []uint64
}

// A Second is about that much play, and what the slot put to its stores meanwhile.
type Second struct{ Played, Bytes uint64 }

// A Writer is a type, or with no name the ids of entities, and the bytes that its changes took in the log.
type Writer struct {
	Name  string
	Bytes uint64
}
