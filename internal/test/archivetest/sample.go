// Package archivetest makes and compares archives, for the tests of codecs and tools.
package archivetest

import (
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Sample returns a small world that has every kind and every role. Its entities are 1, 2, 4v2 and 6.
func Sample() *archive.Archive {
	a := &archive.Archive{
		Envelope: archive.Envelope{Lineage: 0xfeedface01020304, Seq: 7, Hash: 0xabc, Time: 1_800_000_000_000, Label: "Day 12"},
		Game:     "sample", GameVersion: 3, Tick: 600,
		Prefabs: []string{"oak", "unused", "house"},
	}
	define := func(name string, role archive.Role, version int, expr string) func(string) entities.Cell {
		s := schema("example.com/game."+name, role, version, expr)
		a.Schemas = append(a.Schemas, s)
		return func(text string) entities.Cell {
			var d jsonvalue.Decoder
			d.Prefabs = a.Prefabs
			row, err := d.Parse(nil, s.Type, []byte(text))
			if err != nil {
				panic(err)
			}
			return entities.Cell{Schema: s, Row: row}
		}
	}
	position := define("Position", archive.Component, 0, "{X float64, Y float64}")
	health := define("Health", archive.Component, 2, "{HP int32, Max int32}")
	name := define("Name", archive.Component, 0, "string")
	dead := define("Dead", archive.Component, 0, "{}")
	unit := define("Unit", archive.Component, 0, "{State uint8(Idle=0, Walking=1), Kind prefab, Target entity, Items []{ID uint32, Count uint16}, "+
		"Skills map[string]int8, Weapon union{Sword {Edge float32}, Fists {}}}")
	burning := define("Burning", archive.Sparse, 0, "{Left int16}")
	childOf := define("ChildOf", archive.Relation, 0, "{Target entity}")
	likes := define("Likes", archive.Relation, 0, "[]{Target entity, Value float32}")
	odds := define("Odds", archive.Resource, 0, "{On bool, Seed uint64, Debt int64, Floats [4]float64, Small complex64, Large complex128, Raw string, "+
		"Bytes []uint8, Grid map[[2]int8]bool, Maybe **int8, Chain #1={Next *#1}}")
	move := define("Move", archive.Command, 0, "{Who entity, X int32}")
	pause := define("Pause", archive.Command, 0, "{}")
	price := define("Price", archive.PrefabState, 0, "{Gold uint32}")
	define("Unused", archive.Component, 0, "{N int8}")

	var b entities.Builder
	b.Spawn(archive.NewID(4, 2), position(`{"X": -3, "Y": 1e-9}`), health(`{"HP": 0, "Max": 10}`), dead(`{}`), burning(`{"Left": 3}`))
	b.Spawn(2, position(`{"X": 0.1, "Y": 20}`), name(`"Zoë \"Z\""`), burning(`{"Left": 9}`), childOf(`{"Target": "1"}`),
		unit(`{"State": "Idle", "Kind": null, "Target": "3", "Items": null, "Skills": {}, "Weapon": null}`))
	b.Spawn(1, position(`{"X": 1.5, "Y": 2}`), name(`"Ada"`), likes(`[{"Target": "2", "Value": 0.5}, {"Target": "4v2", "Value": -1}]`),
		unit(`{"State": "Walking", "Kind": "house", "Target": "4v2", "Items": [{"ID": 7, "Count": 2}], "Skills": {"mining": 3, "art": -1}, "Weapon": {"Sword": {"Edge": 0.7}}}`))
	b.Spawn(6)
	b.Free(archive.NewID(5, 1))
	b.Free(archive.NewID(3, 1))
	b.Add(0, odds(`{"On": true, "Seed": 18446744073709551615, "Debt": -9007199254740993, "Floats": [-0.0, "NaN", "NaN:fff4000000000007", "-Infinity"],
		"Small": [1, 2], "Large": [0.5, -4], "Raw": {"base64": "/wA="}, "Bytes": [0, 255], "Grid": [[[1, -1], true]], "Maybe": [null], "Chain": {"Next": {"Next": null}}}`))
	b.Add(0, move(`{"Who": "1", "X": 5}`))
	b.Add(1, pause(`{}`))
	b.Add(2, move(`{"Who": "2", "X": -5}`))
	b.Add(3, price(`{"Gold": 120}`))
	b.Add(1, price(`{"Gold": 4}`))
	return finish(&b, a)
}

func schema(name string, role archive.Role, version int, expr string) *archive.Schema {
	s, err := archive.NewSchema(name, role, version, expr)
	if err != nil {
		panic(err)
	}
	return s
}

func finish(b *entities.Builder, a *archive.Archive) *archive.Archive {
	if err := b.Finish(a, archive.Env{}); err != nil {
		panic(err)
	}
	a.Envelope.Digest = a.Digest(archive.Env{})
	return a
}
