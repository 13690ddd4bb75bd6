package postgres_test

import (
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/store/postgres"
)

// The tests that need a database are in e2e/cloud.

func TestABadAddressIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, address := range []string{
		"postgres://game:hunter2@127.0.0.1:port/db",
		"postgres://game:hunter2%zz@127.0.0.1/db",
		"postgres://game:12/hunter2@127.0.0.1/db",
		"postgres://game:hunter2@127.0.0.1/db?sslmode=maybe",
		"postgres://game:hunter2@127.0.0.1/db?pool_max_conns=many",
		"host=127.0.0.1 password='hunter2",
	} {
		_, err := postgres.Open(address)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "percent-encode") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
