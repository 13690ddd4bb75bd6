package frozen

import "time"

// facts say what a world holds. A key starts with the entity, if there is one, and an edge's ends with its target.
type facts map[string]any

// expected is written out, and owes nothing to the ECS or to any codec.
func (g *Game) expected(tick uint64) facts {
	ref := g.Prefabs().Ref
	f := facts{
		"tick": tick, "living": 10,
		"1 numbers": everyNumber(), "1 texts": everyText(), "1 shapes": g.everyShape(), "1 library": everyLibraryType(),
		"1 position": position{1, 2}, "1 chosen": chosen{},
		"1 owns 3": owns{1999}, "1 likes 3": likes{0.5}, "1 likes 4": likes{-1},
		"2 numbers": numbers{}, "2 texts": texts{}, "2 shapes": shapes{}, "2 library": library{},
		"2 position": position{}, "2 follows 1": follows{}, "2 haunts 3": haunts{13},
		"3 position": position{10, 20}, "3 name": name("house"), "3 burning": burning{3}, "3 likes 5": likes{2},
		"3 origin": origin{ref("mod/ghost"), entity("1")}, "3 aura": aura{"green", entity("2")},
		"4 position": position{11, 20}, "4 name": name("door"), "4 burning": burning{4}, "4 locked": locked{}, "4 parent": "3",
		"5 name": name("knob"), "5 parent": "4",
		"7 position": position{7, 0}, "8 position": position{8, 0}, "9 position": position{9, 0}, "10 position": position{10, 0},
		"diary": diary{1, "arrived"}, "curse": curse{[]uint16{6, 66}},
		"price oak": price{10}, "price elm": price{20}, "price mod/ghost": price{31},
		"weather": true, "cheats": false, "remainder": time.Duration(tick*23%10) * time.Millisecond,
		"rows": "7 8 9 10", "next": "11 12 13", "handled": []any(nil),
	}
	changes := [LastTick]facts{
		{"8 position": position{8, 1}, "10 position": position{10, 2}, "3 name": name("the old house")},
		{"7 position": nil, "8 position": nil, "8v1 position": position{8, 8}, "living": 9, "rows": "10 9 8v1", "next": "7v1 11 12"},
		{"5 locked": locked{}, "6 origin": origin{Kind: ref("lost later")}, "2 likes 1": likes{3}},
		{"1 chosen": nil, "4 burning": nil, "price oak": price{11}, "weather": false, "cheats": true},
		{"diary": diary{2, "rain"}},
		{"9 position": nil, "living": 8, "rows": "10 8v1", "next": "9v1 7v1 11",
			"handled": []any{move{entity("8v1"), 1}, say{"hello"}, move{entity("1"), -2}}},
	}
	for _, change := range changes[:tick] {
		f.apply(change)
	}
	return f
}

// apply removes the facts that a change has as nil.
func (f facts) apply(change facts) {
	for key, v := range change {
		if v == nil {
			delete(f, key)
		} else {
			f[key] = v
		}
	}
}

// Check compares a game from [New] with a tick of the story. It uses the game up.
func (g *Game) Check(tick uint64) error { return g.observe().compare(g.expected(tick)) }

// CheckReplayed is [Game.Check] for the end of the recording.
func (g *Game) CheckReplayed() error {
	want := g.expected(LastTick)
	want.apply(facts{"tick": uint64(8), "remainder": 4 * time.Millisecond,
		"handled": []any{move{entity("8v1"), 1}, say{"hello"}, move{entity("1"), -2}, say{"goodbye"}}})
	return g.observe().compare(want)
}

// CheckScene is [Game.Check] for the scene, loaded as a world. Indices 4 and 5 are the entities that it
// only refers to.
func (g *Game) CheckScene() error {
	got := facts{"living": g.Len()}
	g.observeEntities(got)
	return got.compare(facts{
		"living":     3,
		"1 position": position{10, 20}, "1 name": name("the old house"), "1 burning": burning{3}, "1 likes 3": likes{2},
		"1 origin": origin{g.Prefabs().Ref("mod/ghost"), entity("4")}, "1 aura": aura{"green", entity("5")},
		"2 position": position{11, 20}, "2 name": name("door"), "2 locked": locked{}, "2 parent": "1",
		"3 name": name("knob"), "3 locked": locked{}, "3 parent": "2",
	})
}
