package token

import "github.com/cairn-ecs/cairn/internal/data/overhead"

// A Node is a value as a tree, for input whose types are not known beforehand. It takes a hundred
// times the memory of a short number, so read large input one element at a time.
type Node struct {
	Kind   Kind
	Bool   bool
	Pos    int     // for [FailAt] and [Reader.Seek]
	Number Numeral // of a Number
	Text   string  // of a String or Binary
	Key    string  // of a member of an Object
	Elems  []Node  // of an Array, or the members of an Object in the order of the input
}

// Trees reads values as trees, and charges a budget for them until they are released. The zero value has no limit.
type Trees struct {
	Memory *overhead.Budget
	held   int
}

// nodeSize is that of a [Node] on a 64-bit machine. It is a constant so that every machine refuses the same files.
const nodeSize = 112

// Hold charges for other memory that lasts as long as the trees do.
func (t *Trees) Hold(bytes int) error {
	t.held += bytes
	return t.Memory.Take(bytes)
}

// Release gives back all that was charged. The trees so far must no longer be in use.
func (t *Trees) Release() {
	t.Memory.Release(t.held)
	t.held = 0
}

// Append adds an element or a member to a node.
func (t *Trees) Append(parent *Node, elem Node) error {
	if n := len(parent.Elems); n == cap(parent.Elems) {
		// The old array stays charged, since it takes memory until it is collected.
		size := max(2*n, 2)
		if err := t.Hold(size * nodeSize); err != nil {
			return err
		}
		parent.Elems = append(make([]Node, 0, size), parent.Elems...)
	}
	parent.Elems = append(parent.Elems, elem)
	return nil
}

// Read consumes one value. A key that occurs twice is a failure.
func (t *Trees) Read(r Reader) Node {
	n := Node{Kind: r.Peek()}
	n.Pos = r.Pos()
	switch n.Kind {
	case Bool:
		n.Bool = r.Bool()
	case Number:
		n.Number = r.Number()
	case String, Binary:
		n.Text = View(r.Text())
	case Array:
		r.Enter()
		for r.More() {
			Check(r, t.Append(&n, t.Read(r)))
		}
	case Object:
		t.readMembers(r, &n)
	default:
		Skip(r)
	}
	return n
}

func (t *Trees) readMembers(r Reader, object *Node) {
	seen := map[string]bool{}
	r.Enter()
	for r.More() {
		key := View(r.Key())
		if seen[key] {
			Failf(r, "the key %s occurs twice; remove one", Quote(key))
		}
		seen[key] = true
		member := t.Read(r)
		member.Key = key
		Check(r, t.Append(object, member))
	}
}

// Get returns the member of an object with the given key. It is nil if there is none, or n is nil.
func (n *Node) Get(key string) *Node {
	if n != nil && n.Kind == Object {
		for i := range n.Elems {
			if n.Elems[i].Key == key {
				return &n.Elems[i]
			}
		}
	}
	return nil
}
