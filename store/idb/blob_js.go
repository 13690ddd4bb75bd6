package idb

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// A database has two object stores:
//
//	heads   name → "VERSION SIZE MILLISECONDS NAME"
//	pieces  [VERSION, offset] → Uint8Array
//
// Copying a value blocks the page, so a blob moves in pieces, each in a task of its own. They are all in
// one transaction, which leaves nothing to clean up after a crash. A head is text so that a whole
// list crosses into Go in one call.
const (
	heads     = "heads"
	pieces    = "pieces"
	pieceSize = 512 << 10
)

var errDamaged = classify(errors.New("the database is damaged, or was written by something else"))

// thisPage starts each version that this program writes.
var thisPage = strconv.FormatUint(rand.Uint64(), 36) + "-"

// newVersion is random, so that it is new even after the site's storage was cleared.
func newVersion() store.Version {
	return store.Version(thisPage + strconv.FormatUint(rand.Uint64(), 36))
}

func formatHead(info store.Info) string {
	return strings.Join([]string{string(info.Version), strconv.FormatInt(info.Size, 10), strconv.FormatInt(info.Modified.UnixMilli(), 10), info.Name}, " ")
}

func parseHead(head string) (store.Info, error) {
	parts := strings.SplitN(head, " ", 4)
	if len(parts) != 4 || parts[0] == "" {
		return store.Info{}, errDamaged
	}
	size, badSize := strconv.ParseUint(parts[1], 10, 31)
	at, badTime := strconv.ParseInt(parts[2], 10, 64)
	if cmp.Or(badSize, badTime) != nil {
		return store.Info{}, errDamaged
	}
	return store.Info{Name: parts[3], Size: int64(size), Version: store.Version(parts[0]), Modified: time.UnixMilli(at)}, nil
}

// head calls step with the blob's description, whose version is empty if the blob is absent.
func (t *transaction) head(name string, step func(store.Info)) {
	t.then(t.heads.Call("get", name), func(head js.Value) {
		if head.IsUndefined() {
			step(store.Info{})
			return
		}
		info, err := parseHead(head.String())
		if err != nil {
			t.fail(err)
			return
		}
		step(info)
	})
}

func keyRange(from, to any) js.Value { return js.Global().Get("IDBKeyRange").Call("bound", from, to) }

func piecesOf(info store.Info) js.Value {
	return keyRange([]any{string(info.Version), 0}, []any{string(info.Version), info.Size})
}

func (d *database) stat(ctx context.Context, name string) (store.Info, error) {
	return d.find(ctx, name, func(*transaction, store.Info) {})
}

// find describes a blob, and if it exists calls more in the same transaction.
func (d *database) find(ctx context.Context, name string, more func(*transaction, store.Info)) (info store.Info, err error) {
	err = d.read(ctx, func(t *transaction) {
		t.head(name, func(found store.Info) {
			info = found
			if info.Version != "" {
				more(t, info)
			}
		})
	})
	if err == nil && info.Version == "" {
		err = store.ErrNotFound
	}
	return info, err
}

func (d *database) get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	info, err := d.find(ctx, name, func(t *transaction, info store.Info) {
		data = nil // An attempt that was aborted may have left some.
		size := int(info.Size)
		for at := 0; at < size; at += pieceSize {
			t.then(t.pieces.Call("get", []any{string(info.Version), at}), func(piece js.Value) {
				if !piece.InstanceOf(js.Global().Get("Uint8Array")) || piece.Length() != min(pieceSize, size-at) {
					t.fail(errDamaged)
					return
				}
				if at == 0 {
					data = make([]byte, size)
				}
				js.CopyBytesToGo(data[at:], piece)
			})
		}
	})
	if err != nil {
		return nil, "", err
	}
	return data, info.Version, nil
}

func (d *database) list(ctx context.Context, prefix string) (infos []store.Info, err error) {
	var text string
	err = d.read(ctx, func(t *transaction) {
		// No name is long enough to sort after the upper bound.
		names := keyRange(prefix, prefix+strings.Repeat("\uffff", 301))
		t.then(t.heads.Call("getAll", names), func(all js.Value) { text = all.Call("join", "\n").String() })
	})
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(text) {
		info, err := parseHead(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(info.Name, prefix) {
			infos = append(infos, info)
		}
	}
	return infos, nil
}

func (d *database) put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	if err := d.mayWrite(ctx, name); err != nil {
		return "", err
	}
	info := store.Info{Name: name, Size: int64(len(data)), Version: newVersion(), Modified: time.Now()}
	write := func(t *transaction) { t.put(info, data, cond) }
	err := d.run(ctx, "readwrite", write)
	// Firefox spends the first transaction after a full quota on tidying up, and refuses puts in it.
	if threw(err, "InvalidStateError") {
		err = d.run(ctx, "readwrite", write)
	}
	if err != nil {
		return "", err
	}
	return info.Version, nil
}

func (t *transaction) put(info store.Info, data []byte, cond store.Condition) {
	// A creation needs no read, so a small chunk is on its way before the current event ends.
	if cond == store.IfAbsent() && len(data) <= pieceSize {
		piece := t.putPiece(info.Version, data, 0)
		t.commit(piece, t.heads.Call("add", formatHead(info), info.Name))
		return
	}
	t.head(info.Name, func(old store.Info) {
		if !cond.Holds(old.Version) {
			t.fail(store.ErrConflict)
			return
		}
		t.heads.Call("put", formatHead(info), info.Name)
		t.pieces.Call("delete", piecesOf(old))
		t.write(info.Version, data, 0)
	})
}

// write puts the pieces from the offset at. It leaves the commit to the browser, which then aborts
// if any request failed.
func (t *transaction) write(v store.Version, data []byte, at int) {
	request := t.putPiece(v, data, at)
	if at+pieceSize < len(data) {
		t.then(request, func(js.Value) { t.write(v, data, at+pieceSize) })
	}
}

// putPiece returns the request that stores the piece at an offset.
func (t *transaction) putPiece(v store.Version, data []byte, at int) js.Value {
	end := min(at+pieceSize, len(data))
	piece := js.Global().Get("Uint8Array").New(end - at)
	js.CopyBytesToJS(piece, data[at:end])
	return t.pieces.Call("put", piece, []any{string(v), at})
}

func (d *database) delete(ctx context.Context, name string) error {
	if err := d.mayWrite(ctx, name); err != nil {
		return err
	}
	return d.run(ctx, "readwrite", func(t *transaction) {
		t.head(name, func(old store.Info) {
			t.heads.Call("delete", name)
			t.pieces.Call("delete", piecesOf(old))
		})
	})
}
