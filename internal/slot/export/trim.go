package export

import (
	"context"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
)

// trim returns the newest part of a slot's current lineage, as a checkpoint and the chunks after it. The result is
// nil if the whole slot is within the extent.
func trim(ctx context.Context, s *slot.Slot, v *slot.Survey, x Extent) (*slot.Bundle, error) {
	room := x.room(len(v.Head))
	var size int64
	for _, b := range v.Blobs {
		size += b.Size
	}
	if len(v.Blobs) == 0 || x.For < 0 && size <= room {
		return nil, nil
	}
	// A slot that does not load is evidence, and so is never trimmed.
	st, err := s.Recover(ctx)
	if err != nil || st.Fresh() {
		return nil, err
	}
	end := st.Archive.Envelope
	var files []slot.File
	if !st.Edited {
		if files, err = newestChunks(ctx, s, st, x, room); err != nil {
			return nil, err
		}
	}
	otherLineage := func(b slot.Blob) bool { return b.Lineage != end.Lineage }
	if x.For > 0 && size <= room && len(files) == len(st.Unbroken()) && !slices.ContainsFunc(v.Blobs, otherLineage) {
		return nil, nil
	}
	start := st.Archive
	if len(files) > 0 {
		start, err = history.After(ctx, s, end.Lineage, files[0].First()-1)
	}
	if slot.Unreadable(err) {
		// The past is damaged, and the newest state is not.
		start = st.Archive
		files = nil
	} else if err != nil {
		return nil, err
	}
	start.Envelope.Earlier = nil
	start.Envelope.LogElsewhere = false
	start.Envelope.Format = end.Format
	formats := slot.Formats{Codec: st.Codec, Compression: s.Compression}
	if formats.CheckWritable(start) != nil || end.Format != 0 && !formats.StatesFormat() {
		formats.Codec = nil
	}
	head, err := formats.Encode(start, s.Env)
	if err != nil {
		return nil, err
	}
	return &slot.Bundle{Name: s.Name, Head: head, Files: files}, nil
}

// newestChunks reads as many of the last chunks as the extent takes, in the order of play.
func newestChunks(ctx context.Context, s *slot.Slot, st *slot.State, x Extent, room int64) ([]slot.File, error) {
	end := &st.Archive.Envelope
	var files []slot.File
	for _, b := range slices.Backward(st.Unbroken()) {
		room -= b.Size
		if room < 0 {
			break
		}
		data, err := s.Fetch(ctx, b)
		if err != nil {
			return nil, err
		}
		c, damage := s.OpenChunk(b, data, s.Env)
		if damage != nil || x.For >= 0 && end.Played-c.Played >= x.For.Milliseconds() {
			break
		}
		b.Elsewhere = false
		files = append(files, slot.File{Blob: b, Data: data})
	}
	slices.Reverse(files)
	return files, nil
}
