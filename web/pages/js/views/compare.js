// What is on show, against another moment, another save, or itself without the edits.

import { button, empty, iconButton } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { fileButton, pasteDialog } from "../intake.js";
import { report } from "../notice.js";
import { go, route } from "../route.js";
import { ask, change, moment, open, session } from "../session.js";
import { changeList } from "./changes.js";

/** @param {import("../session.js").Origin} origin */
export async function compareWith(origin) {
  change({ other: await open(origin) });
  go({ view: "compare", vs: "file" });
}

/** @returns {import("../protocol.js").Moment | undefined} */
function baseline() {
  if (route.vs === "file") return session.other && { save: session.other.save.id };
  if (route.vs === "source") return { ...moment(), edits: [] };
  return route.vs ? { save: moment().save, at: route.vs } : undefined;
}

/** @returns {import("../pane.js").View} */
export function compareView() {
  const changes = changeList();
  const sides = span("sides");
  const bar = div(
    "bar",
    sides,
    changes.status,
    span("spacer"),
    iconButton("close", "Stop comparing", () => go({ vs: "" })),
  );
  const take = (/** @type {import("../session.js").Origin} */ origin) => compareWith(origin).catch(report);
  let here = "";
  const pin = button("Pin this moment", () => go({ vs: here }));
  const edits = button("Your edits", () => go({ vs: "source", at: session.editedAt }));
  const invitation = empty(
    "Compare with what?",
    "Drop or choose a second save. Or pin a moment of the log, then scrub to another to see every field that differs.",
    fileButton("Choose a save", take, { primary: true }),
    button("Paste an export", () => pasteDialog(take)),
    pin,
    edits,
  );

  return {
    el: div("column", bar, changes.el, invitation),
    inputs: () => [route.vs, session.other?.save.id],
    async update(signal) {
      const after = await ask("summary", {}, signal);
      const ready = Boolean(baseline());
      here = after.commit?.key ?? "";
      pin.hidden = (session.main?.save.commits ?? 0) < 2 || !here;
      edits.hidden = session.edits.length === 0;
      invitation.hidden = ready;
      bar.hidden = !ready;
      changes.el.hidden = !ready;
      if (!ready) return;
      const before = await ask("summary", () => ({ moment: baseline() }), signal);
      const name = route.vs === "file" ? `${session.other?.save.name}, ` : "";
      const edited = moment().edits?.length ? ", edited" : "";
      fill(
        sides,
        h("b", {}, `${name}tick ${before.tick}`),
        " → ",
        h("b", {}, `${name && `${session.main?.save.name}, `}tick ${after.tick}${edited}`),
      );
      const advice =
        route.vs === "file"
          ? "The two saves hold the same world. Close this comparison to choose another."
          : "Scrub to another moment, or make an edit.";
      await changes.show(() => ({ against: baseline() }), empty("No differences", advice), signal);
    },
  };
}
