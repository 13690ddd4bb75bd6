// Builds elements. Strings only ever become text nodes or attribute values: nothing here parses markup.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes
 */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens for the event of that name
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("aria-") && value !== undefined) element.setAttribute(name, String(value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.flat().filter(Boolean));

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {string} className
 * @param {(Child | Child[])[]} children
 */
export const div = (className, ...children) => h("div", { class: className }, ...children);

/**
 * @param {string} className
 * @param {(Child | Child[])[]} children
 */
export const span = (className, ...children) => h("span", { class: className }, ...children);

/**
 * Sets styles through the object model, which the page's policy allows where it forbids attributes.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Record<string, string>} styles
 */
export function styled(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value);
  return element;
}

/**
 * Replaces the children. If the focus was among them, it moves to the successor of that element.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const identity = (/** @type {Element} */ element) =>
    element.getAttribute("data-key") ?? element.getAttribute("aria-label") ?? element.textContent;
  const focused = document.activeElement;
  const key = focused && focused !== parent && parent.contains(focused) ? identity(focused) : undefined;
  parent.replaceChildren(...present(children));
  if (key === undefined) return;
  const candidates = /** @type {HTMLElement[]} */ ([
    ...parent.querySelectorAll("a, button, input, select, [tabindex]"),
  ]);
  const home = /** @type {HTMLElement | null} */ (parent.closest("[tabindex]"));
  (candidates.find((element) => identity(element) === key) ?? home)?.focus({
    preventScroll: true,
  });
}
