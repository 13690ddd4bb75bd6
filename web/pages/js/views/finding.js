// The search for the first commit at which the query holds, and what it found.

import { entityLink, link } from "../controls.js";
import { fill, h, span } from "../dom.js";
import { askAbout } from "../engine.js";
import { plural } from "../format.js";
import { report } from "../notice.js";
import { Refusal } from "../refusal.js";
import { go, route } from "../route.js";
import { session } from "../session.js";

/** Says how much is known about when a match began. @param {import("../protocol.js").Commit} commit */
function onset({ link, after }) {
  switch (link) {
    case "start":
      return ", where the log starts";
    case "coarse":
      return `. History is coarse here: it began after tick ${after}`;
    case "gap":
      return `, just after missing commits: it began after tick ${after}, the last before them`;
    case "generation":
      return ", where the save was replaced";
    case "rewind":
      return `, where the game went back from tick ${after}`;
    default:
      return "";
  }
}

/** Names the places that the search could not see into. @param {import("../protocol.js").Match} match */
function caveatOf({ commit, gaps, coarse }) {
  const places = [];
  if (gaps > 0) places.push(`in ${plural(gaps, "gap")} ${commit ? "earlier " : ""}in the log`);
  if (coarse) places.push(`between two commits before tick ${coarse}, where history is coarse`);
  return places.length > 0 && `. It may have held ${places.join(", or ")}`;
}

/** @param {import("../protocol.js").Match} match */
function sentence(match) {
  const { commit, entity, last } = match;
  const caveat = caveatOf(match);
  if (!commit) return [`It holds at no commit in this log, up to tick ${last}`, caveat];
  return [
    "It first holds at ",
    link({ at: commit.key }, "inline", h("b", {}, `tick ${commit.tick}`)),
    commit.generation > 0 && " of an earlier generation",
    entity && ", for ",
    entity && entityLink(entity),
    onset(commit),
    caveat,
  ];
}

/** @param {ReturnType<typeof import("../querybox.js").queryBox>} query */
export function finding(query) {
  const el = h("span", { class: "status finding", role: "status" });
  let search = new AbortController();
  /** The save and query that the result or the fault belongs to. */
  let searched = "";
  /** @type {Refusal | undefined} */
  let fault;
  const subject = () => JSON.stringify([session.main?.number, route.q]);

  function forget() {
    search.abort();
    searched = subject();
    fault = undefined;
    fill(el, span("detail", "When did it first happen? Type a condition above, such as  Treasury.Gold < 0"));
  }

  async function find() {
    forget();
    const { main } = session;
    if (!route.q || !main) return query.focus();
    search = new AbortController();
    const { signal } = search;
    el.setAttribute("aria-busy", "true");
    try {
      if (main.save.live) await main.renew();
      const match = await askAbout({ opened: main, at: "", edits: [] }, "first", { query: route.q }, signal);
      fill(el, sentence(match));
      if (match.commit) go({ at: match.commit.key, e: match.entity || route.e });
    } catch (error) {
      if (error instanceof Refusal && error.code === "query") fault = error;
      else report(error);
      if (!signal.aborted) query.verdict(fault);
    } finally {
      if (search.signal === signal) el.removeAttribute("aria-busy");
    }
  }

  function refresh() {
    if (searched !== subject()) forget();
    query.verdict(fault);
  }

  return { el, find, refresh };
}
