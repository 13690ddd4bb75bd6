// The ways that files come in: a drop, a picker, and pasted text.

import { button, dialog } from "./controls.js";
import { div, h } from "./dom.js";
import { report } from "./notice.js";

/**
 * @typedef {import("./engine.js").Origin} Origin
 * @typedef {{name: string, blob: Blob}} Item
 */

/**
 * @param {Item[]} items
 * @returns {Origin}
 */
export function bundle(items) {
  const files = items.map(({ name, blob }) => ({ name, size: blob.size }));
  return { source: { kind: "files", files }, data: new Blob(items.map((item) => item.blob)) };
}

/** @param {string} text */
export const pasted = (text) => bundle([{ name: "pasted", blob: new Blob([text]) }]);

/**
 * A button that opens the browser's picker.
 * @param {string} label
 * @param {(origin: Origin) => unknown} take
 * @param {{folder?: boolean, primary?: boolean}} options
 */
export function fileButton(label, take, { folder = false, primary = false } = {}) {
  const change = () => {
    const items = [...(input.files ?? [])].map((blob) => ({ name: blob.webkitRelativePath || blob.name, blob }));
    if (items.length > 0) take(bundle(items));
    input.value = "";
  };
  const input = h("input", { type: "file", hidden: true, multiple: true, webkitdirectory: folder, change });
  return h(
    "span",
    {},
    button(label, () => input.click(), { primary }),
    input,
  );
}

/** @param {(origin: Origin) => unknown} take */
export function pasteDialog(take) {
  const text = h("textarea", { "aria-label": "The export", rows: 10, spellcheck: "false" });
  const accept = () => {
    if (text.value.trim() === "") return text.focus();
    box.close();
    take(pasted(text.value));
  };
  const box = dialog(
    "Paste an export",
    h("p", {}, "Paste the text that a game's Export gave, or a save in JSON or TOML."),
    text,
    div("actions", button("Open", accept, { primary: true })),
  );
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Item[]>}
 */
async function gather(entry) {
  if (entry.isFile) {
    const blob = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), blob }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Item[]} */
  const items = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return items;
    items.push(...(await Promise.all(batch.map(gather))).flat());
  }
}

/**
 * Takes files and folders that are dropped anywhere on the page.
 * @param {(origin: Origin) => unknown} take
 */
export function acceptDrops(take) {
  const highlight = (/** @type {boolean} */ on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) =>
    highlight(event.relatedTarget !== null && document.body.matches(".dropping")),
  );
  addEventListener("drop", (event) => {
    highlight(false);
    const dropped = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    if (dropped.length === 0) return;
    event.preventDefault();
    const found = dropped.map((item) => {
      const entry = item.webkitGetAsEntry();
      const blob = item.getAsFile();
      if (entry?.isDirectory) return gather(entry);
      return blob ? [{ name: blob.name, blob }] : [];
    });
    Promise.all(found).then((items) => take(bundle(items.flat())), report);
  });
}
