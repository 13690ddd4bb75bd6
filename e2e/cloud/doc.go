// Package cloud tests Cairn against a real PostgreSQL, workerd and Chromium, which it starts on loopback
// and stops afterwards. Its tests need the build tag cloud: run them with `make test-cloud`.
package cloud
