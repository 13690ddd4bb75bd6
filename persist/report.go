package persist

// A Report says what loading found, and what it had to do.
type Report struct {
	Recovery
	// Unknown names the saved types that the game does not know. Their data is kept, and saved again.
	Unknown []string
}
