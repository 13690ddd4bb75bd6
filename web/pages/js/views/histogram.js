// How the values of one numeric field are spread.

import { chart } from "../chart.js";
import { button, empty, picker } from "../controls.js";
import { div, fill, h, span, svg } from "../dom.js";
import { count, entities, plural } from "../format.js";
import { go, route } from "../route.js";
import { ask } from "../session.js";
import { and } from "./table.js";

export const noNumbers = () =>
  empty(
    "No numeric fields",
    "No entity here has a number to plot. The table shows what they do hold.",
    button("See the entities", () => go({ view: "entities" })),
  );

export const nothingToPlot = () =>
  empty(
    "Nothing to plot",
    "No matching entity has a finite value here. Choose another field above, or loosen the query.",
    route.q && button("Clear the query", () => go({ q: "" })),
  );

/** @returns {import("../pane.js").View} */
export function histogramView() {
  /** @type {import("../protocol.js").Bin[]} */
  let bins = [];
  let whole = false;
  let base = "";
  const field = picker("Field", (field) => go({ field }));
  const status = h("span", { class: "status", role: "status" });
  const plot = chart("Histogram", draw);
  const vacancy = div("list-vacancy");

  function draw() {
    if (bins.length === 0) return;
    const shift = whole ? 0.5 : 0; // a whole number stands in the middle of its bar
    const bounds = {
      left: bins[0].from - shift,
      right: bins[bins.length - 1].to - shift,
      bottom: 0,
      top: Math.max(...bins.map((bin) => bin.count)) * 1.05,
    };
    plot.draw(bounds, { x: { whole, base }, y: { whole: true } }, ({ x, y, height }) =>
      bins
        .filter((bin) => bin.count > 0)
        .map((bin) => {
          const left = x(bin.from - shift);
          const width = Math.max(1, x(bin.to - shift) - left - 1);
          const top = Math.min(y(bin.count), height - 2);
          const text = `${bin.query}: ${entities(bin.count)}`;
          const show = () => plot.point(text, left + width / 2, top);
          const click = () => go({ view: "entities", q: and(bin.query) });
          const keydown = (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && click();
          return svg(
            "g",
            {
              class: "bin",
              role: "link",
              tabindex: 0,
              "aria-label": text,
              "data-key": bin.query,
              click,
              keydown,
              pointerenter: show,
              focus: show,
            },
            svg("rect", { class: "reach", x: left, width, height }),
            svg("rect", { x: left, y: top, width, height: height - top, rx: 1.5 }),
          );
        }),
    );
  }

  return {
    el: div(
      "column",
      div("bar", field.el, status, span("spacer"), span("detail", "Click a bar to list its entities")),
      plot.el,
      vacancy,
    ),
    inputs: () => [route.q, route.field],
    async update(signal) {
      const fields = (await ask("fields", {}, signal)).fields.filter(({ numeric }) => numeric);
      const x = route.field || (fields[0]?.key ?? "");
      field.set(
        [...new Set([...fields.map(({ key }) => key), x])].map((key) => [key]),
        x,
      );
      const result = x ? await ask("histogram", { query: route.q, x }, signal) : undefined;
      bins = result?.bins ?? [];
      whole = result?.whole ?? false;
      base = result?.base ?? "";
      plot.el.hidden = bins.length === 0;
      vacancy.hidden = bins.length > 0;
      fill(vacancy, x ? nothingToPlot() : noNumbers());
      const figures = [
        result?.total &&
          `${plural(result.total, "value")} · min ${result.min} · mean ${result.mean} · max ${result.max}`,
        result?.skipped && `${count(result.skipped)} not finite`,
      ];
      status.textContent = figures.filter(Boolean).join(" · ");
      draw();
    },
  };
}
