package archivetest

import (
	"testing"

	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestTheArchivesCoverEveryRoleAndKind(t *testing.T) {
	var random []*archive.Table
	for seed := range uint64(100) {
		random = append(random, Random(seed).Tables...)
	}
	roles, kinds := map[archive.Role]bool{}, map[archive.Kind]bool{}
	for name, tables := range map[string][]*archive.Table{"Sample": Sample().Tables, "Random": random} {
		clear(roles)
		clear(kinds)
		for _, table := range tables {
			roles[table.Role] = true
			for _, c := range table.Columns {
				for k := range archive.Union + 1 {
					if c.Schema.Type.Holds(k) {
						kinds[k] = true
					}
				}
			}
		}
		if len(roles) != int(archive.Free)+1 || len(kinds) != int(archive.Union)+1 {
			t.Errorf("%s has only the roles %v and the kinds %v", name, roles, kinds)
		}
	}
}

func TestDiffSeesEachPart(t *testing.T) {
	for name, change := range map[string]func(*archive.Archive){
		"tick":     func(a *archive.Archive) { a.Tick++ },
		"envelope": func(a *archive.Archive) { a.Envelope.Seq++ },
		"table":    func(a *archive.Archive) { a.Tables = a.Tables[:len(a.Tables)-2] },
		"id":       func(a *archive.Archive) { a.Tables[0].IDs[0] += 1 << 32 },
		"value":    func(a *archive.Archive) { a.Tables[1].Columns[1].Data[0]++ },
	} {
		a := Sample()
		if change(a); Diff(a, Sample()) == nil {
			t.Errorf("a change of the %s goes unseen", name)
		}
	}
}
