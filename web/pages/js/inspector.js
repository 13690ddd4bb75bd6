// The page of one entity: its values, and what refers to it.

import { button, empty, entityLink, iconButton, link } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { count } from "./format.js";
import { report } from "./notice.js";
import { go, route } from "./route.js";
import { ask, edit, session } from "./session.js";
import { partNode } from "./value.js";

/** @typedef {import("./protocol.js").Entity} Entity */

/** @param {Entity} entity */
function adder({ id, absent }) {
  const options = absent.map(({ name, short }) => h("option", { value: name }, short));
  const select = h("select", { "aria-label": "Component to add", class: "adder" }, options);
  const add = () => edit({ op: "add", entity: id, schema: select.value }).catch(report);
  return absent.length > 0 && div("add", select, button("Add", add, { icon: "add" }));
}

/** @param {Entity} entity */
function content(entity) {
  const { id, alive, parts } = entity;
  if (!alive) {
    const logged = (session.main?.save.commits ?? 0) > 1;
    const advice = logged ? "Move along the log to a moment when it lived." : "Whatever refers to it is listed below.";
    return empty("Not alive at this moment", advice);
  }
  const remover = (/** @type {import("./protocol.js").Part} */ { schema, short }) =>
    iconButton("trash", `Remove ${short}`, () => edit({ op: "remove", entity: id, schema }).catch(report));
  return div(
    "parts",
    parts.map((part) => partNode(part, remover(part))),
    parts.length === 0 && h("p", { class: "note" }, "It has no components. Add one below."),
    adder(entity),
  );
}

/** @returns {import("./pane.js").View} */
export function inspector() {
  const head = div("bar");
  const body = div("");
  const incoming = h("section", { class: "incoming", "aria-label": "References to this entity" });

  /**
   * @param {number} limit
   * @param {AbortSignal} signal
   */
  async function references(limit, signal) {
    const { total, references: list } = await ask("references", { entity: route.e, limit }, signal);
    fill(
      incoming,
      h("h3", {}, "Referred to by ", span("badge", count(total))),
      total === 0 && h("p", { class: "note" }, "No reference or relation points here."),
      list.map(({ entity, label, field, relation }) =>
        div(
          "reference",
          entity ? entityLink(entity, label) : link({ view: "resources" }, "", label),
          span("detail mono", field),
          relation && span("badge", "relation"),
        ),
      ),
      total > list.length &&
        list.length === limit &&
        button("Show more", () => references(limit * 4, signal).catch(report)),
    );
  }

  let drawn = "";
  return {
    el: div("inspector", head, h("div", { class: "scroll", tabindex: 0 }, body, incoming)),
    inputs: () => [route.e],
    async update(signal) {
      const entity = await ask("entity", { entity: route.e }, signal);
      const despawn = () => edit({ op: "despawn", entity: entity.id }).catch(report);
      const choice = body.querySelector("select")?.value;
      fill(
        head,
        h("h2", {}, span("mono", `#${entity.id}`), entity.label && ` ${entity.label}`),
        span("spacer"),
        entity.alive && iconButton("trash", "Delete entity", despawn),
        iconButton("close", "Close the inspector", () => go({ e: "" })),
      );
      const crumbs = entity.ancestors.flatMap(({ entity, label }) => [entityLink(entity, label), " › "]);
      fill(body, crumbs.length > 0 && div("crumbs", crumbs), content(entity));
      const select = body.querySelector("select");
      if (select && entity.absent.some(({ name }) => name === choice)) select.value = choice ?? "";
      if (drawn !== route.e) fill(incoming);
      drawn = route.e;
      await references(50, signal);
    },
  };
}
