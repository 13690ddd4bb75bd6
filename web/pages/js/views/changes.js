// The differences between two worlds, a row for each field.

import { div, fill, h, span } from "../dom.js";
import { count } from "../format.js";
import { pageSize, virtualList } from "../list.js";
import { go, route } from "../route.js";
import { ask } from "../session.js";

const signs = { added: "+", removed: "−", changed: "~" };

export function changeList() {
  const titles = ["Entity", "Field", "Before", "After"].map((title) => h("div", { role: "columnheader" }, title));
  const status = h("span", { class: "status counts", role: "status" });
  const list = virtualList({
    label: "Changes",
    role: "grid",
    head: h("div", { class: "change change-head", role: "row", "aria-rowindex": 1 }, titles),
    render(/** @type {import("../protocol.js").Change} */ change, index) {
      const kind = /** @type {keyof typeof signs} */ (change.kind);
      const cell = (/** @type {string} */ className, /** @type {string} */ text) =>
        h("div", { role: "gridcell", title: text }, text && span(className, text));
      const sign = h("span", { class: `sign ${kind}`, role: "img", "aria-label": kind }, signs[kind]);
      return h(
        "div",
        { role: "row", class: "change", "aria-rowindex": index + 2 },
        h(
          "div",
          { role: "rowheader" },
          sign,
          change.entity && span("id", `#${change.entity} `),
          span("label", change.label),
        ),
        cell("", change.field || (kind === "added" ? "spawned" : "despawned")),
        cell("old", change.old),
        cell("new", change.new),
      );
    },
    selected: ({ entity }) => entity !== "" && entity === route.e,
    choose: ({ entity }, byArrow) => entity && go({ e: entity }, { replace: byArrow && Boolean(route.e) }),
  });

  return {
    el: div("column changes", list.el),
    status,
    /**
     * @param {import("../engine.js").Subject | undefined} baseline by default the commit before
     * @param {HTMLElement} vacant
     * @param {AbortSignal} signal
     */
    async show(baseline, vacant, signal) {
      const page = (/** @type {number} */ offset) => ask("changes", { baseline, offset, limit: pageSize }, signal);
      let offset = list.offset();
      let { total, counts, changes } = await page(offset);
      if (offset > 0 && offset >= total) {
        // The list has become shorter than the place in it.
        offset = 0;
        ({ total, counts, changes } = await page(offset));
      }
      const parts = Object.entries(counts).filter(([, n]) => n > 0);
      fill(
        status,
        parts.map(([kind, n]) => span(`sign ${kind}`, `${count(n)} ${kind}`)),
      );
      await list.show(
        { total, offset, items: changes, more: async (offset) => (await page(offset)).changes, vacant },
        signal,
      );
    },
  };
}
