//go:build !js

package patch

// equalBlocks returns the length of some prefix that a and b share, close to the longest.
func equalBlocks(a, b []byte) int {
	const block = 256
	i := 0
	for i+block <= len(a) && string(a[i:i+block]) == string(b[i:i+block]) {
		i += block
	}
	return i
}
