package main

import (
	"context"

	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store/mem"
)

// addSaves adds the end of the story in every format, the scene and the recording.
func (f folder) addSaves(ctx context.Context) {
	g := frozen.New()
	g.Begin()
	for g.Tick() < frozen.LastTick {
		g.Play()
	}
	saves := mem.New()
	save := func(name string, opts ...persist.Option) {
		check(persist.Save(ctx, g.World, saves, name, append(opts, frozen.Release)...))
	}
	save("world.cairn")
	save("world.json", persist.WithCodec(jsoncodec.Codec))
	save("world.msgpack", persist.WithCodec(msgpackcodec.Codec))
	save("world.cairn.zst", persist.WithCompression(zstdcompress.Compression))
	save("world.json.gz", persist.WithCodec(jsoncodec.Codec), persist.WithCompression(gzipcompress.Compression))

	binary, _, err := saves.Get(ctx, "world.cairn")
	a := must(archive.Binary.Decode(must(binary, err), archive.Env{}))
	beside := archive.Env{WriteFile: func(path string, data []byte) error {
		f.add("saves/"+path, data)
		return nil
	}}
	for name, format := range map[string]manifest.Format{"csv": manifest.CSV, "msgpack": manifest.MessagePack, "parquet": parquetcodec.Format} {
		tables, folder := manifest.Tables(format), manifest.Folder(name)
		save(name+"-embedded.toml", persist.WithCodec(manifest.New(tables)))
		save(name+"-embedded.json", persist.WithCodec(manifest.New(tables, manifest.AsJSON())))
		save(name+"-toml.zip", persist.WithCodec(manifest.New(tables, manifest.Zipped())))
		save(name+"-json.zip", persist.WithCodec(manifest.New(tables, manifest.Zipped(), manifest.AsJSON())))
		// Both manifests name the same files.
		f.add("saves/"+name+"-beside.toml", must(manifest.New(tables, folder).Encode(nil, a, beside)))
		f.add("saves/"+name+"-beside.json", must(manifest.New(tables, folder, manifest.AsJSON()).Encode(nil, a, beside)))
	}
	f.addStore(ctx, "saves", saves)

	parts, recording := mem.New(), g.Record().World()
	for ending, codec := range map[string]archive.Codec{".cairn": archive.Binary, ".json": jsoncodec.Codec, ".msgpack": msgpackcodec.Codec, ".toml": manifest.TOML} {
		must(persist.SaveScene(ctx, g.World, parts, "scene"+ending, frozen.SceneRoots(), frozen.Release, persist.WithCodec(codec)))
		check(persist.Save(ctx, recording, parts, "recording"+ending, frozen.Release, persist.WithCodec(codec)))
	}
	f.addStore(ctx, "parts", parts)
}
