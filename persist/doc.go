// Package persist makes a world outlive its process.
//
//   - Save continuously, and resume: [Open], with [Game], then [Slot.Close] or [CloseOnSignal].
//   - Know that something is safe: [Slot.Commit], [Slot.Flush], [Slot.Status], [OnError].
//   - Write less, or more often: [CommitEvery], [EveryTick], [Manual].
//   - Save and load once: [Save], [Load], and the [Report].
//   - Show a menu of saves: [List], [Label], [Attach], [Copy], [Delete], [Export], [Import].
//   - Go back: [History], [Slot.Rewind], [At], [KeepFor], [HistoryBytes]; after damage, [Salvage].
//   - Save more kinds of value: [Enum], [Variant], [Encoding].
//   - Change a type in a later release: [Default], [DropField], [Drop], [Migrate], [MigrateWorld];
//     package persisttest checks it in CI.
//   - Move entities between worlds: [SaveScene], [Entities], [Merge].
//   - Choose a format: [WithCodec], [WithCompression], [AlsoRead], and the packages under codec.
//   - Tell failures apart: [ErrCorrupt] and the other errors, with [errors.Is].
//
// There is nothing to mark: a slot compares the world with its last commit, so any write is saved. A
// save loads exactly, or fails with an error that names the cause and leaves the world as it was.
package persist
