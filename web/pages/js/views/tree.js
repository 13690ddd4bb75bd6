// The hierarchy. A query keeps the ancestors of what it finds.

import { div, h, span, styled } from "../dom.js";
import { count, entities } from "../format.js";
import { pageSize, virtualList } from "../list.js";
import { report } from "../notice.js";
import { go, route } from "../route.js";
import { ask, session } from "../session.js";
import { noMatch } from "./table.js";

/** @typedef {import("../protocol.js").Branch} Branch */

/** Below this depth, rows are indented no further, and name their level. */
const deepest = 16;

/** @returns {import("../pane.js").View} */
export function treeView() {
  /** @type {Map<string, Set<string>>} the toggled branches of each save and query that has been shown */
  const memory = new Map();
  /** @type {Set<string>} branches start closed, or open in a search; these are the other way round */
  let toggled = new Set();
  const status = h("span", { class: "status", role: "status" });
  let view = new AbortController().signal;
  let drawing = new AbortController();

  /** @param {Branch} branch */
  function toggle({ id }) {
    if (!toggled.delete(id)) toggled.add(id);
    draw().catch(report);
  }

  const list = virtualList({
    label: "Hierarchy",
    role: "tree",
    render(/** @type {Branch} */ branch) {
      const { id, label, detail, depth, children, open, match } = branch;
      const click = (/** @type {MouseEvent} */ event) => {
        event.stopPropagation();
        toggle(branch);
      };
      const row = h(
        "div",
        {
          role: "treeitem",
          "aria-level": depth + 1,
          "aria-expanded": children > 0 ? open : undefined,
          "data-id": id,
          class: match ? "branch" : "branch ancestor",
        },
        children > 0 ? h("span", { class: "twisty", click }) : span("leaf"),
        span("mono id", `#${id}`),
        label && span("label", label),
        depth > deepest && span("badge", `level ${count(depth + 1)}`),
        children > 0 && span("badge", count(children)),
        span("detail", detail),
      );
      return styled(row, { "padding-left": `${6 + 18 * Math.min(depth, deepest)}px` });
    },
    async locate() {
      const { entities: ancestors } = await ask("ancestors", { entity: route.e }, view);
      for (const entity of ancestors) {
        if (route.q) toggled.delete(entity);
        else toggled.add(entity);
      }
      return draw();
    },
    selected: ({ id }) => id === route.e,
    choose: ({ id }, byArrow) => go({ e: id }, { replace: byArrow && Boolean(route.e) }),
    key(event, branch) {
      if (branch.children === 0 || event.key !== (branch.open ? "ArrowLeft" : "ArrowRight")) return;
      event.preventDefault();
      toggle(branch);
    },
  });

  /** @returns {Promise<number>} the line of the selected entity */
  async function draw() {
    drawing.abort();
    drawing = new AbortController();
    const signal = AbortSignal.any([view, drawing.signal]);
    const params = { query: route.q, toggled: [...toggled], limit: pageSize };
    const offset = list.offset();
    const { total, position, matches, nested, branches } = await ask(
      "tree",
      { ...params, offset, entity: route.e },
      signal,
    );
    const found = route.q ? `${entities(matches)} found` : entities(matches);
    status.textContent = nested
      ? `${found}${route.q ? ", with their ancestors" : ""}`
      : `${found}. None has a parent, so the list is flat; the Entities tab shows their fields.`;
    const more = async (/** @type {number} */ offset) => (await ask("tree", { ...params, offset }, signal)).branches;
    await list.show({ total, offset, items: branches, more, vacant: noMatch() }, signal);
    return position;
  }

  return {
    el: div("column", div("bar", status), list.el),
    inputs: () => [route.q],
    async update(signal) {
      const listing = [session.main?.number, route.q];
      toggled = memory.get(JSON.stringify(listing)) ?? new Set();
      memory.set(JSON.stringify(listing), toggled);
      list.enter(listing);
      view = signal;
      await draw();
    },
  };
}
