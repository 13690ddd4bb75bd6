package token

// A SplitWriter lets several goroutines write the elements of one array.
type SplitWriter interface {
	Writer
	// Split returns a writer for a run of the open array's elements, which is not its first.
	Split() SplitWriter
	// Join puts such a run after what was written so far.
	Join(part SplitWriter)
	// Len returns how many bytes were written so far.
	Len() int
	// Grow makes room for size more bytes.
	Grow(size int)
}

// A SplitReader lets several goroutines read the elements of one array.
type SplitReader interface {
	Reader
	// Split divides the array that was just entered among at most so many readers, and leaves this one
	// where it is. More is false at the end of each one's run. It gives nil for an array that is short.
	Split(most int) []Reader
	// Resume continues after the array, which the last of those readers has left.
	Resume(last Reader)
}
