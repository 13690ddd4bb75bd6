//go:build !js

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
)

func TestAChainOfEveryFormatGivesBackTheSameFile(t *testing.T) {
	besideSample(t)
	putArchive(t, "random.cairn", archivetest.Random(7))
	for _, first := range []string{"sample.cairn", "random.cairn"} {
		dir, from := strings.TrimSuffix(first, ".cairn"), first
		for i, step := range []string{
			".json", ".toml", ".parquet", ".msgpack.gz", ".manifest.json", ".zip", ".toml --embed --tables msgpack", ".parquet.zip", ".JSON.ZST",
			".zip --tables parquet", ".toml.gz", ".toml --tables parquet", ".dat --as msgpack", ".cairn",
		} {
			args := strings.Fields(filepath.Join(dir, strconv.Itoa(i)) + step)
			cairn(t, append([]string{"convert", from}, args...)...).is(t, 0, "")
			cairn(t, "diff", first, args[0]).is(t, 0, "")
			from = args[0]
		}
		if first == "sample.cairn" && !bytes.Equal(orPanic(os.ReadFile(first)), orPanic(os.ReadFile(from))) {
			t.Errorf("%s is not %s", from, first)
		}
	}
	for _, pattern := range []string{"sample/1-toml-tables/*.csv", "sample/2.parquet/*.parquet", "sample/11-toml-tables/*.parquet"} {
		if len(orPanic(filepath.Glob(pattern))) < 4 {
			t.Errorf("%s are missing from\n%s", pattern, folderState())
		}
	}
	if got := cairn(t, "convert", "sample.cairn", "-", "--as", "json"); got.stdout != string(orPanic(os.ReadFile("sample/0.json"))) {
		t.Errorf("%+v", got)
	}
}

func TestAnotherEnginesSaveConvertsToEveryFormat(t *testing.T) {
	from := orPanic(filepath.Abs("../../persist/codec/arkserde/testdata/village.json.gz"))
	t.Chdir(t.TempDir())
	for _, o := range outputs() {
		cairn(t, "convert", from, "village"+o.Ending).is(t, 0, "")
		cairn(t, "diff", from, "village"+o.Ending).is(t, 0, "")
	}
	cairn(t, "query", "village.cairn", "ChildOf", "--count").is(t, 0, "1\n")
}

func TestNothingIsOverwrittenWithoutForce(t *testing.T) {
	besideSample(t)
	putArchive(t, "other.cairn", archivetest.Random(3))
	for _, out := range []string{"a.json", "a.toml", "a.parquet"} {
		cairn(t, "convert", "sample.cairn", out).is(t, 0, "")
		before := folderState()
		for _, command := range []string{"convert", "repair"} {
			if cairn(t, command, "other.cairn", out).is(t, 2, "").says(t, "--force"); folderState() != before {
				t.Errorf("%s changed %s", command, out)
			}
		}
		cairn(t, "convert", "other.cairn", out, "--force").is(t, 0, "")
		cairn(t, "diff", "other.cairn", out).is(t, 0, "")
	}
	cairn(t, "convert", "other.cairn", "b.parquet").is(t, 0, "")
	if a, b := orPanic(os.ReadDir("a.parquet")), orPanic(os.ReadDir("b.parquet")); len(a) != len(b) {
		t.Errorf("old tables are left: %v", a)
	}
	orPanic(0, os.Remove("a.toml"))
	before := folderState()
	if cairn(t, "convert", "sample.cairn", "a.toml").is(t, 2, "").says(t, ".csv exists"); folderState() != before {
		t.Error("the tables of a manifest were changed")
	}
}

func TestABadOutputIsRefusedBeforeAnythingIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	orPanic(0, os.MkdirAll("mine.parquet/photos", 0o777))
	for args, want := range map[string]string{
		"a.txt":                "use one of .cairn, .json,",
		"-":                    "--as",
		"a.json --tables csv":  "are for manifests",
		"a.toml --tables xls":  "csv, msgpack or parquet",
		"a.parquet.gz":         "use .parquet.zip",
		"mine.parquet --force": "holds no save",
	} {
		cairn(t, append([]string{"convert", "absent.cairn"}, strings.Fields(args)...)...).is(t, 2, "").says(t, want)
	}
}

