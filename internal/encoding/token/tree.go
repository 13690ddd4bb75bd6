package token

// NewTreeReader returns a reader of a tree, whose positions place describes. The nodes that are
// sought must have positions of their own; 0 is the root's.
func NewTreeReader(root *Node, place func(pos int) string) Reader {
	return &treeReader{root: root, next: root, place: place}
}

type treeReader struct {
	root, next *Node
	open       [][]Node // what is left of each array and object
	byPos      map[int]*Node
	place      func(int) string
	err        error
}

func (r *treeReader) Peek() Kind {
	if r.err != nil {
		return Invalid
	}
	return r.next.Kind
}

func (r *treeReader) Null()           {}
func (r *treeReader) Bool() bool      { return r.next.Bool }
func (r *treeReader) Number() Numeral { return r.next.Number }
func (r *treeReader) Text() []byte    { return []byte(r.next.Text) }
func (r *treeReader) Key() []byte     { return []byte(r.next.Key) }
func (r *treeReader) Enter()          { r.open = append(r.open, r.next.Elems) }

func (r *treeReader) More() bool {
	if r.err != nil {
		return false
	}
	last := len(r.open) - 1
	if len(r.open[last]) == 0 {
		r.open = r.open[:last]
		return false
	}
	r.next, r.open[last] = &r.open[last][0], r.open[last][1:]
	return true
}

func (r *treeReader) Seek(pos int) {
	if r.next, r.open = r.root, r.open[:0]; pos == 0 {
		return
	}
	if r.byPos == nil {
		r.byPos = map[int]*Node{}
		r.index(r.root)
	}
	r.next = r.byPos[pos]
}

// index lets the outermost of the nodes at a position win.
func (r *treeReader) index(n *Node) {
	for i := range n.Elems {
		r.index(&n.Elems[i])
	}
	r.byPos[n.Pos] = n
}

func (r *treeReader) Pos() int             { return r.next.Pos }
func (r *treeReader) Place(pos int) string { return r.place(pos) }
func (r *treeReader) End() error           { return r.err }
func (r *treeReader) Err() error           { return r.err }

func (r *treeReader) Fail(pos int, cause error) {
	if r.err == nil {
		r.err = &Error{Place: r.place(pos), Cause: cause}
	}
}
