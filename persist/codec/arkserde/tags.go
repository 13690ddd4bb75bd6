package arkserde

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A jsonField says where encoding/json takes one key of a struct from.
type jsonField struct {
	field    string // the name of one of the struct's own fields
	promoted bool   // that field is an embedded struct, and the key is of a field inside it
	quoted   bool   // it is a string that is tagged ",string", and so is in two pairs of quotes
	tagged   bool   // the key is from a tag
}

// jsonKeys returns the keys that encoding/json writes for a struct.
func (v *values) jsonKeys(t reflect.Type) map[string]jsonField {
	if v.keys[t] == nil {
		v.keys[t] = findJSONKeys(t)
	}
	return v.keys[t]
}

// An embedding is a struct whose fields are written as though they were those of an outer one.
type embedding struct {
	t   reflect.Type
	via string // the field of the outermost struct that leads to it; empty for that struct itself
}

// findJSONKeys follows the rules of encoding/json. Of the fields that would have one key, the
// shallowest wins, and among those the only one that is tagged. If there is no winner, none is written.
func findJSONKeys(t reflect.Type) map[string]jsonField {
	keys := map[string]jsonField{}
	decided := map[string]bool{}
	visited := map[reflect.Type]bool{}
	level := []embedding{{t: t}}
	for len(level) > 0 {
		rivals := map[string][]jsonField{}
		var deeper []embedding
		for _, e := range level {
			visited[e.t] = true
			deeper = append(deeper, e.scan(rivals)...)
		}
		for key, fields := range rivals {
			if len(fields) > 1 {
				fields = slices.DeleteFunc(fields, func(f jsonField) bool { return !f.tagged })
			}
			if len(fields) == 1 && !decided[key] {
				keys[key] = fields[0]
			}
			decided[key] = true
		}
		level = slices.DeleteFunc(deeper, func(e embedding) bool { return visited[e.t] })
	}
	return keys
}

// scan adds the struct's own fields to rivals, by their keys, and returns the structs that it embeds.
func (e embedding) scan(rivals map[string][]jsonField) (deeper []embedding) {
	for f := range e.t.Fields() {
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		if strings.ContainsAny(name, "\"'`\\") {
			name = "" // encoding/json ignores such a name.
		}
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		embedded := f.Anonymous && inner.Kind() == reflect.Struct
		switch {
		case tag == "-", !f.IsExported() && !embedded:
		case embedded && name == "":
			deeper = append(deeper, embedding{t: inner, via: cmp.Or(e.via, f.Name)})
		default:
			key := cmp.Or(name, f.Name)
			rivals[key] = append(rivals[key], jsonField{
				field:    cmp.Or(e.via, f.Name),
				promoted: e.via != "",
				quoted:   inner.Kind() == reflect.String && slices.Contains(strings.Split(options, ","), "string"),
				tagged:   name != "",
			})
		}
	}
	return deeper
}
