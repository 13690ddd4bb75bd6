// The page of one entity: its values, and what refers to it.

import { button, dialog, empty, entityLink, iconButton, link } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { count, plural } from "./format.js";
import { report } from "./notice.js";
import { messageOf } from "./refusal.js";
import { go, route } from "./route.js";
import { ask, edit, session } from "./session.js";
import { partNode } from "./value.js";

/** @typedef {import("./protocol.js").Entity} Entity */

/**
 * Asks for the target of a relation, and adds it.
 * @param {string} entity
 * @param {string} relation as a query writes it
 */
function relationDialog(entity, relation) {
  const fault = h("div", { class: "fault", role: "alert" });
  async function add() {
    try {
      if (!/^\s*#?\d+(v\d+)?\s*$/.test(target.value)) throw new Error("Write an entity, such as 12 or 12v3.");
      await edit({ op: "set", entity, path: relation, text: target.value });
      box.close();
    } catch (error) {
      fault.textContent = messageOf(error);
    }
  }
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    add();
  };
  const target = h("input", { type: "text", "aria-label": "Target", placeholder: "12 or 12v3", keydown });
  const box = dialog(
    `Add ${relation}`,
    h("p", {}, `A relation leads to another entity. Which is the target for #${entity}?`),
    target,
    fault,
    div("actions", button("Add relation", add, { primary: true })),
  );
}

/** @param {Entity} entity */
function adder({ id, absent }) {
  const options = absent.map(({ name, short }) => h("option", { value: name }, short));
  const select = h("select", { "aria-label": "Component to add", class: "adder" }, options);
  function add() {
    const { name, short, role } = absent[select.selectedIndex];
    if (role === "relation") relationDialog(id, short);
    else edit({ op: "add", entity: id, schema: name }).catch(report);
  }
  return absent.length > 0 && div("add", select, button("Add", add, { icon: "add" }));
}

/** Deletes an entity, and first asks what becomes of its descendants if it has any. @param {string} entity */
async function despawn(entity) {
  const { total } = await ask("descendants", { entity });
  if (total === 0) return edit({ op: "despawn", entity });
  const descendants = plural(total, "descendant");
  const choose = (/** @type {string} */ op) => () => {
    box.close();
    edit({ op, entity }).catch(report);
  };
  const box = dialog(
    `Delete #${entity}`,
    h("p", {}, `It has ${descendants}. A game would despawn ${total === 1 ? "that" : "them"} too.`),
    div(
      "actions",
      button("Keep its children, without a parent", choose("despawn")),
      button(`Delete it and ${descendants}`, choose("despawn-family"), { primary: true }),
    ),
  );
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
    wayOut: () => button("Close the inspector", () => go({ e: "" })),
    async update(signal) {
      const entity = await ask("entity", { entity: route.e }, signal);
      const choice = body.querySelector("select")?.value;
      fill(
        head,
        h("h2", {}, span("mono", `#${entity.id}`), entity.label && ` ${entity.label}`),
        span("spacer"),
        entity.alive && iconButton("trash", "Delete entity", () => despawn(entity.id).catch(report)),
        iconButton("close", "Close the inspector", () => go({ e: "" })),
      );
      const crumbs = entity.ancestors.flatMap(({ entity, label }) => [entityLink(entity, label), " › "]);
      if (entity.depth > entity.ancestors.length)
        crumbs.unshift(`${count(entity.depth - entity.ancestors.length)} more › `);
      fill(body, crumbs.length > 0 && div("crumbs", crumbs), content(entity));
      const select = body.querySelector("select");
      if (select && entity.absent.some(({ name }) => name === choice)) select.value = choice ?? "";
      const subject = `${session.main?.number} ${route.e}`;
      if (drawn !== subject) fill(incoming);
      drawn = subject;
      await references(50, signal);
    },
  };
}
