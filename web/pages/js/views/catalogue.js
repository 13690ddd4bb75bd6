// What a save holds beside its entities: resources and queued commands, prefabs, and schemas.

import { button, empty, link } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { go } from "../route.js";
import { ask } from "../session.js";
import { partNode } from "../value.js";
import { rowsOf } from "./summary.js";

/**
 * @param {(signal: AbortSignal) => Promise<import("../dom.js").Child[] | HTMLElement>} content
 * @returns {import("../pane.js").View}
 */
function page(content) {
  const el = h("div", { class: "scroll", tabindex: 0 });
  return { el, inputs: () => [], update: async (signal) => fill(el, await content(signal)) };
}

/**
 * @param {string} title
 * @param {string} advice
 */
const nothing = (title, advice) =>
  empty(
    title,
    advice,
    button("See the entities", () => go({ view: "entities" })),
  );

/**
 * @param {string[]} titles
 * @param {string[]} numeric the titles of the columns that hold numbers
 * @param {HTMLElement[]} rows
 */
function table(titles, numeric, rows) {
  const head = titles.map((title) => h("th", { class: numeric.includes(title) && "number" }, title));
  return h("table", { class: "plain catalogue" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}

export const resourcesView = () =>
  page(async (signal) => {
    const { parts, total } = await ask("resources", {}, signal);
    if (total === 0)
      return nothing("No resources", "This save has no resources or queued commands: all its state is on entities.");
    const left =
      total > parts.length &&
      h(
        "p",
        { class: "note" },
        `${plural(total - parts.length, "more command")} are queued. Download the save as JSON to read them all.`,
      );
    return [
      div(
        "parts wide",
        parts.map((part) => partNode(part)),
      ),
      left,
    ];
  });

export const prefabsView = () =>
  page(async (signal) => {
    const { prefabs } = await ask("prefabs", {}, signal);
    if (prefabs.length === 0) return nothing("No prefabs", "Nothing in this save refers to a prefab.");
    const rows = prefabs.map(({ key, uses, missing, query, parts }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, span("mono", key), missing && span("badge warn", "missing")),
        h("td", { class: "number" }, query ? link({ view: "entities", q: query }, "", count(uses)) : count(uses)),
        h(
          "td",
          { class: "grow" },
          parts.length > 0
            ? div(
                "parts",
                parts.map((part) => partNode(part)),
              )
            : span(
                "detail",
                missing ? "none; the game had no such prefab when it saved" : "as in the game's catalogue",
              ),
        ),
      ),
    );
    return table(["Key", "References", "Saved state"], ["References"], rows);
  });

/** A type expression, with a line for each of its outermost fields if it is long. @param {string} type */
function typeText(type) {
  let depth = 0;
  const tokens = type.match(/"(?:[^"\\]|\\.)*"|\w+|, |./g) ?? [];
  const parts = tokens.map((token) => {
    if ("{(".includes(token)) depth++;
    const breaks = type.length > 70 && depth === 1 && type.startsWith("{");
    if ("})".includes(token)) depth--;
    if (/^(u?int\d+|float\d+|complex\d+|bool|string|entity|prefab|map|union)$/.test(token))
      return span("v-enum", token);
    return breaks ? ({ "{": "{\n  ", ", ": ",\n  ", "}": "\n}" }[token] ?? token) : token;
  });
  return h("code", { class: "type" }, parts);
}

export const schemasView = () =>
  page(async (signal) => {
    const { schemas } = await ask("summary", {}, signal);
    if (schemas.length === 0)
      return nothing("No schemas", "This save describes no types, so its entities have no components.");
    const rows = schemas
      .toSorted((a, b) => a.short.localeCompare(b.short))
      .map((schema) =>
        h(
          "tr",
          {},
          h(
            "th",
            { scope: "row" },
            link(rowsOf(schema), "", schema.short),
            schema.name !== schema.short && div("detail", schema.name),
          ),
          h("td", {}, span("badge", schema.role)),
          h("td", { class: "number" }, String(schema.version)),
          h("td", { class: "number" }, count(schema.count)),
          h("td", { class: "number" }, bytes(schema.bytes)),
          h("td", { class: "grow" }, typeText(schema.type)),
        ),
      );
    return table(["Name", "Role", "Version", "Rows", "Size", "Type"], ["Version", "Rows", "Size"], rows);
  });
