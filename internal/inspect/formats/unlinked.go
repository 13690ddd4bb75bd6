package formats

import (
	"bytes"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// unlinked stands for the formats of package all. Each is a ZIP, or text with an = or a {, and only its
// own parser can say more.
type unlinked struct{}

var errUnlinked = fault.New(fault.ErrCodec, "it may be a manifest or a ZIP of tables, whose codecs are not linked")

func (unlinked) Name() string { return "unlinked" }

func (unlinked) Detect(data []byte) bool {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	zeros := bytes.Contains(data[:min(len(data), 512)], []byte{0, 0, 0}) // UTF-16 has at most two in a row
	return starts("PK") || !zeros && bytes.ContainsAny(data, "={") && !slot.IsExport(data)
}

func (unlinked) Encode(dst []byte, _ *archive.Archive, _ archive.Env) ([]byte, error) {
	return dst, errUnlinked
}

func (unlinked) Decode([]byte, archive.Env) (*archive.Archive, error) { return nil, errUnlinked }
