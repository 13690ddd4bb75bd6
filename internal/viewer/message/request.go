// Package message holds what the viewer's pages and its engine say to each other. Ticks, entities and
// every value from a save are text, so that no 64-bit integer passes through a JavaScript number.
// Positions in a query count UTF-16 units, as JavaScript does.
//
// go generate writes their JSON code, and web/pages/js/protocol.js, which describes them to the pages'
// type checker. A page may leave out any field of a type that is marked //protocol:partial.
package message

//go:generate go run github.com/mailru/easyjson/easyjson -all -pkg -lower_camel_case -no_std_marshalers -output_filename message_gen.go .
//go:generate go run ./protocolgen ../../../web/pages/js/protocol.js

// A Request names an operation. Each operation reads only the fields that concern it.
//
//protocol:partial
type Request struct {
	Op      string
	Page    string // chosen at random by each page
	Source  Source
	Moment  Moment
	Against *Moment  // what changes are counted from; by default the commit before
	Keep    []string // for pin: the keys of other commits that the page still needs

	Query      string
	Cursor     int
	Sort       string
	Descending bool
	Hidden     []string // components that a table leaves out
	Toggled    []string // branches of the tree that are not as they start
	Offset     int
	Limit      int

	Entity string // or the owner of any other row, as [Part.Entity]
	Path   string

	X, Y, Color   string
	Bounds        *Bounds // by default, those that fit every point
	Width, Height int     // of the map, in pixels

	Format string // an ending

	System string // of a running game
	On     bool   // for pause and switch
}

// A Source says where a save is.
//
//protocol:partial
type Source struct {
	Kind     string // "served", "files", "idb" or "game"
	Database string
	Slot     string // among files, the likeliest by default; of a running game, its name
	Files    []File // their contents follow the request, end to end
}

// A File is one of those that a user chose.
type File struct {
	Name string
	Size int
}

// A Moment names a world. It carries its edits, so the engine has no state to undo or to share.
//
//protocol:partial
type Moment struct {
	Save  string // [Save.ID]
	At    string // [Pin.Key]; pin also takes a tick, or nothing for the newest state
	Edits []Edit
}

// An Edit is one step of editing.
//
//protocol:partial
type Edit struct {
	Op     string // "set", "add", "remove", "spawn", "despawn" or "despawn-family"
	Entity string
	Schema string
	Path   string
	Text   string
}

// Bounds are a rectangle of the map, in the units of its two fields.
type Bounds struct{ Left, Right, Bottom, Top float64 }

// Progress tells of long work. Total is zero if it is unknown.
type Progress struct {
	Label       string
	Done, Total int
}

// A Failure is the answer to a request that has no result.
type Failure struct {
	// Code is "query" for a fault in the query, between From and To; "expired" if the save must be
	// opened again; "heavy" if a format is not linked into this engine; and otherwise "failed".
	Code     string
	Message  string
	From, To int
}
