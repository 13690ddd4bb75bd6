package ecs

import (
	"runtime"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// anchor has an unexported name so that embedding it adds nothing to the API.
type anchor = storage.Anchor

// A worldRuntime is a world as its storage sees it. It implements [storage.Runtime].
type worldRuntime World

func (r *worldRuntime) WritePrefabRows() {
	for _, part := range r.catalogue.saved {
		part.beforeSave()
	}
}

func (r *worldRuntime) ReadPrefabRows() {
	for _, part := range r.catalogue.saved {
		part.afterReplace()
	}
}

// AfterReplace tells observers last, once everything is in place.
func (r *worldRuntime) AfterReplace() {
	r.ReadPrefabRows()
	if r.postReset != nil {
		r.postReset()
	}
}

func (r *worldRuntime) SortSwitches() { *r.states.Get() = sortedStates(*r.states.Get()) }

// loopFiles are the files of this package whose functions call the body of a loop.
var loopFiles = []string{"query_gen.go", "relation.go", "hierarchy.go", "batch.go", "listing.go"}

// InLoop looks for a loop in the call stack. Loops have no defer, which would stop them being inlined, so
// nothing else tells a loop that is under way from one that a panic has left. Inlining changes the name of
// a function, but not its file.
func (*worldRuntime) InLoop() bool {
	callers := make([]uintptr, 64)
	n := runtime.Callers(1, callers)
	for n == len(callers) {
		callers = make([]uintptr, 2*n)
		n = runtime.Callers(1, callers)
	}
	frames := runtime.CallersFrames(callers[:n])
	self, more := frames.Next()
	folder := strings.TrimSuffix(self.File, "seam.go")
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "runtime.gopanic" || frame.Function == "runtime.Goexit" {
			return false // This is a deferred call, and the loops below it are being left.
		}
		if file, ours := strings.CutPrefix(frame.File, folder); ours && slices.Contains(loopFiles, file) {
			return true
		}
	}
	return false
}
