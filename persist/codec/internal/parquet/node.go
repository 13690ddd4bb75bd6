// Package parquet reads and writes Parquet files value by value.
//
// The metadata and the compression come from libraries. The pages are decoded here, because
// parquet-go allocates whatever a count in the file asks for, which no recover can contain, and
// because its root package would add 4 MB to a browser game. Levels and plain values are decoded in
// place, so a reader holds one page of each column.
package parquet

import "strconv"

// A Kind is what a [Node] holds.
type Kind uint8

// The kinds.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Decimal // an integer that counts tenths, hundredths or the like
	Bytes
	Group       // one of each child
	List        // any number of its one child
	Unsupported // such as a date; only its nulls can be read
)

// A Node is a column or a part of one. It is also the cursor through which its values are read or
// written. The children of a group are independent, so they may be visited in any order.
type Node struct {
	Name     string
	Kind     Kind
	Width    int  // of a number, in bits
	Optional bool // it can be null
	Text     bool // Bytes are UTF-8. A writer clears this if some are not.
	JSON     bool // Bytes are JSON
	Map      bool // a List whose child is a group of a key and a value
	// OnlyNulls means that any value would be an error. It marks the type that Arrow gives a column
	// in which it has seen no value, and a reader may set it too.
	OnlyNulls bool
	Children  []*Node

	what  string // the name of a decimal or an unsupported type
	scale int    // how many of a decimal's digits follow the point
	// def is the definition level at which the node is not null, and rep the repetition level of a
	// list's later elements.
	def, rep uint8
	in       []*cursor // the leaves at or below the node
	out      []*chunk
}

// maxDepth bounds the nesting of a schema, so that levels fit a byte.
const maxDepth = 100

// String describes the node's type, for messages.
func (n *Node) String() string {
	switch n.Kind {
	case Bool:
		return "bool"
	case Int:
		return "int" + strconv.Itoa(n.Width)
	case Uint:
		return "uint" + strconv.Itoa(n.Width)
	case Float:
		return "float" + strconv.Itoa(n.Width)
	case Bytes:
		return "string"
	case Group:
		return "struct"
	case List:
		return "list"
	default:
		return n.what
	}
}
