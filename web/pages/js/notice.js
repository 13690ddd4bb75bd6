// Reports the failure of an action that has no place of its own to show it.

import { iconButton } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { isAbort, messageOf } from "./refusal.js";
import { onRoute } from "./route.js";

export const notices = h("div", { class: "notices", role: "alert" });

/** @param {unknown} error */
export function report(error) {
  if (isAbort(error)) return;
  fill(notices, div("notice", span("", messageOf(error)), iconButton("close", "Dismiss", dismiss)));
}

export const dismiss = () => fill(notices);

// A notice is about what was last tried, so it goes when the user moves on.
onRoute(dismiss);
