package ecs_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

// eachKindOfLoop runs a test once for each way in which package ecs calls the body of a loop.
func eachKindOfLoop(t *testing.T, test func(t *testing.T, w *ecs.World, loop func(body func()))) {
	s := newSubject()
	parent := s.Spawn()
	child := s.Spawn(s.ChildOf(parent), s.likes.To(parent, Likes{}))
	loops := map[string]func(body func()){
		"All": func(body func()) {
			for range s.all.All() {
				body()
			}
		},
		"Tables": func(body func()) {
			for range s.all.Tables() {
				body()
			}
		},
		"Targets": func(body func()) {
			for range s.likes.Targets(child) {
				body()
			}
		},
		"Descendants": func(body func()) {
			for range s.Descendants(parent) {
				body()
			}
		},
		"SpawnBatch": func(body func()) { s.SpawnBatch(1, func(int, ecs.Entity) { body() }) },
	}
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) { test(t, s.World, loop) })
	}
}

func callAtDepth(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	callAtDepth(depth-1, f)
}

func TestUpdateInsideALoopPanicsBeforeTheTick(t *testing.T) {
	eachKindOfLoop(t, func(t *testing.T, w *ecs.World, loop func(func())) {
		loop(func() {
			callAtDepth(200, func() { panics(t, "Update was called inside a query loop", func() { w.Update(1) }) })
		})
		equal(t, w.Tick(), 0)
	})
}

func TestUpdateEndsALoopThatAPanicLeft(t *testing.T) {
	eachKindOfLoop(t, func(t *testing.T, w *ecs.World, loop func(func())) {
		var queued ecs.Entity
		panics(t, "bug", func() {
			loop(func() {
				queued = w.Spawn()
				panic("bug")
			})
		})
		w.Update(1)
		equal(t, w.Alive(queued), true)
	})
}
