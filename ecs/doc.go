// Package ecs is an entity-component-system runtime. Package persist makes its worlds outlive their
// process.
//
//   - Make a world and run it: [NewWorld], [World.AddSystem], [World.Update].
//   - Organise systems: [World.AddGroup], [World.AddFixedGroup], [World.AddManualGroup], [System.After], [System.RunIf],
//     [System.SetEnabled], [World.Delta], [World.AfterTick].
//   - Declare data: [Register], [RegisterResource], and the options [Name], [Sparse] and [Transient].
//   - Make and end entities: [World.Spawn], [World.SpawnTransient], [World.Despawn].
//   - Read and change one entity: [Component.Get], [Component.Set], [Component.Remove].
//   - Loop over many: [NewQuery1] to [NewQuery8], with the filters [With], [Without], [AnyOf], [Optional] and [Modified].
//   - Use all cores: [Query1.Parallel].
//   - Change many at once: [World.SpawnBatch], [World.DespawnBatch], [Component.SetBatch], [Component.RemoveBatch].
//   - Join entities: [RegisterRelation]; or as a tree, [World.SetParent] and [World.Children]. Loop over edges: [Edges].
//   - Take input, from any goroutine: [RegisterCommand], [Command.Submit]. Replay it: [NewRecording].
//   - Undo, and roll back: [World.Snapshot], [World.Restore].
//   - List what is there: [World.Entities], [World.TypesOf], [World.Systems].
//   - React to changes: [Command.Listen], [Observer], [Component.Observe], [World.Observe], [World.DebugMarks].
//   - Spawn from templates: [World.Prefabs], [Catalogue.Define], [RegisterPrefabState].
//
// A world belongs to one goroutine. An operation on a dead entity does nothing, and other misuse panics
// with the remedy. Inside a loop over a query or a relation, structural changes (spawning, despawning,
// adding and removing) are queued, and applied in order when the outermost loop ends. A pointer to a
// component or a payload is good until the next structural change.
package ecs
