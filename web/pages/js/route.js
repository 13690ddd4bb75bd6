// The address bar holds the view: everything after # is a set of parameters.

const keys = /** @type {const} */ ([
  "db", // with slot: a save in this origin's IndexedDB
  "slot",
  "game", // the name of a game that runs on this origin
  "sample",
  "file", // counts the files opened in this tab
  "view",
  "q", // the query
  "sort", // a field, after a minus for descending
  "hide", // components left out of the table, a line each
  "e", // the selected entity
  "at", // a commit; empty for the newest
  "vs", // what to compare with: a commit, "file", or "source" for the moment without edits
  "x",
  "y",
  "color",
  "flip", // the map's Y grows downwards
  "field", // of the histogram
  "plot", // the field that the timeline charts
  "of", // and its entity, prefab or command
]);

/**
 * @typedef {Record<typeof keys[number], string>} Route
 * @typedef {Partial<Route>} Patch
 */

function parse() {
  const params = new URLSearchParams(location.hash.slice(1));
  return /** @type {Route} */ (Object.fromEntries(keys.map((key) => [key, params.get(key) ?? ""])));
}

export const route = parse();

/** A patch that clears the whole address. */
export const blank = /** @type {Route} */ (Object.fromEntries(keys.map((key) => [key, ""])));

/** @param {Patch} patch */
export const href = (patch) =>
  `#${new URLSearchParams(Object.entries({ ...route, ...patch }).filter(([, value]) => value))}`;

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onRoute = (listener) => listeners.push(listener);

function changed() {
  Object.assign(route, parse());
  for (const listener of listeners) listener();
}

/**
 * @param {Patch} patch
 * @param {{replace?: boolean}} options replace is for steps too small for Back, such as a drag's
 */
export function go(patch, { replace = false } = {}) {
  const next = href(patch);
  if (next === href({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", next);
  changed();
}

addEventListener("hashchange", changed);
