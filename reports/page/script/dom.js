// Text enters the page only as text nodes. The content policy refuses anything else.

/** @import { Child } from "./types.js" */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, children = []) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  return fill(node, children);
}

/** @type {(node: HTMLElement, children: Child[]) => HTMLElement} */
export function fill(node, children) {
  node.replaceChildren();
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @type {(label: string, attributes: Record<string, string>, action: () => void) => HTMLElement} */
export function button(label, attributes, action) {
  const node = html("button", attributes, [label]);
  node.addEventListener("click", action);
  return node;
}

/** @type {(id: string) => HTMLElement} */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(heading: string, ...body: Child[]) => HTMLElement} */
export const section = (heading, ...body) => html("section", {}, [html("h3", {}, [heading]), ...body]);

/** @type {(n: number) => string} */
export const number = (n) => n.toLocaleString("en-US");

/** @type {(n: number, noun: string) => string} */
export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(verdict: string) => string} */
export const verdictLabel = (verdict) => verdict.replace("_", " ");
