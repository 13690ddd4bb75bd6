// Package typerules holds the rules for Go types that saving, copying and cairn gen have in common: what a
// field's tag means, and which of the standard library's types mean more than their bytes. It goes by
// names, so that it serves both reflect and go/types, and links none of the packages that it names.
package typerules

import (
	"fmt"
	"reflect"
	"strings"
)

// A Field is how one field of a struct is saved.
type Field struct {
	// Skipped means that it is not in the save. It loads as zero, and a copy shares what it refers to.
	Skipped bool
	// Reset means that it describes one place in one process, such as who holds a lock. It is never read:
	// it is saved, loaded and copied as zero.
	Reset bool
	Was   []string // its earlier names
}

// ParseField returns the rule for a field. pkg is the import path of the package that declares it, and
// is empty if it is exported. With an error, the rule is what the rest of the tag says.
func ParseField(pkg, name string, tag reflect.StructTag) (Field, error) {
	text := tag.Get("cairn")
	if name == "_" || text == "-" {
		return Field{Skipped: true}, nil
	}
	field := Field{Reset: isReset(pkg, name)}
	var err error
	for _, part := range strings.Split(strings.ReplaceAll(text, " ", ","), ",") {
		old, ok := strings.CutPrefix(part, "was=")
		switch {
		case ok && old != "":
			field.Was = append(field.Was, old)
		case part != "" && err == nil:
			err = fmt.Errorf(`%q in its tag means nothing; write cairn:"-", cairn:"was=Old" or cairn:"was=Old,was=Older"`, part)
		}
	}
	return field, err
}

func isReset(pkg, field string) bool {
	switch pkg {
	case "sync", "internal/sync":
		return field != "done" // a Once remembers that it has run
	case "strings":
		return field == "addr" // a Builder points to itself, to notice that it was copied
	}
	return false
}

// A Class is a way in which a named type differs from the sum of its fields.
type Class uint8

const (
	// Ordinary is every type that has no other class.
	Ordinary Class = iota
	// Unsavable is a part of the running process, such as a timer or an open file. Saving refuses it, and
	// copies share it.
	Unsavable
	// Immutable can be saved, but never changes and may be compared by address, so copies share it.
	Immutable
	// Interned is a unique.Handle, which is Immutable and must be interned again when it is loaded.
	Interned
	// Script is a js.Value, which is Immutable and may refer to an object of the page that saved it.
	Script
)

// Classify returns the class of a struct, given the package and name of its type, and those of its last
// field. The field also tells a type that is defined as one of these, as in "type Deadline time.Time".
func Classify(pkg, name, fieldPkg, field string) Class {
	switch fieldPkg + "." + field {
	case "time.loc":
		return Immutable
	case "unique.value":
		return Interned
	case "syscall/js.gcPtr":
		return Script
	}
	name, _, _ = strings.Cut(name, "[") // type arguments
	switch pkg + "." + name {
	case "sync.Cond", "sync.Map", "sync.Pool", "sync/atomic.Pointer", "weak.Pointer",
		"time.Timer", "time.Ticker", "os.File", "os.Process", "os.Root",
		"reflect.Value", "reflect.rtype", "context.cancelCtx", "context.timerCtx", "context.valueCtx":
		return Unsavable
	case "time.Location", "regexp.Regexp":
		return Immutable
	}
	return Ordinary
}

// ClassOf is [Classify] for a reflect.Type.
func ClassOf(t reflect.Type) Class {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return Ordinary
	}
	last := t.Field(t.NumField() - 1)
	return Classify(t.PkgPath(), t.Name(), last.PkgPath, last.Name)
}
