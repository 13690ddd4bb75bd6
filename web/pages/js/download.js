// Hands the user a new file. The save that was opened is never written.

import { button, dialog } from "./controls.js";
import { div, h, span } from "./dom.js";
import { askAbout } from "./engine.js";
import { plural } from "./format.js";
import { dismiss, report } from "./notice.js";
import { shown } from "./session.js";

/** @typedef {import("./engine.js").Subject & {tick: string, running?: boolean}} Subject */

/**
 * Downloads a file that is named for the world it was made from.
 * @param {Subject} subject
 * @param {"export" | "csv"} op
 * @param {import("./protocol.js").Request} params
 * @param {string} ending
 */
async function download(subject, op, params, ending) {
  const { data } = await askAbout(subject, op, params);
  const file = subject.opened.save.name.replace(/^.*\//, "");
  const stem = file.replace(/(\.manifest|\.parquet)?\.[^.]*(\.gz|\.zst)?$/, "").replace(/-tick-\d+(-edited)?$/, "");
  const name = `${stem || "save"}-tick-${subject.tick}${subject.edits.length > 0 ? "-edited" : ""}${ending}`;
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  dismiss();
}

/** @param {import("./protocol.js").Request} table the query, order and columns */
export const downloadCSV = (table) => download(shown(), "csv", table, ".csv").catch(report);

/** @param {Subject} subject */
export function downloadDialog(subject) {
  const choices = subject.opened.save.formats.map(({ name, ending }, i) =>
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
    download(subject, "export", { format }, format).catch(report);
  };
  const edits = subject.edits.length > 0 ? ` with your ${plural(subject.edits.length, "edit")}` : "";
  const without = subject.running ? "the log and what is transient" : "the log";
  const box = dialog(
    "Download as a new file",
    h("p", {}, `The file holds tick ${subject.tick}${edits}, without ${without}. The source stays as it is.`),
    h("div", { role: "radiogroup", "aria-label": "Format" }, choices),
    div("actions", button("Save file", accept, { primary: true })),
  );
}
