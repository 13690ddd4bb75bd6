package raw

// Equal reports whether two pieces of memory hold the same bytes.
func Equal(a, b Pointer, size uintptr) bool {
	return string(Bytes(a, int(size))) == string(Bytes(b, int(size)))
}
