package token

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

// ReadNode consumes one value. A key that occurs twice is a failure.
func ReadNode(r Reader) Node {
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
		for r.Enter(); r.More(); {
			n.Elems = append(n.Elems, ReadNode(r))
		}
	case Object:
		n.readMembers(r)
	default:
		Skip(r)
	}
	return n
}

func (n *Node) readMembers(r Reader) {
	seen := map[string]bool{}
	for r.Enter(); r.More(); {
		key := View(r.Key())
		if seen[key] {
			Failf(r, "the key %s occurs twice; remove one", Quote(key))
		}
		seen[key] = true
		member := ReadNode(r)
		member.Key = key
		n.Elems = append(n.Elems, member)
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
