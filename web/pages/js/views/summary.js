// The verdict: what the save is, whether it is whole, what looks wrong, and where its bytes go.

import { button, entityLink, icon, link } from "../controls.js";
import { div, fill, h, span, styled } from "../dom.js";
import { downloadDialog } from "../download.js";
import { bytes, count, date, percent, plural } from "../format.js";
import { report } from "../notice.js";
import { blank, route } from "../route.js";
import { ask, shown, shownIfAny } from "../session.js";

/** @typedef {import("../protocol.js").Schema} Schema */

/** @param {import("../session.js").Shown} shown */
function integrity({ opened, save, running }) {
  const { damage, lost, commits, edited } = save;
  if (damage.length === 0 && running) {
    const log = commits > 0 ? ` Its slot holds ${plural(commits, "commit")}.` : "";
    const text = `This is the world in its memory, with the transient entities and components.${log}`;
    return div("banner good", icon("check"), div("", h("h2", {}, "A running game"), h("p", {}, text)));
  }
  if (damage.length === 0 && save.game) {
    // Only the list of a running game's commits is read, so the slot cannot be called intact.
    const text = "This is what its slot saved at this tick. Live shows the world in its memory.";
    return div("banner good", icon("check"), div("", h("h2", {}, "The past of a running game"), h("p", {}, text)));
  }
  if (damage.length === 0) {
    const log = commits > 1 ? ` Its log holds ${plural(commits, "commit")}.` : "";
    const change = edited ? " Its values were changed after a game wrote it, by hand or by another program." : "";
    return div(
      edited ? "banner warn" : "banner good",
      icon(edited ? "edit" : "check"),
      div(
        "",
        h("h2", {}, edited ? "Edited" : "Intact"),
        h("p", {}, `The save reads completely, with no damage.${change}${log}`),
      ),
    );
  }
  const salvage = () => downloadDialog({ opened, at: save.newest, tick: save.tick, edits: [] });
  return div(
    "banner bad",
    icon("alert"),
    div(
      "",
      h("h2", {}, "Damaged"),
      damage.map((text) => h("p", { class: "cause" }, text)),
      lost.length > 0 && [
        h("h3", {}, "What is left"),
        h(
          "ul",
          {},
          lost.map((text) => h("li", {}, text)),
        ),
      ],
      h(
        "p",
        {},
        lost.length > 0
          ? `The salvage is the world at tick ${save.tick}.`
          : "The newest state is whole. Only part of its past is lost.",
      ),
      lost.length > 0 && button("Download the salvage", salvage, { icon: "download" }),
    ),
  );
}

/** @param {string[]} causes */
const refusals = (causes) =>
  div(
    "banner warn",
    icon("alert"),
    div(
      "",
      h("h2", {}, `${plural(causes.length, "other save")} among these files could not be opened`),
      causes.map((text) => h("p", { class: "cause" }, text)),
    ),
  );

/** Where a schema's rows are shown. @param {Schema} schema */
export function rowsOf({ role, short }) {
  if (role === "resource" || role === "command") return { view: "resources" };
  return role === "prefab-state" ? { view: "prefabs" } : { view: "entities", q: short, sort: "" };
}

