package persist_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// attachmentsIn describes every slot of a store with its attachments.
func attachmentsIn(t *testing.T, s store.Store) string {
	t.Helper()
	list, err := persist.List(t.Context(), s, "")
	noError(t, err)
	var texts []string
	for _, sum := range list {
		noError(t, sum.Err)
		texts = append(texts, sum.Name+":")
		for _, key := range sum.Attachments() {
			texts = append(texts, key+"="+string(sum.Attachment(key)))
		}
	}
	return strings.Join(texts, " ")
}

func TestAttachmentsGoWhereTheirSlotGoes(t *testing.T) {
	ctx, s := t.Context(), mem.New()
	wantSlotError(t, persist.Attach(ctx, s, "w", "map", []byte("png")), persist.ErrNotFound, "flush the slot first")
	_, open := playSlot(t, s, 1, 5)
	noError(t, errors.Join(persist.Attach(ctx, s, "w", "map", []byte("png")), persist.Attach(ctx, s, "w", "note", []byte("hi"))))
	noError(t, errors.Join(persist.Copy(ctx, s, "w", "copy"), persist.Attach(ctx, s, "w", "note", nil), open.Close(ctx)))
	noError(t, persist.Save(ctx, newChurn().World, s, "w"))
	text, err := persist.ExportText(ctx, s, "copy")
	noError(t, errors.Join(err, persist.Import(ctx, newChurn().World, s, "imported", []byte(text))))
	if got := attachmentsIn(t, s); got != "copy: map=png note=hi imported: map=png note=hi w: map=png" {
		t.Fatal(got)
	}
	noError(t, persist.Copy(ctx, s, "w", "copy", persist.Replace()))
	noError(t, errors.Join(persist.Delete(ctx, s, "w"), persist.Delete(ctx, s, "imported")))
	if got, left := attachmentsIn(t, s), storeNames(t, s, "imported"); got != "copy: map=png" || len(left) > 0 {
		t.Errorf("%s, and %q remain", got, left)
	}
}

func TestAttachmentsAreBoundedAndTheirDamageHarmsNoSave(t *testing.T) {
	ctx, s := t.Context(), leftSlot(t, 0, 5)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() { noError(t, persist.Attach(ctx, s, "w", fmt.Sprint(i), []byte{'x'})) })
	}
	group.Wait()
	wantSlotError(t, persist.Attach(ctx, s, "w", "film", make([]byte, 1<<20)), persist.ErrLimit, "keep larger data in the world")
	wantSlotError(t, persist.Attach(ctx, s, "w", "", []byte{1}), store.ErrName, "key")
	if got := attachmentsIn(t, s); got != "w: 0=x 1=x 2=x 3=x 4=x 5=x 6=x 7=x" {
		t.Fatal(got)
	}
	storeEdit(t, s, storeNames(t, s, ".ffffffffffffffff.")[0], flipLate)
	wantHistory(t, s, "0-5")
	noError(t, persist.Attach(ctx, s, "w", "new", []byte("y")))
	if got := attachmentsIn(t, s); got != "w: new=y" {
		t.Error(got)
	}
}

func TestListLeavesOutStrayFilesAndListsOnce(t *testing.T) {
	base := mem.New()
	for _, name := range []string{"a.sav", "b.sav", "c.sav"} {
		noError(t, persist.Save(t.Context(), newChurn().World, base, name))
	}
	for name, data := range map[string]string{"notes.txt": "buy milk", "a.png": "\x89PNG\r\n", "settings.json": `{"volume": 3}`, "d.sav": "overwritten"} {
		storeEdit(t, base, name, func([]byte) []byte { return []byte(data) })
	}
	listings := 0
	list, err := persist.List(t.Context(), storehook.Wrap(base, true, func(c storehook.Call) error {
		if c.Op == "list" {
			listings++
		}
		return c.Run(c.Ctx)
	}), "")
	noError(t, err)
	var got []string
	for _, sum := range list {
		got = append(got, fmt.Sprint(sum.Name, " ", errors.Is(sum.Err, persist.ErrCorrupt)))
	}
	if want := []string{"a.sav false", "b.sav false", "c.sav false", "d.sav true"}; !slices.Equal(got, want) || listings != 1 {
		t.Errorf("got %q, from %d listings", got, listings)
	}
}
