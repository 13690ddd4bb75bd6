// What is on show, against another moment, another save, or itself without the edits.

import { button, empty, icon, iconButton } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { askAbout, open } from "../engine.js";
import { fileButton, pasteDialog } from "../intake.js";
import { dismiss, report } from "../notice.js";
import { go, route } from "../route.js";
import { change, session, shown, shownIfAny } from "../session.js";
import { changeList } from "./changes.js";

/** @param {import("../engine.js").Origin} origin */
export async function compareWith(origin) {
  change({ other: await open(origin) });
  dismiss();
  go({ view: "compare", vs: "file" });
}

/** @returns {import("../engine.js").Subject | undefined} */
function baseline() {
  const { opened, at } = shown();
  if (route.vs === "file") return session.other && { opened: session.other, at: "", edits: [] };
  if (route.vs === "source") return { opened, at, edits: [] };
  return route.vs ? { opened, at: route.vs, edits: [] } : undefined;
}

/** Names the damage of one side, which the differences cannot show. @param {import("../protocol.js").Save} save */
const damageOf = ({ name, damage, lost }) =>
  damage.length > 0 &&
  div(
    "banner bad",
    icon("alert"),
    div(
      "",
      h("h2", {}, `${name} is damaged${lost.length > 0 ? ", so only what could be salvaged is compared" : ""}`),
      [...damage, ...lost].map((text) => h("p", { class: "cause" }, text)),
    ),
  );

/** @returns {import("../pane.js").View} */
export function compareView() {
  const changes = changeList();
  const sides = span("sides");
  const warnings = div("warnings");
  const stop = () => go({ vs: "" });
  const bar = div("bar", sides, changes.status, span("spacer"), iconButton("close", "Stop comparing", stop));
  const take = (/** @type {import("../engine.js").Origin} */ origin) => compareWith(origin).catch(report);
  const pin = button("Pin this moment", () => go({ vs: shown().at }));
  const edits = button("Your edits", () => go({ vs: "source", at: session.draft.at }));
  const invitation = empty(
    "Compare with what?",
    "Drop or choose a second save. Or pin a moment of the log, then scrub to another to see every field that differs.",
    fileButton("Choose a save", take, { primary: true }),
    button("Paste an export", () => pasteDialog(take)),
    pin,
    edits,
  );

  return {
    el: div("column", bar, warnings, changes.el, invitation),
    inputs: () => [route.vs, session.other?.number, session.draft.edits.length, shownIfAny()?.save.commits],
    wayOut: () => route.vs && button("Stop comparing", stop),
    async update(signal) {
      const after = shown();
      const before = baseline();
      pin.hidden = after.save.commits < 2 && !after.save.live;
      edits.hidden = session.draft.edits.length === 0;
      if (before) {
        const { tick } = await askAbout(before, "locate", {}, signal);
        const saves = before.opened === after.opened ? [] : [before.opened.save, after.save];
        const [first = "", second = ""] = saves.map(({ name }) => `${name}, `);
        const damaged = saves.filter(({ damage }) => damage.length > 0);
        let vacant = empty("No differences", "Scrub to another moment, or make an edit.");
        if (damaged.length > 0) {
          vacant = empty("What can be read is the same", "The damage is named above.");
        } else if (saves.length > 0) {
          vacant = empty(
            "No differences",
            "The two saves hold the same world. Close this comparison to choose another.",
          );
        }
        changes.el.hidden = false;
        await changes.show(before, vacant, signal);
        const edited = after.edits.length > 0 ? ", edited" : "";
        fill(sides, h("b", {}, `${first}tick ${tick}`), " → ", h("b", {}, `${second}tick ${after.tick}${edited}`));
        fill(warnings, damaged.map(damageOf));
      }
      invitation.hidden = Boolean(before);
      for (const part of [bar, warnings, changes.el]) part.hidden = !before;
    },
  };
}
