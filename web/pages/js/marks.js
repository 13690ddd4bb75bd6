// The places where a log is not one commit after another.

import { div, h, styled } from "./dom.js";

/** @typedef {import("./protocol.js").Save} Save */

/** What each kind of link between two commits is called, and what it means. @type {Record<string, [string, string]>} */
export const links = {
  coarse: ["coarse", "Older history is thinned out, so there were more commits here than are kept"],
  gap: ["gap", "Commits are missing here, so what happened in between is unknown"],
  rewind: ["went back", "The game went back to an earlier moment here"],
  generation: ["replaced", "The save was replaced here, and what came before is an earlier generation"],
};

/** The last position of a slider along a log. A running game has one past its commits. @param {Save} save */
export const lastStop = ({ commits, game }) => Math.max(0, game ? commits : commits - 1);

/** A strip that is laid along a slider. @param {Save} save */
export function markStrip(save) {
  const percent = (/** @type {number} */ steps) => `${(100 * steps) / Math.max(1, lastStop(save))}%`;
  return div(
    "marks",
    save.marks.map(({ kind, from, to }) =>
      styled(h("span", { class: `mark mark-${kind}`, title: links[kind][1] }), {
        left: percent(from),
        width: percent(to - from),
      }),
    ),
  );
}
