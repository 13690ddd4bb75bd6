package patch

import "github.com/cairn-ecs/cairn/persist/archive"

// Format returns 1 or 2.
func Format(patch []byte) int {
	if kind(patch)&format2Bit != 0 {
		return 2
	}
	return 1
}

// Between appends the patch of format 2 that leads from one state to another, and changes neither.
func Between(dst []byte, from, to *archive.Archive, pause func()) []byte {
	dst, _ = NewShadow(Clone(from, pause)).Diff(dst, to, Options{Pause: pause})
	return dst
}

// Cost returns the work of the patches so far, which a shadow should have foreseen.
func (p *Player) Cost() int { return p.cost }
