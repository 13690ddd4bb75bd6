// The ways that a request can fail.

/** A request that was understood and refused. For a query, from and to mark the fault in its text. */
export class Refusal extends Error {
  /** @param {import("./protocol.js").Failure} failure */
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
