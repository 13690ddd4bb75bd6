// Light or dark: the system's choice, until the user makes another.

import { iconButton } from "./controls.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const storageKey = "cairn-viewer-theme";

/** Storage can be forbidden, and then the choice lasts as long as the page. @param {() => void} action */
function withStorage(action) {
  try {
    action();
  } catch {}
}

withStorage(() => {
  root.dataset.theme = localStorage.getItem(storageKey) ?? "";
});

/** Calls the listener when colours change, for what is drawn on a canvas. @param {() => void} listener */
export function onTheme(listener) {
  system.addEventListener("change", listener);
  new MutationObserver(listener).observe(root, { attributeFilter: ["data-theme"] });
}

export const themeButton = () =>
  iconButton("theme", "Switch between light and dark", () => {
    const opposite = system.matches ? "light" : "dark";
    const theme = root.dataset.theme === opposite ? "" : opposite; // empty to follow the system again
    root.dataset.theme = theme;
    withStorage(() => localStorage.setItem(storageKey, theme));
  });
