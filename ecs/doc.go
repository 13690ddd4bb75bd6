// Package ecs is an entity-component-system runtime. Package persist makes its worlds outlive their
// process.
//
//   - Make a world and run it: [NewWorld], [World.AddSystem], [World.Update].
//   - Declare data: [Register], [RegisterResource], and the options [Name], [Sparse] and [Transient].
//   - Make and end entities: [World.Spawn], [World.Despawn].
//   - Read and change one entity: [Component.Get], [Component.Set], [Component.Remove].
//   - Loop over many: [NewQuery1] to [NewQuery8], with the filters [With] and [Without].
//
// A world belongs to one goroutine. An operation on a dead entity does nothing. Inside a query loop,
// structural changes (spawning, despawning, adding and removing) are queued, and applied in order when
// the outermost loop ends. A pointer to a component is good until the next structural change.
package ecs
