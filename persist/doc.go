// Package persist makes a world outlive its process.
//
//   - Save continuously, and resume: [Open], then [Slot.Close].
//   - Know that something is safe: [Slot.Commit], [Slot.Flush], [Slot.Status], [OnError].
//   - Save and load once: [Save], [Load].
//   - Choose a format: [WithCodec], [AlsoRead].
//   - Tell failures apart: [ErrCorrupt] and the other errors, with [errors.Is].
//
// There is nothing to mark: a slot compares the world with its last commit, so any write is saved. A
// save loads exactly, or fails with an error that names the cause and leaves the world as it was.
package persist
