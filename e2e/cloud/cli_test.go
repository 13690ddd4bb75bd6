//go:build cloud && unix

package cloud

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheCommandReadsAndWritesASlotInPostgres(t *testing.T) {
	program := filepath.Join(t.TempDir(), "cairn")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/cairn").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	d := startDatabase(t)
	slot, save := d.fresh(t)+"#players/ada", "../../persist/codec/jsoncodec/testdata/sample.json"
	for _, step := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"info", slot}, 2, "there is no such save"},
		{[]string{"convert", save, slot}, 2, "--as"},
		{[]string{"convert", save, slot, "--as", "cairn"}, 0, ""},
		{[]string{"diff", save, slot}, 0, ""},
		{[]string{"convert", save, slot, "--as", "cairn"}, 2, "--force"},
		{[]string{"convert", save, slot, "--as", "json.gz", "--force"}, 0, ""},
		{[]string{"verify", slot}, 0, "is sound: tick 600, 4 entities, 2 checkpoints"},
		{[]string{"repair", slot, slot, "--as", "cairn", "--force"}, 2, "never writes in place"},
	} {
		cmd := exec.Command(program, step.args...)
		out, _ := cmd.CombinedOutput()
		if text := string(out); cmd.ProcessState.ExitCode() != step.code || !strings.Contains(text, step.want) || strings.Contains(text, d.password) {
			t.Errorf("%s: exit %d, want %d and %q:\n%s", step.args[0], cmd.ProcessState.ExitCode(), step.code, step.want, text)
		}
	}
}
