package message

// Results has a field for each operation, with the type of its result.
//
//easyjson:skip
type Results struct {
	Open, Follow Save
	Slots        Slots
	Pin          Pin
	Release      Done
	Commits      Commits
	Series       Series
	First        Match

	Locate      Pin
	Summary     Summary
	Suspects    Suspects
	Fields      Fields
	Rows        Rows
	Complete    Completions
	Tree        Tree
	Ancestors   Relatives
	Descendants Relatives
	Entity      Entity
	References  References
	Value       Value
	Literal     Literal
	Resources   Resources
	Prefabs     Prefabs
	Map         Map
	Histogram   Histogram
	Changes     Changes
	Edit        Edited
	Export, CSV Done // these come with the bytes of a file

	Game, Pause, Step, Switch, Rewind Game
	Systems                           Systems
	Change                            Edited
}

// A Save is a source as it was read at one time. It never changes: following gives a new one.
type Save struct {
	ID      string `json:"id"`
	Name    string
	Format  string
	Live    bool
	Game    bool   // it is a running game, whose newest state is its world in memory, and no commit
	Trouble string // why the log of a running game cannot be read
	Commits int
	Newest  string   // the key of the newest state
	Tick    string   // of the newest state
	Edited  bool     // it is no longer as a game wrote it
	Marks   []Mark   // where its log is not one commit after another
	Damage  []string // where it is damaged
	Lost    []string // what salvage could not bring back
	Others  []string // the other saves among the files
	Refused []string // why likelier saves among the files did not open
	Formats []Format // that it can be exported in
}

// A Mark is a stretch of a log, between two positions.
type Mark struct {
	Kind     string // as [Commit.Link]
	From, To int
}

// A Pin is a moment that the engine keeps for a page, until the page pins another.
type Pin struct {
	Key    string // names this world in every reading of the source, and never another
	Tick   string
	Time   int64
	Commit *Commit // nil if the log does not hold it, or no longer does
	Before int     // how many commits of the log come before it
	// Running means that it is the world of a running game, with all that is transient.
	Running bool
	After   string // the tick of the last of the commits before it, if there is one
}

// A Format is one that can be written.
type Format struct{ Name, Ending string }

// Slots lists the saves in a browser's IndexedDB.
type Slots struct{ Slots []Slot }

// A Slot is one of [Slots].
type Slot struct{ Database, Slot string }

// A Summary says what a world is.
type Summary struct {
	Game     string
	Version  int
	Tick     string
	Label    string
	Time     int64
	Scene    bool
	Entities int
	Tables   int
	Bytes    int      // of the schemas' rows, and of the IDs beside them
	Schemas  []Schema // the largest first
}

// A Schema is a saved type, with its use.
type Schema struct {
	Name, Short, Role, Type string
	Version, Count, Bytes   int
}

// Suspects are values that deserve a look.
type Suspects struct {
	Total    int
	Suspects []Suspect
}

// A Suspect is one of [Suspects]. Entity is empty if the value belongs to something else, which Label names.
type Suspect struct{ Kind, Entity, Label, Field, Message string }

// Fields are those that can place or colour entities.
type Fields struct{ Fields []Field }

// A Field is a column.
type Field struct {
	Key         string // as a query writes it
	Group, Name string // the component, and the rest
	Numeric     bool
	Width       int // in characters
}

// Rows are a page of the table.
type Rows struct {
	Total    int
	Position int // of the request's entity, or -1
	Columns  []Field
	Groups   []Schema // those hidden too
	Rows     []Row
}

// A Row has a cell for each column that its entity has.
type Row struct {
	ID    string `json:"id"`
	Cells []Cell
}

// A Cell is a value on one line.
type Cell struct {
	Column     int
	Text, Kind string
	Ref        string `json:"ref,omitempty"` // the living entity that it refers to
}

// Completions may each replace the query's text between From and To.
type Completions struct {
	From, To int
	Items    []Completion
}

// A Completion is one of [Completions].
type Completion struct{ Text, Detail string }

// A Tree is a page of the hierarchy's visible lines.
type Tree struct {
	Total, Matches int
	Position       int  // of the request's entity, or -1
	Nested         bool // some entity has a parent
	Branches       []Branch
}

// A Branch is a line of a [Tree]. One that is no Match is there as an ancestor.
type Branch struct {
	ID              string `json:"id"`
	Label, Detail   string
	Depth, Children int
	Open, Match     bool
}

// Relatives are the ancestors of an entity, or the number of its descendants.
type Relatives struct {
	Total    int
	Entities []string
}

