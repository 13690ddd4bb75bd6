package persisttest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/persisttest"
)

// A spy is a test that collects its failures.
type spy struct {
	testing.TB
	failures []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
}

// want checks that there is one failure for each of parts, which has it.
func want(t *testing.T, w *ecs.World, version int, path string, parts ...string) {
	t.Helper()
	s := &spy{TB: t}
	persisttest.CheckSchemas(s, w, version, path)
	ok := len(s.failures) == len(parts)
	for i := 0; ok && i < len(parts); i++ {
		ok = strings.Contains(s.failures[i], parts[i])
	}
	if !ok {
		t.Errorf("got the failures %q, want ones with %q", s.failures, parts)
	}
}

func game[T any](opts ...ecs.Option) *ecs.World {
	w := ecs.NewWorld()
	ecs.Register[T](w, append([]ecs.Option{ecs.Name("Wallet")}, opts...)...)
	return w
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type wallet struct{ Gold int32 }

// shipped returns the path of a file with release 1, and leaves recording on.
func shipped(t *testing.T, w *ecs.World) string {
	path := filepath.Join(t.TempDir(), "testdata", "schemas.txt")
	t.Setenv("CAIRN_RECORD", "1")
	want(t, w, 1, path)
	return path
}

func TestSafeEditMustBeRecordedAndIsThenProtected(t *testing.T) {
	type richer struct {
		Gems  int
		Coins float64 `cairn:"was=Gold"`
	}
	path := shipped(t, game[wallet]())
	t.Setenv("CAIRN_RECORD", "")
	want(t, game[wallet](), 1, path)
	want(t, game[wallet](), 1, path+".absent", "CAIRN_RECORD=1")
	want(t, game[richer](), 1, path, "CAIRN_RECORD=1")
	t.Setenv("CAIRN_RECORD", "1")
	want(t, game[richer](), 1, path)
	want(t, game[richer](), 1, path)
	if text := read(t, path); strings.Count(text, "\nrelease 1\ncomponent \"Wallet\" 0 0x") != 2 || !strings.HasSuffix(text, " {Gems int64, Coins float64}\n") {
		t.Errorf("the file is\n%s", text)
	}
	want(t, game[wallet](), 1, path, "(line 7) would break: Wallet: saved field Gems", "saved field Coins")
}

func TestBreakingEditFailsWithItsRemedyAndIsNeverRecorded(t *testing.T) {
	type renamed struct{ Coins int32 }
	path := shipped(t, game[wallet]())
	before := read(t, path)
	want(t, game[renamed](), 1, path, `Wallet: saved field Gold has no place; tag its successor cairn:"was=Gold"`)
	want(t, game[struct{ Gold int16 }](), 1, path, "Wallet.Gold: a saved int32 may not fit int16")
	want(t, game[struct{ Gold uint64 }](), 1, path, "may not fit uint64")
	want(t, game[struct{ Gold float32 }](), 1, path, "may not fit float32")
	want(t, game[struct{ Gold string }](), 1, path, "add a persist.Migrate step")
	want(t, game[wallet](ecs.Version(1)), 1, path, "step from version 0, which is {Gold int32}")
	want(t, game[wallet](ecs.Name("Purse")), 1, path, `ecs.RenamedFrom("Wallet")`)
	want(t, game[wallet](), 0, path, "raise the version")
	want(t, game[func()](), 1, path, "a func cannot be saved")
	edited := game[wallet](ecs.Version(1))
	persist.Migrate[wallet](edited, 0, 1, func(old renamed) (wallet, error) { return wallet{old.Coins}, nil })
	want(t, edited, 1, path, "saved field Gold has no place")
	if read(t, path) != before {
		t.Error("a breaking edit was recorded")
	}
}

func TestDeclarationsMendABreakingEdit(t *testing.T) {
	migrated, dropped, forgotten := game[string](ecs.Version(1)), game[struct{}](), ecs.NewWorld()
	persist.Migrate[string](migrated, 0, 1, func(old wallet) (string, error) { return fmt.Sprint(old.Gold), nil })
	persist.DropField[struct{}](dropped, "Gold")
	persist.Drop(forgotten, "Wallet")
	for _, w := range []*ecs.World{migrated, dropped, forgotten, game[wallet](ecs.Name("Purse"), ecs.RenamedFrom("Wallet"), ecs.Sparse())} {
		want(t, w, 1, shipped(t, game[wallet]()))
	}
}

func TestLostEnumMemberAndVariantAreFound(t *testing.T) {
	type mood uint8
	build := func(name string) *ecs.World {
		w := game[map[mood]any]()
		persist.Enum(w, persist.Member(name, mood(1)))
		persist.Variant[any, int](w, name)
		return w
	}
	want(t, build("Calm"), 1, shipped(t, build("Still")), "Wallet[key]: saved member Still", "Wallet[]: saved variant Still")
}

func TestWorldStepIsCheckedAgainstWhatItReads(t *testing.T) {
	build := func(register func(*ecs.World)) *ecs.World {
		w := ecs.NewWorld()
		ecs.RegisterResource[int](w, ecs.Name("Treasury"))
		persist.Drop(w, "Wallet")
		persist.MigrateWorld(w, 2, func(old *ecs.World) func() error {
			register(old)
			return nil
		})
		return w
	}
	path := shipped(t, game[wallet]())
	want(t, build(func(old *ecs.World) { ecs.Register[struct{}](old, ecs.Name("Wallet")) }), 2, path, "migrating the world to version 2: Wallet: saved field Gold")
	want(t, build(func(old *ecs.World) { ecs.RegisterResource[string](old, ecs.Name("Treasury")) }), 2, path, "Treasury: it is saved as string")
	sound := build(func(old *ecs.World) { ecs.Register[wallet](old, ecs.Name("Wallet")) })
	want(t, sound, 1, path, "raise it")
	want(t, sound, 2, path)
}

func TestDamagedFileIsNamedByLine(t *testing.T) {
	path := shipped(t, game[wallet]())
	good := read(t, path)
	for text, problem := range map[string][]string{
		strings.ReplaceAll(good, "\n", "\r\n"):      nil,
		strings.Replace(good, "Gold", "Coins", 1):   {"line 5: the type of Wallet has been edited"},
		strings.Replace(good, `"Wallet"`, `"Wa`, 1): {"line 5: a role must be followed"},
		good + "<<<<<<< HEAD\n":                     {"line 6"},
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		want(t, game[wallet](), 1, path, problem...)
	}
}
