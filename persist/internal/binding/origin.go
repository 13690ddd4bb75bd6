package binding

// An Origin is a moment of a slot's history that was loaded into a world.
type Origin struct {
	Slot    string
	Epoch   uint64 // of the world after that load; 0 if there was none
	Lineage uint64
	Branch  int
	Commit  uint64
}

// See notes that the world has loaded or written the save with the given identity.
func (b *Binding) See(identity uint64) {
	if b.seen == nil {
		b.seen = map[uint64]bool{}
	}
	b.seen[identity] = true
}

// HasSeen reports whether [Binding.See] was called for a save.
func (b *Binding) HasSeen(identity uint64) bool { return b.seen[identity] }

// Unsee forgets a save that has been replaced.
func (b *Binding) Unsee(identity uint64) { delete(b.seen, identity) }