// An Entity is the page of one.
type Entity struct {
	ID        string `json:"id"`
	Label     string
	Alive     bool
	Depth     int         // how many ancestors it has
	Ancestors []Reference // the nearest of them, from the top down
	Parts     []Part
	Absent    []Schema // that it could be given
}

// A Part is the row of one schema.
type Part struct {
	Schema, Short, Role string
	Entity              string // or "none" for a resource, "prefab" and its quoted key, or "command" and its position
	Value               Value
}

// A Value is a node of a row's tree. It has Count children, of which a page may be included.
type Value struct {
	Name, Path, Type, Text string
	Kind                   string // an archive's kind, or "enum", "tag", "time" or "dangling"
	Ref                    string `json:"ref,omitempty"`
	Count                  int
	Options                []string `json:"options,omitempty"`
	Children               []Value  `json:"children,omitempty"`
}

// A Literal is a value as an editor shows it.
type Literal struct {
	Text  string
	Lossy bool // it is a string with bytes that are no UTF-8, and Text has replaced them
}

// References are the places that point at an entity.
type References struct {
	Total      int
	References []Reference
}

// A Reference is one of [References]. Entity is as in a [Suspect].
type Reference struct {
	Entity, Label, Field string
	Relation             bool
}

// Resources are a world's resources, and then its first queued commands.
type Resources struct {
	Total int
	Parts []Part
}

// Prefabs are those that a world refers to.
type Prefabs struct{ Prefabs []Prefab }

// A Prefab is one of [Prefabs].
type Prefab struct {
	Key     string
	Uses    int
	Missing bool
	Query   string // finds the entities that refer to it from a plain field
	Parts   []Part
}

// A Map comes with its points. Each has five 32-bit words: floats from 0 to 1 for its place across and
// up the bounds; a float for its colour; and its entity's index and generation. The colour is a position
// in Legend or, without one, from 0 for Low to 1 for High. It is NaN if the entity has no such value.
type Map struct {
	Bounds                  Bounds
	Total, Visible, Skipped int
	Legend                  []string
	Low, High               string
	Spot                    *Spot // of the request's entity, if that is in sight
}

// A Spot is a place on the map. It shows one point, however many entities are there.
type Spot struct {
	Across, Up      float64
	Total, Position int
	Point           string // the entity whose point is drawn there
	Previous, Next  string // the entities around the request's own, in a ring
	Query           string // finds them all
}

// A Histogram counts the finite values of a field.
type Histogram struct {
	Total, Skipped int
	Min, Max, Mean string
	Whole          bool   // the field is an integer
	Base           string // an integer that was taken from the limits of the bins, so that they are exact
	Bins           []Bin
}

// A Bin counts the values from From up to, but without, To. Its query finds them.
type Bin struct {
	From, To float64
	Count    int
	Query    string
}

// Commits are a page of the log.
type Commits struct {
	Total   int
	Commits []Commit
}

// A Commit is a moment of the log. Its key stays the same while the log grows and is pruned.
type Commit struct {
	Key, Tick    string
	Index, Bytes int
	Time         int64
	Checkpoint   bool
	Generation   int // 0 for the present one, and higher for those that were replaced
	// Link says how it follows the commit before. It is empty if it does so directly, "coarse" if the
	// commits between them were thinned out, "gap" if they are damaged, "rewind" if the game went back,
	// "generation" if the save was replaced, and "start" for the oldest commit.
	Link  string
	After string // the tick of the commit that its changes are counted from, if there is one
}

// Changes are a page of the differences between two worlds.
type Changes struct {
	Total   int
	Counts  Counts
	Changes []Change
}

// Counts has the number of each kind of [Change].
type Counts struct{ Added, Removed, Changed int }

// A Change is one of [Changes]. Entity is as in a [Suspect].
type Change struct{ Kind, Entity, Label, Field, Old, New string }

// A Series is a field over time.
type Series struct {
	Ticks   []string // of every commit
	Samples []Sample // where the field changes
	Levels  []string // if the field is no number, the text that each value stands for
	Base    string   // an integer that was taken from the values, so that they are exact
}

// A Sample is one of a [Series], which holds from its commit on. Value is only for drawing, and a Gap has none.
type Sample struct {
	Index int
	Value float64
	Text  string
	Gap   bool
}

// A Match is the first commit at which a query holds, if any, and an entity for which it does.
type Match struct {
	Commit *Commit
	Entity string
	Last   string // the tick at which the log ended when it was searched
	Gaps   int    // how many damaged stretches the search passed over, before the commit that the match follows
	// Coarse is the tick up to which history is thinned out, before the commit that the match follows. It is empty if
	// the search met no such place.
	Coarse string
}

// Edited names the entity of the last edit.
type Edited struct{ Entity string }

// Done is the result of an operation that has nothing to tell.
type Done struct{}
