package engine

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// column returns a world whose entity i+1 has the 8-byte value words[i].
func column(t *testing.T, name, typ string, words []uint64) *archive.Archive {
	s, err := archive.NewSchema(name, archive.Component, 0, typ)
	if err != nil {
		t.Fatal(err)
	}
	a, b := &archive.Archive{Schemas: []*archive.Schema{s}}, entities.Builder{}
	for i, word := range words {
		b.Spawn(archive.ID(i+1), entities.Cell{Schema: s, Row: binary.LittleEndian.AppendUint64(nil, word)})
	}
	if err := b.Finish(a, archive.Env{}); err != nil {
		t.Fatal(err)
	}
	return a
}

func outlineOf(c *client, r message.Request) (text string) {
	r.Op, r.Limit = "tree", 100
	for _, b := range ask[message.Tree](c, r).Branches {
		text += fmt.Sprintf("%s@%d ", b.ID, b.Depth)
	}
	return text
}

func TestTheTreeShowsEveryEntityOnceDespiteCyclesAndDeadParents(t *testing.T) {
	c := openArchive(t, column(t, "bevy::ChildOf", "entity", []uint64{0, 1, 4, 3, 5, 99, 4, 2}))
	if got, want := outlineOf(c, message.Request{Query: "ChildOf"}), "1@0 2@1 8@2 4@0 3@1 7@1 5@0 6@0 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := outlineOf(c, message.Request{Toggled: []string{"1", "8"}}), "1@0 2@1 4@0 5@0 6@0 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := ask[message.Entity](c, message.Request{Op: "entity", Entity: "7"}).Ancestors; len(got) != 2 {
		t.Errorf("ancestors in a cycle: %+v", got)
	}
}

func TestASearchReachesTheEndOfALongChainOfParents(t *testing.T) {
	parents := make([]uint64, 100_000)
	for i := range parents {
		parents[i] = uint64(i)
	}
	c := openArchive(t, column(t, "Parent", "entity", parents))
	got := ask[message.Tree](c, message.Request{Op: "tree", Query: "id == 100000", Offset: 99_998, Limit: 5})
	if b := got.Branches; got.Total != 100_000 || len(b) != 2 || b[0].Match || !b[1].Match || b[1].Depth != 99_999 {
		t.Errorf("got %+v", got)
	}
}

// checkHistogram checks that each bar counts what its query finds.
func (c *client) checkHistogram(field string) message.Histogram {
	c.t.Helper()
	h, sum := ask[message.Histogram](c, message.Request{Op: "histogram", X: field}), 0
	for _, bin := range h.Bins {
		if sum += bin.Count; bin.Count == 0 {
			continue
		}
		if found := ask[message.Rows](c, message.Request{Op: "rows", Query: bin.Query}).Total; found != bin.Count {
			c.t.Errorf("%+v: its query finds %d", bin, found)
		}
	}
	if sum != h.Total || len(h.Bins) > maxBins+2 {
		c.t.Errorf("%s: %d bars count %d of %d", field, len(h.Bins), sum, h.Total)
	}
	return h
}

func TestEachBarOfAHistogramCountsWhatItsQueryFinds(t *testing.T) {
	for _, values := range [][]float64{
		{0}, {5, 5}, {-3, 0.1, 0.2, 0.3, 0.7}, {1e-310, 3e-310}, {1e15, 1e15 + 1}, {-math.MaxFloat64, 1, math.MaxFloat64},
		{0.1, 0.15, 0.3, math.NaN(), math.Inf(1)},
	} {
		words, finite := []uint64{}, 0
		for _, x := range values {
			if words = append(words, math.Float64bits(x)); !math.IsNaN(x) && !math.IsInf(x, 0) {
				finite++
			}
		}
		if h := openArchive(t, column(t, "V", "float64", words)).checkHistogram("V"); h.Total != finite || h.Skipped != len(values)-finite {
			t.Errorf("%v: %+v", values, h)
		}
	}
	h := openArchive(t, column(t, "V", "uint64", []uint64{1<<53 + 1, math.MaxUint64})).checkHistogram("V")
	if h.Min != "9007199254740993" || h.Max != "18446744073709551615" {
		t.Errorf("from %s to %s", h.Min, h.Max)
	}
}

func TestEachBarOfNarrowFloatsAndOfWideIntegersCountsWhatItsQueryFinds(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		var tenths, wide []uint64
		scale, base := math.Pow10(dice.IntN(12)-8), dice.Uint64()
		for range 1 + dice.IntN(6) {
			tenths = append(tenths, uint64(math.Float32bits(float32(float64(dice.IntN(20)-5)*scale))))
			wide = append(wide, base+dice.Uint64()>>dice.IntN(64))
		}
		openArchive(t, column(t, "V", "{A float32, B int32}", tenths)).checkHistogram("V.A")
		openArchive(t, column(t, "V", "int64", wide)).checkHistogram("V")
		openArchive(t, column(t, "V", "uint64", wide)).checkHistogram("V")
	}
}

