// Hands the user a new file. The save that was opened is never written.

import { button, dialog } from "./controls.js";
import { div, h, span } from "./dom.js";
import { plural } from "./format.js";
import { report } from "./notice.js";
import { ask, moment, session } from "./session.js";

/**
 * @param {string} ending
 * @param {Uint8Array<ArrayBuffer>} data
 */
function offer(ending, data) {
  const stem = (session.main?.save.name ?? "").replace(/^.*\//, "").replace(/\.[^.]*$/, "") || "save";
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  h("a", { href, download: `${stem}${moment().edits?.length ? "-edited" : "-copy"}${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {import("./protocol.js").Params} table the query, order and columns */
export const downloadCSV = (table) => ask("csv", table).then(({ data }) => offer(".csv", data), report);

export function downloadDialog() {
  const edits = moment().edits?.length;
  const choices = (session.main?.save.formats ?? []).map(({ name, ending }, i) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "format", value: ending, checked: i === 0 }),
      name,
      span("detail", ending),
    ),
  );
  const accept = () => {
    const format = /** @type {HTMLInputElement} */ (box.querySelector(":checked")).value;
    box.close();
    ask("export", { format }).then(({ data }) => offer(format, data), report);
  };
  const box = dialog(
    "Download as a new file",
    h(
      "p",
      {},
      `The file holds the moment on show${edits ? ` with your ${plural(edits, "edit")}` : ""}, without the log. The source stays as it is.`,
    ),
    h("div", { role: "radiogroup", "aria-label": "Format" }, choices),
    div("actions", button("Save file", accept, { primary: true })),
  );
}
