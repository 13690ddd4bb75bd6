// The start page: every way to open a save.

import { button, icon, link } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { runningGames } from "../games.js";
import { fileButton, pasteDialog } from "../intake.js";
import { messageOf } from "../refusal.js";
import { blank } from "../route.js";
import { session } from "../session.js";
import { themeButton } from "../theme.js";
import { send, served } from "../transport.js";

/** @param {(origin: import("../engine.js").Origin) => void} take */
export function startPage(take) {
  const failure = h("div", { role: "alert" });
  const stored = h("section", { class: "stored" });
  const running = h("section", { class: "running" });
  const choices = div(
    "",
    failure,
    div(
      "dropzone",
      h("h2", {}, "Drop a save here"),
      h("p", {}, "One file in any format, an export, or a slot's files or folder with its log."),
      div(
        "actions",
        fileButton("Choose files", take, { primary: true }),
        fileButton("Choose a folder", take, { folder: true }),
        button("Paste an export", () => pasteDialog(take)),
      ),
      h(
        "p",
        { class: "detail" },
        served
          ? "Files go to the server that shows this page, which holds them only in memory."
          : "The save never leaves this browser.",
      ),
    ),
    served
      ? link(
          blank,
          "card",
          h("b", {}, "The served save"),
          span("detail", "Go back to the save that this server was given."),
        )
      : link(
          { ...blank, sample: "1" },
          "card",
          h("b", {}, "Open the sample"),
          span("detail", "A small colony, with a log of its play to scrub through."),
        ),
    running,
    stored,
  );
  const wait = h("p", { class: "waiting", role: "status" }, "Opening the save…");
  const back = span("");
  const el = h(
    "main",
    { class: "start" },
    div("corner", back, themeButton()),
    div(
      "start-body",
      h("h1", {}, h("img", { src: "icon.svg", alt: "", width: 40, height: 40 }), "Cairn viewer"),
      h("p", { class: "lead" }, "See what is in a save, what went wrong, and when."),
      choices,
      wait,
    ),
  );

  async function listStored() {
    try {
      const { slots } = /** @type {import("../protocol.js").Results["slots"] & {data: any}} */ (
        await send({ op: "slots" }, {})
      );
      fill(
        stored,
        h("h2", {}, "In this browser"),
        slots.length === 0 &&
          h(
            "p",
            { class: "detail" },
            "No game on this origin has saved to IndexedDB. Once one has, its slots are listed here.",
          ),
        slots.map(({ database, slot }) =>
          link(
            { ...blank, db: database, slot },
            "card",
            h("b", {}, slot),
            span("detail", `${database} · read only, follows the game`),
          ),
        ),
      );
    } catch (error) {
      fill(stored, h("p", { class: "detail" }, `Saves in this browser cannot be listed. ${messageOf(error)}`));
    }
  }

  async function listRunning() {
    const names = new Set((await runningGames(500)).map(({ name }) => name));
    fill(
      running,
      [...names].map((game) =>
        link({ ...blank, game }, "card", h("b", {}, game), span("detail", "A game that is running in this browser")),
      ),
    );
  }

  return {
    el,
    waiting() {
      choices.hidden = true;
      wait.hidden = false;
    },
    /** @param {string} problem why the last save did not open */
    ready(problem = "") {
      choices.hidden = false;
      wait.hidden = true;
      fill(back, session.main && button("Back", () => history.back(), { icon: "previous" }));
      fill(
        failure,
        problem &&
          div(
            "banner bad",
            icon("alert"),
            div(
              "",
              h("h2", {}, "That save could not be opened"),
              h("p", { class: "cause" }, problem),
              h("p", {}, "Choose another below. If it is part of a slot, give all of the slot's files together."),
            ),
          ),
      );
      if (served) return;
      listStored();
      listRunning();
    },
  };
}
