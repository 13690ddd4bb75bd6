package raw

import "reflect"

// A MapIter gives the addresses of a map's keys and elements, which are good until the map changes and must not be written.
//
// A reflect.MapIter holds those addresses, but its methods only copy from them, which takes longer than iterating does.
// So they are read from its fields, if a trial at start-up finds them there. With a release of Go that keeps them
// elsewhere, each entry is copied.
type MapIter struct{ reflect.MapIter }

// Entry returns the entry that Next has moved to.
func (it *MapIter) Entry() (key, elem Pointer) {
	if !iterFields.found {
		return copyOf(it.Key()), copyOf(it.Value())
	}
	return iterFields.read(&it.MapIter)
}

func copyOf(v reflect.Value) Pointer {
	to := reflect.New(v.Type())
	to.Elem().Set(v)
	return Target(to)
}

// entryFields are the offsets of two pointers in a reflect.MapIter.
type entryFields struct {
	found     bool
	key, elem uintptr
}

var iterFields = findEntryFields()

func (f *entryFields) read(it *reflect.MapIter) (key, elem Pointer) {
	return *As[Pointer](Add(Of(it), f.key)), *As[Pointer](Add(Of(it), f.elem))
}

func findEntryFields() entryFields {
	outer := reflect.TypeFor[reflect.MapIter]()
	if outer.NumField() != 2 {
		return entryFields{}
	}
	inner := outer.Field(1)
	if inner.Type.Kind() != reflect.Struct || inner.Type.NumField() < 2 {
		return entryFields{}
	}
	key, elem := inner.Type.Field(0), inner.Type.Field(1)
	if key.Name != "key" || elem.Name != "elem" || key.Type.Kind() != reflect.UnsafePointer || elem.Type != key.Type {
		return entryFields{}
	}
	f := entryFields{key: inner.Offset + key.Offset, elem: inner.Offset + elem.Offset}
	// A map holds values as large as these by pointers, which the fields must have followed.
	type large = [200]byte
	trial := reflect.ValueOf(map[large]large{{1}: {2}}).MapRange()
	trial.Next()
	k, e := f.read(trial)
	f.found = k != nil && e != nil && *As[byte](k) == 1 && *As[byte](e) == 2
	return f
}
