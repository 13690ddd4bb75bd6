package engine

import "slices"

// recent keeps the values that were used last.
type recent[V any] struct {
	most    int
	entries []entry[V] // the newest last
}

type entry[V any] struct {
	key   string
	value V
}

func (r *recent[V]) find(key string) (v V, ok bool) {
	i := slices.IndexFunc(r.entries, func(e entry[V]) bool { return e.key == key })
	if i < 0 {
		return v, false
	}
	e := r.entries[i]
	r.entries = append(slices.Delete(r.entries, i, i+1), e)
	return e.value, true
}

func (r *recent[V]) add(key string, v V) {
	r.remove(key)
	r.entries = append(r.entries, entry[V]{key, v})
	if len(r.entries) > max(r.most, 1) {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
}

func (r *recent[V]) remove(key string) {
	r.entries = slices.DeleteFunc(r.entries, func(e entry[V]) bool { return e.key == key })
}

// get returns the value for a key, and makes it if need be. A failure is not kept.
func (r *recent[V]) get(key string, build func() (V, error)) (V, error) {
	v, ok := r.find(key)
	if ok {
		return v, nil
	}
	v, err := build()
	if err == nil {
		r.add(key, v)
	}
	return v, err
}
