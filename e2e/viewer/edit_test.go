//go:build !js

package viewer_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
)

func contents(save string) (data []byte) {
	for _, path := range filesOf(save) {
		data = append(data, must(os.ReadFile(path))...)
	}
	return data
}

func (p tab) download(ending string) string {
	p.t.Helper()
	p.press("Download")
	p.click(`dialog [value="` + ending + `"]`)
	return p.Download(func() { p.press("Save file") })
}

func worldIn(t *testing.T, files ...string) *inspect.World {
	var loose []inspect.File
	for _, path := range files {
		loose = append(loose, inspect.File{Name: path, Data: must(os.ReadFile(path))})
	}
	return must(must(inspect.FromFiles(t.Context(), loose, "", all.Formats())).Open(t.Context()))
}

func TestEditsAreCheckedUndoneAndDownloadedInEveryFormatAndTheSourceStays(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		save, _ := played(t)
		before := contents(save)
		p := w.open(save)
		p.visitPart("view", "entities", "e", "3")

		p.set("Health.HP", "3000000000")
		p.WaitText(".editor .fault", "3000000000")
		p.keys(kb.Escape)
		p.expect(valueAt("Health.HP"), "50")
		p.expect(".badges .warn")
		p.set("Account.Balance", "-9223372036854775807")
		p.expect(valueAt("Account.Balance"), "-9223372036854775807")
		p.WaitText(`[data-id="3"]`, "-9223372036854775807")
		p.press("Edit Bag.Items")
		p.Wait(`document.activeElement.matches("textarea")`)
		p.Exec(`document.activeElement.select()`)
		p.keys(`[{"What": "apple", "Count": 4}, {"What": "rope", "Count": 1}]`)
		p.press("Apply")
		p.WaitText(valueAt("Bag.Items"), "Count: 4")
		p.press("Remove Job")
		p.expect(`[data-path="Job"]`)
		p.choose("Component to add", "village.Wood")
		p.press("Add")
		p.expect(valueAt("Wood.Amount"), "0")
		p.press("Delete entity")
		p.expect("aside .empty h2", "Not alive at this moment")
		p.press("Undo")
		p.expect(heading, "#3 Ann")
		p.press("New entity")
		p.expect(heading, "#6v1")
		p.press("Undo")
		p.expect(status, "306 entities")
		p.press("Redo")
		p.expect(status, "307 entities")
		p.press("5 edits")
		p.expect(".counts > *", "2 added", "1 removed", "2 changed")

		const want = "3 Account.Balance 9007199254740993>-9223372036854775807; 3 Bag.Items[0].Count 3>4; 3 Job Farmer>; 3 Wood >{Amount: 0}; 6v1  >; "
		source := worldIn(t, filesOf(save)...)
		for _, output := range all.Outputs() {
			got := ""
			path := p.download(output.Ending)
			err := inspect.Diff(t.Context(), source, worldIn(t, path), func(c inspect.Change) bool {
				got += c.Subject + " " + c.Path + " " + c.Old + ">" + c.New + "; "
				return true
			})
			if got != want || err != nil || !strings.HasSuffix(path, "village-tick-10-edited"+output.Ending) {
				t.Errorf("%s differs from the source by %q (%v), want %q", path, got, err, want)
			}
		}
		if !bytes.Equal(before, contents(save)) {
			t.Error("the source was changed")
		}
	})
}

func TestAQueryExportsAsCSVInItsOrder(t *testing.T) {
	bothWays(t, func(t *testing.T, w way) {
		p := w.village()
		p.visitPart("view", "entities", "q", "Health", "sort", "Health.HP", "hide", "Bag\nFriend\nLikes\nParent\nPosition\nAsleep\nJob")
		got := string(must(os.ReadFile(p.Download(func() { p.press("Export CSV") }))))
		// The apostrophes keep a spreadsheet from rounding.
		want := "id,Name.Text,Health.HP,Health.Max,Account.Balance,Account.Seed\n4,Bob,5,100,,\n3,Ann,50,100,'9007199254740993,'18446744073709551615\n"
		if strings.ReplaceAll(got, "\r", "") != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}
