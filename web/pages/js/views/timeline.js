// The log: its commits, what each changed, a field over time, and the first commit that a query matches.

import { button, empty, entityLink } from "../controls.js";
import { div, fill, h, span } from "../dom.js";
import { bytes, clock, plural } from "../format.js";
import { pageSize, virtualList } from "../list.js";
import { report } from "../notice.js";
import { Refusal } from "../protocol.js";
import { go, route } from "../route.js";
import { ask, session } from "../session.js";
import { changeList } from "./changes.js";
import { seriesChart } from "./series.js";

/**
 * @param {ReturnType<typeof import("../querybox.js").queryBox>} query
 * @returns {import("../pane.js").View}
 */
export function timelineView(query) {
  const changes = changeList();
  const series = seriesChart();
  const finding = h("span", { class: "status finding", role: "status" });
  const heading = h("b");
  const tally = h("b");
  let current = -1;
  let searched = "";
  let search = new AbortController();

  const commits = virtualList({
    label: "Commits",
    role: "listbox",
    render: (/** @type {import("../protocol.js").Commit} */ commit) =>
      h(
        "div",
        { role: "option", class: "commit" },
        span("mono", `tick ${commit.tick}`),
        span("detail", clock(commit.time)),
        commit.checkpoint ? span("badge", "checkpoint") : span("detail", bytes(commit.bytes)),
      ),
    selected: ({ index }) => index === current,
    choose: ({ key }, byArrow) => go({ at: key }, { replace: byArrow }),
  });

  const invite = () =>
    fill(finding, span("detail", "When did it first happen? Type a condition above, such as  Treasury.Gold < 0"));

  async function findFirst() {
    search.abort();
    search = new AbortController();
    searched = route.q;
    if (!route.q) return query.focus();
    try {
      const { commit, entity } = await ask("first", { query: route.q }, search.signal);
      if (!commit) return fill(finding, "It holds at no commit in this log. Loosen the query.");
      const start = commit.index === 0 ? ", where the log starts" : "";
      fill(
        finding,
        "It first holds at ",
        h("b", {}, `tick ${commit.tick}`),
        start,
        entity && [", for ", entityLink(entity)],
      );
      go({ at: commit.key, e: entity || route.e });
    } catch (error) {
      if (error instanceof Refusal && error.code === "query") query.verdict(error);
      else report(error);
    }
  }

  const body = div(
    "column",
    div("bar", button("Find first match", query.submit, { icon: "search" }), finding),
    series.el,
    div(
      "log",
      div("column commits", div("bar", tally), commits.el),
      div("column", div("bar", heading, changes.status), changes.el),
    ),
  );
  const none = empty(
    "This save has no log",
    "One file holds one moment. To travel in time, open the slot's folder, its files together, or an export.",
    button("Open another save", () => go({ view: "open" })),
  );
  const el = div("column", body, none);
  query.el.addEventListener("query", () => el.isConnected && !body.hidden && findFirst());
  invite();

  return {
    el,
    inputs: () => [route.plot, route.of, route.q],
    async update(signal) {
      const total = session.main?.save.commits ?? 0;
      body.hidden = total < 2;
      none.hidden = total >= 2;
      if (total < 2) return;
      if (searched !== route.q) invite();
      const { commit, tick } = await ask("summary", {}, signal);
      current = commit?.index ?? total - 1;
      tally.textContent = plural(total, "commit");
      heading.textContent = `Changed at tick ${tick}`;
      const more = async (/** @type {number} */ offset) =>
        (await ask("commits", { offset, limit: pageSize }, signal)).commits;
      const offset = current - (current % pageSize);
      await commits.show({ total, offset, items: await more(offset), more, vacant: span("") }, signal);
      commits.reveal(current);
      const vacant =
        current === 0
          ? empty("The log starts here", "There is nothing earlier to compare with. Choose a later commit.")
          : empty("Nothing changed", "Choose another commit.");
      await changes.show(() => ({}), vacant, signal);
      await series.update(current, signal);
    },
  };
}