func TestTheMapSendsOnePointForEachSquare(t *testing.T) {
	words, dice := make([]uint64, 20_000), rand.New(rand.NewPCG(1, 2))
	for i := range words {
		words[i] = uint64(dice.IntN(1000)) | uint64(dice.IntN(1000))<<32
	}
	c := openArchive(t, column(t, "P", "{X int32, Y int32}", words))
	bounds := &message.Bounds{Left: 0, Right: 499.5, Bottom: 0, Top: 1000}
	got := ask[message.Map](c, message.Request{Op: "map", X: "P.X", Y: "P.Y", Color: "P.Y", Width: 30, Height: 30, Bounds: bounds})
	left := len(slices.DeleteFunc(slices.Clone(words), func(w uint64) bool { return uint32(w) >= 500 }))
	if got.Total != len(words) || got.Visible != left || len(c.output) != 100*20 {
		t.Fatalf("%+v, with %d bytes; %d are in the left half", got, len(c.output), left)
	}
	for point := range slices.Chunk(c.output, 20) {
		word := words[binary.LittleEndian.Uint64(point[12:])-1]
		for i, want := range []float64{float64(uint32(word)) / 499.5, float64(word>>32) / 1000, float64(word>>32) / 999} {
			if got := math.Float32frombits(binary.LittleEndian.Uint32(point[4*i:])); math.Abs(float64(got)-want) > 1e-6 {
				t.Fatalf("word %d of a point is %v, want %v", i, got, want)
			}
		}
	}
}

func TestTheFirstPagesOfALargeSortAreThoseOfTheWholeSort(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	for _, typ := range []string{
		"float64", "int64", "uint64", "{A float32, B float32}", "{A int32, B int32}", "{B uint32, C int32}",
		"{A [6]int8, B int16}", "{A [6]int8, B uint16}", "{A [7]int8, B int8}", "{A [7]int8, B uint8}",
	} {
		words := make([]uint64, 12*leaders)
		for i := range words {
			words[i] = dice.Uint64() // as floats, a few are NaN
			if typ == "uint64" {
				words[i] = 1<<62 + words[i]%100_000 // many are the same float64
			}
		}
		c, field := openArchive(t, column(t, "V", typ, words)), "V"
		if typ[0] == '{' {
			field = "V.B"
		}
		for _, descending := range []bool{false, true} {
			page := func(offset int) (ids []string) {
				for _, row := range ask[message.Rows](c, message.Request{Op: "rows", Query: "id > 1000", Sort: field, Descending: descending, Offset: offset, Limit: 500, Hidden: []string{"V"}}).Rows {
					ids = append(ids, row.ID)
				}
				return ids
			}
			early := page(0)
			s, _ := c.engine.files.find(c.save.ID)
			if n := len(s.head.listings.entries[0].value.ids); n == len(words)-1000 {
				t.Errorf("%s: the first page sorted everything", typ)
			}
			if last := page(len(words) - 1001); len(last) != 1 || len(early) != 500 || !slices.Equal(early, page(0)) {
				t.Errorf("%s, descending %v: the first page changed once all was sorted", typ, descending)
			}
		}
	}
}

func TestAnyPageOfALargeDifferenceCanBeRead(t *testing.T) {
	const n = diffWindow + 150
	c := openArchive(t, column(t, "V", "int64", make([]uint64, n)))
	other := openArchive(t, column(t, "V", "int64", slices.Repeat([]uint64{7}, n)))
	c.engine.files.entries = append(c.engine.files.entries, other.engine.files.entries...)
	for _, offset := range []int{0, diffWindow/2 - 1, diffWindow - 50, n - 50} {
		got := ask[message.Changes](c, message.Request{Op: "changes", Against: &message.Moment{Save: other.save.ID}, Offset: offset, Limit: 100})
		want := message.Change{Kind: "changed", Entity: strconv.Itoa(offset + 1), Field: "V", Old: "7", New: "0"}
		if got.Total != n || got.Counts.Changed != n || len(got.Changes) != min(100, n-offset) || got.Changes[0] != want {
			t.Errorf("at %d: %d in all, and %d from %+v", offset, got.Total, len(got.Changes), got.Changes[0])
		}
	}
}

func TestALongListComesByThePage(t *testing.T) {
	c, _ := openVillage(t)
	items := `[{"What":"","Count":0}`
	for i := 1; i < 250; i++ {
		items += `,{"What":"","Count":` + strconv.Itoa(i) + "}"
	}
	edited := message.Moment{Edits: []message.Edit{{Op: "set", Entity: "3", Path: "Bag.Items", Text: items + "]"}}}
	for offset, length := range map[int]int{0: 100, 100: 100, 200: 50} {
		got := ask[message.Value](c, message.Request{Op: "value", Moment: edited, Entity: "3", Path: "Bag.Items", Offset: offset})
		if got.Count != 250 || len(got.Children) != length || got.Children[0].Text != fmt.Sprintf(`{What: "", Count: %d}`, offset) {
			t.Errorf("from %d: %d of %d, starting with %+v", offset, len(got.Children), got.Count, got.Children[0])
		}
	}
}
