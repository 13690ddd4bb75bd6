// Entities placed by two numeric fields and coloured by a third.

import { chart, margin } from "../chart.js";
import { iconButton, link, picker } from "../controls.js";
import { div, fill, h, span, styled, svg } from "../dom.js";
import { count, entities } from "../format.js";
import { redraw } from "../pane.js";
import { go, route } from "../route.js";
import { ask, session } from "../session.js";
import { onTheme } from "../theme.js";
import { noNumbers, nothingToPlot } from "./histogram.js";
import { points } from "./points.js";
import { and } from "./table.js";

/** @typedef {import("../protocol.js").Bounds} Bounds */

/**
 * The fields that look most like a position.
 * @param {import("../protocol.js").Field[]} fields
 */
function likelyAxes(fields) {
  const pairs = fields.flatMap((x, i) =>
    /(^|\.)x$/i.test(x.name) && fields[i + 1]?.group === x.group ? [[x.key, fields[i + 1].key]] : [],
  );
  return pairs.find(([x]) => /pos|trans|loc/i.test(x)) ?? pairs[0] ?? [fields[0]?.key, (fields[1] ?? fields[0])?.key];
}

/**
 * Turns a distance from the least Y into one from the top of the map, or the reverse.
 * @param {number} y
 * @param {number} height
 */
const screenY = (y, height) => (route.flip ? y : height - y);

/** Points get smaller as there are more of them. @param {number} total */
function radiusFor(total) {
  if (total < 400) return 4.5;
  return total < 4000 ? 3 : 2;
}

