package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// unmarshal decodes the Thrift struct at the start of data, and returns what follows it. The library
// trusts lengths and nests without bound, so it is given only a struct that has been measured.
func unmarshal(data []byte, v any, q *quota.Quota) (rest []byte, err error) {
	r := wire.Reader{Data: data}
	skipThrift(&r, thriftStruct, 0)
	if r.Err != nil {
		return nil, fault.Corrupt("damaged metadata: %w", r.Err)
	}
	defer func() {
		if p := recover(); p != nil {
			err = fault.Corrupt("damaged metadata: %v", p)
		}
	}()
	data = data[:len(data)-len(r.Data)]
	in := &guardedThrift{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data), quota: q}
	if err := thrift.NewDecoder(in).Decode(v); in.exceeded != nil {
		return nil, in.exceeded
	} else if err != nil {
		return nil, fault.Corrupt("damaged metadata: %w", err)
	}
	return r.Data, nil
}

// thriftReader can be embedded: the interface has a method named Reader.
type thriftReader = thrift.Reader

// guardedThrift charges for the elements of a list, each of which can take one byte in a file and
// hundreds in memory.
type guardedThrift struct {
	thriftReader
	size     int
	quota    *quota.Quota
	exceeded error
}

func (g *guardedThrift) ReadList() (thrift.List, error) {
	list, err := g.thriftReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > g.size) {
		err = fault.Corrupt("a list is longer than the file")
	}
	if err != nil {
		return list, err
	}
	elementCost := int64(16)
	if list.Type == thrift.STRUCT {
		elementCost = 512
	}
	g.exceeded = g.quota.Take(elementCost * int64(list.Size))
	return list, g.exceeded
}

// The types of Thrift's compact protocol.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	_ // a map, of which Parquet has none
	thriftStruct
)

func skipThrift(r *wire.Reader, kind uint64, depth int) {
	if depth > 32 {
		r.Corrupt("it nests too deeply")
	}
	switch kind {
	case thriftTrue, thriftFalse, thriftByte:
		r.Take(1)
	case thriftInt16, thriftInt32, thriftInt64:
		uvarint(r)
	case thriftDouble:
		r.Take(8)
	case thriftBinary:
		r.Take(count(r))
	case thriftList, thriftSet:
		head := r.Uint(1)
		n := int(head >> 4)
		if n == 15 {
			n = count(r)
		}
		for ; n > 0 && r.Err == nil; n-- {
			skipThrift(r, head&15, depth+1)
		}
	case thriftStruct:
		for head := r.Uint(1); head != 0; head = r.Uint(1) {
			if head>>4 == 0 {
				uvarint(r)
			}
			if head&15 != thriftTrue && head&15 != thriftFalse { // a field's header holds its bool
				skipThrift(r, head&15, depth+1)
			}
		}
	default:
		r.Corrupt("a field has the unknown type %d", kind)
	}
}

// uvarint reads a varint that need not be in its shortest form.
func uvarint(r *wire.Reader) uint64 {
	v, n := binary.Uvarint(r.Data)
	if n <= 0 {
		r.Corrupt("a number is cut short")
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// count reads a varint that fits an int32.
func count(r *wire.Reader) int {
	n := uvarint(r)
	if n >= 1<<31 {
		r.Corrupt("the count %d is out of range", n)
		return 0
	}
	return int(n)
}
