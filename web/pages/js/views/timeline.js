// The log: its commits, what each changed, a field over time, and the first commit that a query matches.

import { button, empty } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { bytes, clock, plural } from "../format.js";
import { pageSize, virtualList } from "../list.js";
import { links } from "../marks.js";
import { go, route } from "../route.js";
import { ask, session, shown, shownIfAny } from "../session.js";
import { changeList } from "./changes.js";
import { finding } from "./finding.js";
import { seriesChart } from "./series.js";

/** @param {import("../protocol.js").Commit} commit */
function commitRow({ tick, time, link, checkpoint, bytes: size, generation }) {
  const [word, meaning] = links[link] ?? [];
  const usual = checkpoint ? span("badge", "checkpoint") : span("detail", bytes(size));
  return h(
    "div",
    { role: "option", class: `commit link-${link} ${generation > 0 ? "replaced" : ""}`, title: meaning },
    span("mono", `tick ${tick}`),
    span("detail", clock(time)),
    word ? span(link === "coarse" ? "badge" : "badge warn", word) : usual,
  );
}

/** Says over what the changes of a commit are counted. @param {import("../session.js").Shown} shown */
function headingOf({ tick, commit, after, running }) {
  if (running && after) return `Changed since the commit at tick ${after}, up to tick ${tick}`;
  if (!commit?.after || !commit.link) return `Changed at tick ${tick}`;
  if (commit.link === "generation") return `Changed when tick ${tick} replaced tick ${commit.after}`;
  if (commit.link === "rewind") return `Changed by going back, from tick ${commit.after} to tick ${tick}`;
  return `Changed between ticks ${commit.after} and ${tick}`;
}

/** What to show where a commit has no changes. @param {import("../session.js").Shown} shown */
function vacancyOf({ commit, after, running }) {
  if (running && after) return empty("Nothing changed", "That commit holds all that a save would. Choose a commit.");
  if (!commit) return empty("This moment is not in the log", "The page keeps its world, but not what led to it.");
  if (!commit.after)
    return empty("The log starts here", "There is nothing earlier to compare with. Choose a later commit.");
  return empty("Nothing changed", "Choose another commit.");
}

/**
 * @param {ReturnType<typeof import("../querybox.js").queryBox>} query
 * @returns {import("../pane.js").View}
 */
export function timelineView(query) {
  const changes = changeList();
  const series = seriesChart();
  const search = finding(query);
  const heading = h("b");
  const note = span("detail");
  const tally = h("b");
  let current = "";

  const commits = virtualList({
    label: "Commits",
    role: "listbox",
    render: commitRow,
    selected: ({ key }) => key === current,
    choose: ({ key }, byArrow) => go({ at: key }, { replace: byArrow }),
  });

  const body = div(
    "column",
    div("bar", button("Find first match", query.submit, { icon: "search" }), search.el),
    series.el,
    div(
      "log",
      div("column commits", div("bar", tally), commits.el),
      div("column", div("bar", heading, changes.status, note), changes.el),
    ),
  );
  const none = empty(
    "This save has no log",
    "One file holds one moment. To travel in time, open the slot's folder, its files together, or an export.",
    button("Open another save", () => go({ view: "open" })),
  );
  const young = empty("The game has no history yet", "That takes a slot from persist.Open, and two commits in it.");
  const el = div("column", body, none, young);
  query.el.addEventListener("query", () => {
    if (el.isConnected && (session.main?.save.commits ?? 0) > 1) search.find();
  });

  return {
    el,
    inputs: () => [route.plot, route.of, route.q, shownIfAny()?.save.id],
    async update(signal) {
      const moment = shown();
      const total = moment.save.commits;
      body.hidden = total < 2;
      none.hidden = total >= 2 || moment.save.game;
      young.hidden = total >= 2 || !moment.save.game;
      search.refresh();
      if (total < 2) return;
      current = moment.at;
      tally.textContent = plural(total, "commit");
      const more = async (/** @type {number} */ offset) =>
        (await ask("commits", { offset, limit: pageSize }, signal)).commits;
      const position = Math.min(moment.before, total - 1);
      const offset = position - (position % pageSize);
      await commits.show({ total, offset, items: await more(offset), more, vacant: span("") }, signal);
      commits.reveal(position);
      await changes.show(undefined, vacancyOf(moment), signal);
      heading.textContent = headingOf(moment);
      fill(note, moment.edits.length > 0 && "by the game; your edits are under Compare");
      await series.update(signal);
    },
  };
}
