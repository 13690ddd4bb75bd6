// The messages of internal/viewer/engine, where they are documented. Ticks, entities and all
// values from a save are text, so that no 64-bit integer passes through a number.

/**
 * @typedef {{op: "set"|"add"|"remove"|"spawn"|"despawn", entity?: string, schema?: string, path?: string, text?: string}} Edit
 * @typedef {{save: string, at?: string, edits?: Edit[]}} Moment
 * @typedef {{left: number, right: number, bottom: number, top: number}} Bounds
 * @typedef {{kind: "served"|"files"|"idb", database?: string, slot?: string, files?: {name: string, size: number}[]}} Source
 *
 * @typedef {object} Params
 * @property {Source} [source]
 * @property {Moment} [moment]
 * @property {Moment} [against]
 * @property {string} [query]
 * @property {number} [cursor]
 * @property {string} [sort]
 * @property {boolean} [descending]
 * @property {string[]} [hidden]
 * @property {string[]} [toggled]
 * @property {number} [offset]
 * @property {number} [limit]
 * @property {string} [entity]
 * @property {string} [path]
 * @property {string} [x]
 * @property {string} [y]
 * @property {string} [color]
 * @property {Bounds} [bounds]
 * @property {number} [width]
 * @property {number} [height]
 * @property {string} [format]
 *
 * @typedef {{name: string, ending: string}} Format
 * @typedef {{id: string, name: string, format: string, live: boolean, commits: number, newest: string, damage: string[], lost: string[], slots: string[], formats: Format[]}} Save
 * @typedef {{database: string, slot: string}} StoredSlot
 * @typedef {{name: string, short: string, role: string, version: number, type: string, count: number, bytes: number}} Schema
 * @typedef {{key: string, group: string, name: string, kind: string, numeric: boolean, width: number}} Field
 * @typedef {{key: string, index: number, tick: string, time: number, bytes: number, checkpoint: boolean}} Commit
 * @typedef {{game: string, version: number, tick: string, label: string, time: number, scene: boolean, entities: number, tables: number, bytes: number, schemas: Schema[], commit?: Commit}} Summary
 * @typedef {{kind: string, entity: string, label: string, field: string, message: string}} Suspect
 * @typedef {{column: number, text: string, kind: string, ref?: string}} Cell
 * @typedef {{id: string, cells: Cell[]}} Row
 * @typedef {{id: string, label: string, detail: string, depth: number, children: number, open: boolean, match: boolean}} Branch
 * @typedef {{name: string, path: string, kind: string, type: string, text: string, ref?: string, count: number, options?: string[], children?: Value[]}} Value
 * @typedef {{schema: string, short: string, role: string, entity: string, value: Value}} Part
 * @typedef {{entity: string, label: string, field: string, relation: boolean}} Reference
 * @typedef {{id: string, label: string, alive: boolean, ancestors: Reference[], parts: Part[], absent: Schema[]}} Entity
 * @typedef {{key: string, uses: number, missing: boolean, query: string, parts: Part[]}} Prefab
 * @typedef {{kind: string, entity: string, label: string, field: string, old: string, new: string}} Change
 * @typedef {{from: number, to: number, count: number, query: string}} Bin
 * @typedef {{commit: Commit, value: number, text: string, gap: boolean}} Sample
 * @typedef {{label: string, done: number, total: number}} Progress
 * @typedef {{code: string, message: string, from: number, to: number}} Failure
 *
 * @typedef {object} Results
 * @property {Save} open
 * @property {Save} follow
 * @property {{slots: StoredSlot[]}} slots
 * @property {Summary} summary
 * @property {{total: number, suspects: Suspect[]}} suspects
 * @property {{fields: Field[]}} fields
 * @property {{total: number, position: number, columns: Field[], groups: Schema[], rows: Row[]}} rows
 * @property {{from: number, to: number, items: {text: string, detail: string}[]}} complete
 * @property {{total: number, position: number, matches: number, nested: boolean, branches: Branch[]}} tree
 * @property {Entity} entity
 * @property {{total: number, references: Reference[]}} references
 * @property {Value} value
 * @property {{text: string, lossy: boolean}} literal
 * @property {{total: number, parts: Part[]}} resources
 * @property {{prefabs: Prefab[]}} prefabs
 * @property {{bounds: Bounds, total: number, visible: number, skipped: number, legend: string[], low: number, high: number, selected?: number[]}} map
 * @property {{total: number, skipped: number, min: string, max: string, mean: number, whole: boolean, bins: Bin[]}} histogram
 * @property {{total: number, commits: Commit[]}} commits
 * @property {{total: number, counts: {added: number, removed: number, changed: number}, changes: Change[]}} changes
 * @property {{samples: Sample[]}} series
 * @property {{commit?: Commit, entity: string}} first
 * @property {{entity: string}} edit
 * @property {{}} export
 * @property {{}} csv
 */

/** A request that was understood and refused. For a query, from and to mark the fault in its text. */
export class Refusal extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.message);
    this.code = failure.code;
    this.from = failure.from;
    this.to = failure.to;
  }
}

/**
 * @param {string} code
 * @param {string} message
 */
export const refusal = (code, message) => new Refusal({ code, message, from: 0, to: 0 });

/** @param {unknown} error */
export const isAbort = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
