package archive

import (
	"fmt"
	"strconv"
	"strings"
)

// An ID keys a row. For an entity it is the index, counted from 1, in the low 32 bits and the
// generation in the high 32; zero means no entity. [Role] says what it is in other tables.
type ID uint64

// NewID returns the ID of an entity.
func NewID(index, generation uint32) ID { return ID(generation)<<32 | ID(index) }

// Index returns the entity's index.
func (id ID) Index() uint32 { return uint32(id) }

// Generation returns how many entities had the index before this one.
func (id ID) Generation() uint32 { return uint32(id >> 32) }

// String gives "12" for index 12 in generation 0, "12v3" in generation 3, and "none" for zero.
func (id ID) String() string {
	b, _ := id.AppendText(nil)
	return string(b)
}

// AppendText appends what String returns. It never fails.
func (id ID) AppendText(dst []byte) ([]byte, error) {
	if id == 0 {
		return append(dst, "none"...), nil
	}
	dst = strconv.AppendUint(dst, uint64(id.Index()), 10)
	if id.Generation() > 0 {
		dst = strconv.AppendUint(append(dst, 'v'), uint64(id.Generation()), 10)
	}
	return dst, nil
}

// ParseID reads what [ID.String] returns.
func ParseID(s string) (ID, error) {
	if s == "none" {
		return 0, nil
	}
	head, tail, recycled := strings.Cut(s, "v")
	index, err := strconv.ParseUint(head, 10, 32)
	var generation uint64
	if err == nil && recycled {
		generation, err = strconv.ParseUint(tail, 10, 32)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not an entity; write its index, as in 12, or its index and generation, as in 12v3", strings.Clone(s))
	}
	return NewID(uint32(index), uint32(generation)), nil
}