/** @returns {import("../pane.js").View} */
export function mapView() {
  const pickers = {
    x: picker("X", (x) => go({ x })),
    y: picker("Y", (y) => go({ y })),
    color: picker("Colour", (color) => go({ color })),
  };
  const status = h("span", { class: "status", role: "status" });
  const legend = div("");
  const stack = span("stack");
  const vacancy = div("list-vacancy");
  const label = "Map. Arrows pan, plus and minus zoom, F fits, and Enter selects the entity nearest the centre.";
  const canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label, keydown });
  const plot = chart("Axes of the map", () => move(bounds));
  plot.el.append(styled(canvas, { left: `${margin.left}px`, top: `${margin.top}px` }));

  /** @type {Bounds | undefined} what is in sight; undefined until the engine has fitted it */
  let bounds;
  /** @type {{bounds: Bounds, spot: import("../protocol.js").Spot | null, points: ReturnType<typeof points>} | undefined} */
  let fetched;
  let axes = { x: "", y: "" };
  let subject = "";
  let source = session.main;
  let timer = 0;

  /** Maps the last points onto the present bounds, so that a drag need not wait for the engine. */
  function projection() {
    const { width, height } = plot.size();
    const [from, to] = /** @type {Bounds[]} */ ([fetched?.bounds, bounds]);
    const sx = width / (to.right - to.left);
    const sy = height / (to.top - to.bottom);
    return {
      x: (/** @type {number} */ u) => (from.left - to.left + u * (from.right - from.left)) * sx,
      y: (/** @type {number} */ v) => screenY((from.bottom - to.bottom + v * (from.top - from.bottom)) * sy, height),
    };
  }

  function draw() {
    const context = canvas.getContext("2d");
    if (!fetched || !bounds || !context) return;
    const { width, height } = plot.size();
    const { x, y } = projection();
    const { points: all, spot } = fetched;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    styled(canvas, { width: `${width}px`, height: `${height}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    const radius = radiusFor(all.length);
    const plain = getComputedStyle(canvas).color;
    let brush = "";
    for (let i = 0; i < all.length; i++) {
      const colour = route.color ? all.colour(i) : plain;
      if (colour !== brush) context.fillStyle = colour;
      brush = colour;
      if (radius === 2) context.fillRect(x(all.x(i)) - 1.5, y(all.y(i)) - 1.5, 3, 3);
      else {
        context.beginPath();
        context.arc(x(all.x(i)), y(all.y(i)), radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
    const [cx, cy] = spot ? [x(spot.across), y(spot.up)] : [-1, -1];
    plot.draw(route.flip ? { ...bounds, bottom: bounds.top, top: bounds.bottom } : bounds, {}, () =>
      cx >= 0 && cx <= width && cy >= 0 && cy <= height
        ? [svg("circle", { class: "ring", cx, cy, r: radius + 5 })]
        : [],
    );
  }

  /** Leads to the other entities under the selected one's point. @param {import("../protocol.js").Spot} spot */
  const stackControls = ({ position, total, previous, next, query }) => [
    iconButton("previous", "Previous entity on this spot", () => go({ e: previous }, { replace: true })),
    link({ view: "entities", q: and(query) }, "", `${count(position + 1)} of ${count(total)} on this spot`),
    iconButton("next", "Next entity on this spot", () => go({ e: next }, { replace: true })),
  ];

  /** @param {AbortSignal} signal */
  async function fetchPoints(signal) {
    const params = { ...axes, ...plot.size(), query: route.q, color: route.color, entity: route.e, bounds };
    const result = await ask("map", params, signal);
    fetched = { ...result, points: points(result) };
    if (result.total > 0) bounds ??= result.bounds;
    const share = result.visible < result.total ? `${count(result.visible)} in sight of ` : "";
    const skipped = result.skipped > 0 ? ` · ${count(result.skipped)} not finite` : "";
    status.textContent = share + entities(result.total) + skipped;
    fill(stack, result.spot && result.spot.total > 1 && stackControls(result.spot));
    fill(legend, route.color && fetched.points.legend());
    vacate(result.total === 0 ? nothingToPlot() : undefined);
    draw();
  }

  /** Forgets the points of another save. */
  function clear() {
    source = session.main;
    fetched = undefined;
    bounds = undefined;
    status.textContent = "";
    fill(legend);
    fill(stack);
    canvas.getContext("2d")?.reset();
  }

  /** @param {HTMLElement} [state] */
  function vacate(state) {
    fill(vacancy, state);
    vacancy.hidden = !state;
    plot.el.hidden = Boolean(state);
  }

  /** @param {Bounds | undefined} next undefined to fit everything */
  function move(next) {
    const sound = (/** @type {number} */ span) => span > 0 && Number.isFinite(span);
    if (!fetched || (next && !(sound(next.right - next.left) && sound(next.top - next.bottom)))) return;
    bounds = next;
    draw();
    clearTimeout(timer);
    timer = setTimeout(() => redraw(canvas), 80);
  }

  /**
   * @param {number} factor below 1 to zoom in
   * @param {number} u the place that stays, from 0 at the left to 1
   * @param {number} v from 0 at the bottom to 1
   */
  function zoom(factor, u = 0.5, v = 0.5) {
    if (!bounds) return;
    const dx = (bounds.right - bounds.left) * (1 - factor);
    const dy = (bounds.top - bounds.bottom) * (1 - factor);
    move({
      left: bounds.left + dx * u,
      right: bounds.right - dx * (1 - u),
      bottom: bounds.bottom + dy * v,
      top: bounds.top - dy * (1 - v),
    });
  }

  /**
   * @param {number} right pixels
   * @param {number} down
   */
  function pan(right, down) {
    if (!bounds) return;
    const { width, height } = plot.size();
    const dx = ((bounds.right - bounds.left) * right) / width;
    const dy = ((bounds.top - bounds.bottom) * (route.flip ? -down : down)) / height;
    move({ left: bounds.left - dx, right: bounds.right - dx, bottom: bounds.bottom + dy, top: bounds.top + dy });
  }

  /**
   * Finds the point nearest to a place, and gives its position among the points, or -1.
   * @param {{x: number, y: number}} place
   * @param {number} reach in pixels
   */
  function nearest(place, reach) {
    if (!fetched || !bounds) return -1;
    const { x, y } = projection();
    const all = fetched.points;
    let best = -1;
    let least = reach * reach;
    for (let i = 0; i < all.length; i++) {
      const distance = (x(all.x(i)) - place.x) ** 2 + (y(all.y(i)) - place.y) ** 2;
      if (distance > least) continue;
      best = i;
      least = distance;
    }
    return best;
  }

  /**
   * Selects the entity of the nearest point. If that point is selected already, the next entity under it is.
   * @param {{x: number, y: number}} place
   * @param {number} reach
   */
  function select(place, reach) {
    const i = nearest(place, reach);
    if (i < 0 || !fetched) return;
    const id = fetched.points.id(i);
    go({ e: fetched.spot?.point === id ? fetched.spot.next : id });
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { width, height } = plot.size();
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    if (step) pan(step[0], step[1]);
    else if (event.key === "+" || event.key === "=") zoom(0.7);
    else if (event.key === "-") zoom(1 / 0.7);
    else if (event.key === "f") move(undefined);
    else if (event.key === "Enter") select({ x: width / 2, y: height / 2 }, Number.POSITIVE_INFINITY);
    else return;
    event.preventDefault();
  }

  let last = { x: 0, y: 0 };
  let dragged = 0;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    last = plot.locate(event);
    dragged = 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    const place = plot.locate(event);
    if (canvas.hasPointerCapture(event.pointerId)) {
      dragged += Math.hypot(place.x - last.x, place.y - last.y);
      pan(place.x - last.x, place.y - last.y);
      last = place;
      return plot.point("");
    }
    const i = nearest(place, 10);
    const id = fetched && i >= 0 ? fetched.points.id(i) : "";
    canvas.classList.toggle("over", Boolean(id));
    plot.point(id && `#${id}`, place.x, place.y);
  });
  canvas.addEventListener("click", (event) => {
    if (dragged < 4) select(plot.locate(event), 10);
  });
  const wheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const { x, y } = plot.locate(event);
    const { width, height } = plot.size();
    zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.002)), x / width, screenY(y, height) / height);
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
  onTheme(draw);

  const tools = span(
    "zoom",
    iconButton("add", "Zoom in", () => zoom(0.5)),
    iconButton("minus", "Zoom out", () => zoom(2)),
    iconButton("flip", "Flip the Y axis", () => go({ flip: route.flip ? "" : "y" })),
    iconButton("fit", "Fit everything", () => move(undefined)),
  );
  return {
    el: div(
      "column",
      div("bar", pickers.x.el, pickers.y.el, pickers.color.el, span("spacer"), tools),
      plot.el,
      vacancy,
      div("bar below", status, stack, span("spacer"), legend),
    ),
    inputs: () => [route.q, route.x, route.y, route.color, route.flip, route.e],
    async update(signal) {
      clearTimeout(timer);
      if (source !== session.main) clear();
      const { fields } = await ask("fields", {}, signal);
      const numeric = fields.filter((field) => field.numeric);
      if (numeric.length === 0) return vacate(noNumbers());
      const [x, y] = likelyAxes(numeric);
      axes = { x: route.x || x, y: route.y || y };
      const keys = numeric.map(({ key }) => [key]);
      pickers.x.set(keys, axes.x);
      pickers.y.set(keys, axes.y);
      pickers.color.set([["", "none"], ...fields.map(({ key }) => [key])], route.color);
      const next = JSON.stringify([axes, route.q]);
      if (next !== subject) bounds = undefined;
      subject = next;
      if (!fetched || !bounds) vacate();
      await fetchPoints(signal);
    },
  };
}
