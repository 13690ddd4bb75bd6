// A value as a tree that unfolds, with its editors.

import { button, dialog, entityLink, iconButton } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { count } from "./format.js";
import { report } from "./notice.js";
import { messageOf } from "./refusal.js";
import { go } from "./route.js";
import { ask, edit, session } from "./session.js";

/**
 * @typedef {import("./protocol.js").Value} Value
 * @typedef {import("./protocol.js").Part} Part
 */

const compound = new Set(["struct", "array", "slice", "map", "pointer", "union"]);

/** @type {Map<string, boolean>} what the user folded or unfolded, by path: it holds from one entity to the next */
const unfolded = new Map();

/**
 * @param {string} kind
 * @param {string} text
 */
export function valueClass(kind, text) {
  if (/^(int|uint|float|complex)/.test(kind)) return /NaN|Inf/.test(text) ? "v-number v-bad" : "v-number";
  if (kind === "dangling") return "v-bad";
  return compound.has(kind) || (kind === "entity" && text === "none") ? "v-compound" : `v-${kind}`;
}

/** @param {Value} value */
function shown({ kind, text, ref }) {
  if (kind === "dangling") return span("v-bad", `#${text} (dead)`);
  if (ref) return entityLink(ref, text);
  return span(valueClass(kind, text), kind === "string" ? `"${text}"` : text);
}

/**
 * Edits a scalar where it stands.
 * @param {HTMLElement} place
 * @param {string} entity
 * @param {Value} value
 * @param {string} text
 */
function editInPlace(place, entity, value, text) {
  const before = [...place.childNodes];
  const fault = h("div", { class: "fault", role: "alert" });
  const close = () => {
    if (!place.contains(editor)) return;
    fill(place, before);
  };
  /** The text that was last sent, so that leaving the field does not send it again. */
  let tried = text;
  async function submit() {
    if (input.value === text) return close();
    if (input.value === tried) return;
    tried = input.value;
    try {
      await edit({ op: "set", entity, path: value.path, text: tried });
      close();
    } catch (error) {
      fault.textContent = messageOf(error);
      input.setAttribute("aria-invalid", "true");
      if (!input.isConnected) report(error);
    }
  }
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape") {
      input.value = text;
      close();
    } else if (event.key === "Enter") submit();
    else return;
    event.preventDefault();
  };
  const choices = h(
    "datalist",
    { id: "choices" },
    value.options?.map((option) => h("option", { value: option })),
  );
  const attributes = { "aria-label": `New value of ${value.path}`, "data-key": `edit ${entity} ${value.path}` };
  const input = h("input", { type: "text", value: text, list: "choices", spellcheck: "false", ...attributes, keydown });
  const editor = div(
    "editor",
    input,
    choices,
    span("detail", `${value.kind === "time" ? "time" : value.type} · Enter or Tab to apply, Esc to cancel`),
    fault,
  );
  fill(place, editor);
  input.focus();
  input.select();
  // The field keeps the focus while the whole window has lost it.
  const submitIfLeft = () => {
    if (document.activeElement !== input) submit();
  };
  input.addEventListener("blur", () => setTimeout(submitIfLeft));
}

/**
 * Edits a compound value as JSON, or text that has several lines.
 * @param {string} entity
 * @param {Value} value
 * @param {string} text
 */
function editInDialog(entity, value, text, warning = "") {
  const area = h("textarea", { "aria-label": `New value of ${value.path}`, rows: 12, spellcheck: "false" }, text);
  const initial = area.value; // not text: the control rewrites line endings
  const fault = h("div", { class: "fault", role: "alert" }, warning);
  const apply = async () => {
    try {
      if (area.value !== initial) await edit({ op: "set", entity, path: value.path, text: area.value });
      box.close();
    } catch (error) {
      fault.textContent = messageOf(error);
    }
  };
  const box = dialog(
    `Edit ${value.path}`,
    h("p", {}, h("code", {}, value.type), compound.has(value.kind) && ", as JSON"),
    area,
    fault,
    div("actions", button("Apply", apply, { primary: true })),
  );
}

/**
 * @param {string} entity
 * @param {Value} value
 * @param {HTMLElement} place
 */
async function startEditing(entity, value, place) {
  const { text, lossy } = await ask("literal", { entity, path: value.path });
  if (lossy) editInDialog(entity, value, text, "It holds bytes that are not UTF-8. Changing it replaces them with �.");
  else if (compound.has(value.kind) || /[\r\n]/.test(text)) editInDialog(entity, value, text);
  else editInPlace(place, entity, value, text);
}

/**
 * @param {string} entity
 * @param {Value} value
 * @param {{title?: HTMLElement, tools?: HTMLElement}} [top] for a whole component
 * @returns {HTMLElement}
 */
function node(entity, value, top) {
  const { path } = value;
  const place = div("value");
  const children = div("children");
  const begin = () => startEditing(entity, value, place).catch(report);
  const wholeComponent = Boolean(top) && value.kind !== "time";
  const smallStruct = value.kind === "struct" && value.count <= 4 && !path.includes("[");
  const isOpen = () => unfolded.get(path) ?? (wholeComponent || smallStruct);
  const editButton = iconButton("edit", `Edit ${path}`, begin);
  editButton.dataset.key = `edit ${entity} ${path}`;
  const chart = () => go({ view: "timeline", plot: path, of: entity });
  const chartable = !compound.has(value.kind) && (session.main?.save.commits ?? 0) > 1;
  const tools = span(
    "tools",
    chartable && iconButton("chart", `Chart ${path} over time`, chart),
    value.kind !== "tag" && editButton,
    top?.tools,
  );
  const name = top?.title ?? span("name", value.name);
  name.title ||= value.type;

  async function loadMore() {
    const more = await ask("value", { entity, path, offset: value.children?.length ?? 0 });
    value.children = [...(value.children ?? []), ...(more.children ?? [])];
    draw();
  }

  function draw() {
    const open = value.count > 0 && isOpen();
    toggle?.setAttribute("aria-expanded", String(open));
    fill(
      place,
      !(open && value.kind === "struct") && (open ? span("v-compound", count(value.count)) : shown(value)),
      tools,
    );
    const left = value.count - (value.children?.length ?? 0);
    if (open && !value.children) loadMore().catch(report);
    const more =
      left > 0 && value.children && button(`Show more (${count(left)} left)`, () => loadMore().catch(report));
    fill(children, open && value.children?.map((child) => node(entity, child)), open && more);
  }

  const click = () => {
    unfolded.set(path, !isOpen());
    draw();
  };
  const toggle =
    value.count > 0
      ? h("button", { type: "button", class: "twisty", "data-key": `fold ${entity} ${path}`, click }, name)
      : undefined;
  place.addEventListener("dblclick", () => {
    if (value.kind !== "tag" && !place.querySelector(".editor")) begin();
  });
  draw();
  return h(
    "div",
    { class: top ? "part" : "node", "data-path": path },
    div("line", toggle ?? span("leaf", name), place),
    children,
  );
}

/**
 * A component, relation, resource or command.
 * @param {Part} part
 * @param {HTMLElement} [tools]
 */
export function partNode(part, tools) {
  const role = part.role !== "component" && span("badge", part.role);
  const title = h("span", { class: "title", title: `${part.schema} ${part.value.type}` }, part.short, role);
  return node(part.entity, part.value, { title, tools });
}
