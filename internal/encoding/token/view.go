package token

import "unsafe"

// These are the codecs' only use of unsafe. The invariant of both is that the shared memory is not
// written while either form is in use.

// View returns b as a string without copying it.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// ViewBytes returns s as bytes without copying it.
func ViewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
