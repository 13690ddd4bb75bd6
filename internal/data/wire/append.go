package wire

import "encoding/binary"

// AppendUint appends the low width bytes of v.
func AppendUint(dst []byte, v uint64, width int) []byte {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], v)
	return append(dst, b[:width]...)
}

// AppendBool appends 0 or 1.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendInt appends a varint that is not negative.
func AppendInt(dst []byte, n int) []byte {
	if uint(n) < 0x80 {
		return append(dst, byte(n))
	}
	return binary.AppendUvarint(dst, uint64(n))
}

// AppendText appends a length and the bytes of s.
func AppendText[S string | []byte](dst []byte, s S) []byte {
	return append(AppendInt(dst, len(s)), s...)
}

// AppendLen starts a slice or map of n elements, each of at least size bytes; n is -1 for nil.
// Elements of no size get a zero byte each, so that a file's size bounds the work of reading it.
func AppendLen(dst []byte, n, size int) []byte {
	dst = AppendInt(dst, n+1)
	if size == 0 && n > 0 {
		dst = append(dst, make([]byte, n)...)
	}
	return dst
}
