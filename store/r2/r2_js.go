package r2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store].
type Store struct{ bucket js.Value }

// New returns the store in a bucket, given its binding: env.NAME in JavaScript, or the result of
// cloudflare.GetBinding in github.com/syumai/workers.
func New(binding js.Value) *Store { return &Store{binding} }

var errBinding = errors.New("the binding is not an R2 bucket; check r2_buckets in the Worker's configuration")

// call calls a method of the bucket, or of an object in it.
func (s *Store) call(ctx context.Context, on js.Value, method string, args ...any) (js.Value, error) {
	if err := ctx.Err(); err != nil {
		return js.Null(), err
	}
	if s.bucket.Type() != js.TypeObject || s.bucket.Get("head").Type() != js.TypeFunction {
		return js.Null(), fmt.Errorf("%w: %w", store.ErrUnavailable, errBinding)
	}
	v, err := jsawait.Promise(ctx, func() js.Value { return on.Call(method, args...) })
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return v, err
}

// object calls a method of the bucket on one name. The bucket answers null for what ifNull means.
func (s *Store) object(ctx context.Context, method, name string, ifNull error, args ...any) (js.Value, error) {
	if err := store.CheckName(name); err != nil {
		return js.Null(), err
	}
	v, err := s.call(ctx, s.bucket, method, append([]any{name}, args...)...)
	if err == nil && v.IsNull() {
		err = ifNull
	}
	return v, err
}

func failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &store.Error{Op: op, Name: name, Err: err}
}

func version(object js.Value) store.Version { return store.Version(object.Get("etag").String()) }

func describe(object js.Value) store.Info {
	return store.Info{
		Name: object.Get("key").String(), Size: int64(object.Get("size").Float()), Version: version(object),
		Modified: time.UnixMilli(int64(object.Get("uploaded").Call("getTime").Float())),
	}
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	object, err := s.object(ctx, "get", name, store.ErrNotFound)
	var buffer js.Value
	if err == nil {
		buffer, err = s.call(ctx, object, "arrayBuffer")
	}
	if err != nil {
		return nil, "", failed("get", name, err)
	}
	array := js.Global().Get("Uint8Array").New(buffer)
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data, version(object), nil
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (store.Info, error) {
	object, err := s.object(ctx, "head", name, store.ErrNotFound)
	if err != nil {
		return store.Info{}, failed("stat", name, err)
	}
	return describe(object), nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	var infos []store.Info
	// JavaScript's strings cannot hold part of a character.
	whole, _, _ := strings.Cut(strings.ToValidUTF8(prefix, "\x00"), "\x00")
	options := map[string]any{"prefix": whole}
	for {
		page, err := s.call(ctx, s.bucket, "list", options)
		if err != nil {
			return nil, failed("list", prefix, err)
		}
		objects := page.Get("objects")
		for i := range objects.Length() {
			if info := describe(objects.Index(i)); strings.HasPrefix(info.Name, prefix) && store.CheckName(info.Name) == nil {
				infos = append(infos, info)
			}
		}
		if !page.Get("truncated").Truthy() {
			slices.SortFunc(infos, func(a, b store.Info) int { return cmp.Compare(a.Name, b.Name) })
			return infos, nil
		}
		options["cursor"] = page.Get("cursor")
	}
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	options, err := putOptions(name, cond)
	if err != nil {
		return "", failed("put", name, err)
	}
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return s.put(ctx, name, array, options)
}

func (s *Store) put(ctx context.Context, name string, body js.Value, options map[string]any) (store.Version, error) {
	object, err := s.object(ctx, "put", name, store.ErrConflict, body, options)
	if err != nil {
		return "", failed("put", name, err)
	}
	return version(object), nil
}

// putOptions returns a condition as the bucket takes it.
func putOptions(name string, cond store.Condition) (map[string]any, error) {
	switch old, checked := cond.Version(); {
	case !checked:
		return map[string]any{}, nil
	case old == "":
		return map[string]any{"onlyIf": map[string]any{"etagDoesNotMatch": "*"}}, nil
	case strings.Trim(string(old), "0123456789abcdef-") != "":
		// No ETag looks like that, and R2 would give quotes and stars a meaning.
		return nil, cmp.Or(store.CheckName(name), store.ErrConflict)
	default:
		return map[string]any{"onlyIf": map[string]any{"etagMatches": string(old)}}, nil
	}
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	_, err := s.object(ctx, "delete", name, nil)
	return failed("delete", name, err)
}