/** @param {import("../protocol.js").Summary} summary */
function sizes({ schemas, bytes: total }) {
  const used = schemas.filter((schema) => schema.count > 0);
  if (used.length === 0)
    return h("p", { class: "note" }, "The save holds no components. The Schemas tab lists those that it knows.");
  const ids = used.reduce((rest, schema) => rest - schema.bytes, total);
  const parts = [
    ...used.map((schema) => ({ ...schema, title: link(rowsOf(schema), "", schema.short), rows: count(schema.count) })),
    { name: "Each row is stored with the id of its entity", title: "entity ids", role: "ids", bytes: ids, rows: "" },
  ].sort((a, b) => b.bytes - a.bytes);
  const largest = Math.max(1, parts[0].bytes);
  const rows = parts.map((part) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", title: part.name }, part.title),
      h(
        "td",
        { class: "meter" },
        styled(span(`fill role-${part.role}`), { width: `${(100 * part.bytes) / largest}%` }),
      ),
      h("td", { class: "number detail" }, percent(part.bytes, total)),
      h("td", { class: "number" }, bytes(part.bytes)),
      h("td", { class: "number detail" }, part.rows),
    ),
  );
  const roles = [...new Set(used.map((schema) => schema.role))].map((role) =>
    span("key", span(`swatch role-${role}`), role),
  );
  const head = h(
    "tr",
    {},
    h("th", {}, "Name"),
    h("th", { colspan: 2 }, "Share"),
    h("th", { class: "number" }, "Size"),
    h("th", { class: "number" }, "Rows"),
  );
  return [
    h("table", { class: "plain sizes" }, h("thead", {}, head), h("tbody", {}, rows)),
    roles.length > 1 && div("legend note", roles),
  ];
}

/** @param {import("../protocol.js").Suspect} suspect */
function suspectRow({ kind, entity, label, field, message }) {
  const view = label.startsWith("prefab") ? "prefabs" : "resources";
  return h(
    "li",
    {},
    span("badge warn", kind),
    entity ? entityLink(entity, label) : link({ view }, "", label),
    span("mono", field),
    span("detail", message),
  );
}

/** @returns {import("../pane.js").View} */
export function summaryView() {
  const top = div("");
  const suspects = h("section", { class: "panel suspects" });
  const chart = h("section", { class: "panel" });

  /**
   * @param {number} limit
   * @param {AbortSignal} signal
   */
  async function listSuspects(limit, signal) {
    const { total, suspects: list } = await ask("suspects", { limit }, signal);
    fill(
      suspects,
      h("h2", {}, "Suspects ", span(total ? "badge warn" : "badge", count(total))),
      total === 0
        ? h(
            "p",
            { class: "note" },
            "No dangling reference, NaN, infinity or missing prefab. To look for a fault of your own, ",
            link({ view: "entities" }, "inline", "query the entities"),
            ".",
          )
        : h("ul", {}, list.map(suspectRow)),
      total > list.length &&
        list.length >= limit &&
        button(`Show more (${count(total - list.length)} left)`, () => listSuspects(limit * 4, signal).catch(report)),
    );
  }

  let drawn = /** @type {unknown} */ (undefined);
  return {
    el: h("div", { class: "scroll summary", tabindex: 0 }, top, div("panels", suspects, chart)),
    inputs: () => [shownIfAny()?.save.id],
    async update(signal) {
      const moment = shown();
      const { save, opened, edits } = moment;
      const summary = await ask("summary", {}, signal);
      const facts = [
        [summary.scene ? "Scene of" : "Game", summary.game || "unnamed", summary.label],
        ["Version", String(summary.version)],
        ["Tick", summary.tick, edits.length > 0 ? `with your ${plural(edits.length, "edit")}` : date(summary.time)],
        ["Entities", count(summary.entities), `in ${plural(summary.tables, "archetype")}`],
        ["Data", bytes(summary.bytes), save.format && `saved as ${save.format}`],
      ];
      const others = save.others.slice(0, 30);
      fill(
        top,
        integrity(moment),
        save.refused.length > 0 && refusals(save.refused),
        others.length > 0 &&
          h(
            "p",
            { class: "note others" },
            "Also among these files:",
            others.map((slot) => link({ ...blank, file: route.file, slot }, "inline", slot)),
          ),
        h(
          "dl",
          { class: "facts" },
          facts.map(([term, value, note]) =>
            div("", h("dt", {}, term), h("dd", {}, value), note && h("dd", { class: "detail" }, note)),
          ),
        ),
      );
      fill(chart, h("h2", {}, "Size by component"), sizes(summary));
      if (drawn !== opened) fill(suspects, h("h2", {}, "Suspects"), h("p", { class: "note" }, "Looking…"));
      drawn = opened;
      await listSuspects(50, signal);
    },
  };
}
