package wire

import (
	"encoding/binary"
	"unsafe"
)

// LittleEndian reports whether memory has the byte order of the files.
var LittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// WordBytes returns the memory of words, in the machine's byte order. Any bytes are a valid word,
// and bytes need no alignment, so the view is safe to read and write.
func WordBytes[W ~uint64](words []W) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// AppendWords appends each word in 8 bytes.
func AppendWords[W ~uint64](dst []byte, words []W) []byte {
	if LittleEndian {
		return append(dst, WordBytes(words)...)
	}
	for _, w := range words {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(w))
	}
	return dst
}

// ReadWords fills the start of words from what AppendWords wrote.
func ReadWords[W ~uint64](words []W, data []byte) {
	if LittleEndian {
		copy(WordBytes(words), data)
		return
	}
	for i := range len(data) / 8 {
		words[i] = W(binary.LittleEndian.Uint64(data[8*i:]))
	}
}