func TestAManifestReadsNothingOutsideItsFolder(t *testing.T) {
	besideSample(t)
	cairn(t, "convert", "sample.cairn", "mod/a.toml").is(t, 0, "")
	table := orPanic(filepath.Glob("mod/*/*.csv"))[0]
	orPanic(0, os.Rename(table, "outside.csv"))
	orPanic(0, os.Symlink("../../outside.csv", table))
	if got := cairn(t, "info", "mod/a.toml"); got.code == 0 || !strings.Contains(got.stderr, "escapes") {
		t.Errorf("%+v", got)
	}
}

func TestASlotIsReplacedAsAGameWouldReplaceIt(t *testing.T) {
	s := openShop(t, 4)
	const slot = "saves/shop.cairn"
	cairn(t, "convert", slot, "early.json", "--tick", "1").is(t, 0, "")
	cairn(t, "convert", "early.json", slot, "--force").is(t, 2, "").says(t, "in use by another process")
	orPanic(s, s.slot.Close(t.Context()))
	cairn(t, "convert", "early.json", slot).is(t, 2, "").says(t, "--force")
	cairn(t, "convert", "early.json", slot, "--force").is(t, 0, "")
	if gold := shopGold(t, slot); gold != 40 {
		t.Error(gold)
	}
	if got := cairn(t, "log", slot); got.code != 0 || !strings.Contains(got.stdout, "[generation -1]") {
		t.Errorf("%+v", got)
	}
	cairn(t, "query", slot, "Till", "--tick", "3").is(t, 0, "Till.Gold  20\n").says(t, "earlier generation")
}

func TestRepairWritesWhatCanBeProvedAndKeepsTheEvidence(t *testing.T) {
	openShop(t, 5)
	orPanic(0, os.CopyFS("killed", os.DirFS("saves")))
	const slot = "killed/shop.cairn"
	chunks := orPanic(filepath.Glob("killed/*.wal.*"))
	bad := chunks[len(chunks)-2]
	data := orPanic(os.ReadFile(bad))
	data[len(data)-20] ^= 1
	putFile(t, bad, data)
	orPanic(0, os.Symlink("killed", "alias"))
	before := folderState()

	cairn(t, "info", slot).is(t, 1, "").says(t, "cairn repair")
	if got := cairn(t, "verify", slot); got.code != 1 || !strings.Contains(got.stdout, filepath.Base(bad)) || !strings.Contains(got.stdout, "tick 3, losing 2 ticks") {
		t.Errorf("%+v", got)
	}
	if got := cairn(t, "log", slot); got.code != 1 || !strings.Contains(got.stderr, "commits are left out") {
		t.Errorf("%+v", got)
	}
	for _, out := range []string{slot, "alias/shop.cairn", bad} {
		cairn(t, "repair", slot, out, "--force").is(t, 2, "").says(t, "never writes in place")
	}
	cairn(t, "repair", slot, "fixed.cairn").is(t, 0, "").says(t, "tick 3, losing 2 ticks")
	cairn(t, "verify", "fixed.cairn").is(t, 0, "fixed.cairn is sound: tick 3, 1 entity\n")
	if gold := shopGold(t, "fixed.cairn"); gold != 20 {
		t.Error(gold)
	}
	if orPanic(0, os.Remove("fixed.cairn")); folderState() != before {
		t.Error("the damaged slot was changed")
	}

	cairn(t, "repair", slot, "again.cairn").is(t, 0, "")
	cairn(t, "convert", "--force", "again.cairn", slot).is(t, 0, "")
	if got := cairn(t, "verify", slot); got.code != 0 || !strings.Contains(got.stdout, "kept from before a repair or migration: "+filepath.Base(bad)) {
		t.Errorf("%+v", got)
	}
	if cairn(t, "log", slot).code != 0 || cairn(t, "verify", slot, "--strict").code != 1 || shopGold(t, slot) != 20 {
		t.Error("the evidence counts as damage, or not even with --strict")
	}
	putFile(t, "junk.cairn", []byte("\x89CAIRN\r\n"))
	cairn(t, "repair", "junk.cairn", "fixed.cairn").is(t, 1, "").says(t, "no earlier state is left")
}
