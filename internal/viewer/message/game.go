package message

// A Game is the state of a running game.
type Game struct {
	Tick     string
	Editable bool // a page may pause, step, edit and rewind it
	Paused   bool
	Slot     string // the name of its open slot, if it has one
}

// Systems is what a running game has spent since a page began to watch it. Times are in microseconds.
type Systems struct {
	Ticks   []string // the last few, oldest first
	Systems []System // in the order in which they run
	Capture []int    // the time that saving took after each of the ticks

	Seconds []Second // the last few, oldest first
	Total   Second
	Writers []Writer // the largest first
}

// A System is one of [Systems], or a group, whose time includes that of its members.
type System struct {
	Name, Short    string // with the names of its groups, and without
	Depth          int    // how many groups it is in
	Group, Enabled bool
	Times          []int // for each of the ticks
}

// A Second is about that much play, and the bytes that the slot put to its stores meanwhile.
type Second struct{ Played, Bytes int64 }

// A Writer is a type, or with no name the ids of entities, and the bytes that its changes took in the log.
type Writer struct {
	Name, Short string
	Bytes       int64
}
