import type { Selection } from "d3";

type Child = Node | string | null | undefined | false;
export type Svg = Selection<SVGSVGElement, unknown, null, undefined>;
export type Group = Selection<SVGGElement, unknown, null, undefined>;

/** Makes an element. Strings become text nodes, so no title is ever read as markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export const byId = (id: string) => document.getElementById(id) as HTMLElement;

export function button(
  label: string,
  onclick: () => void,
  ariaLabel: string | null = null,
): HTMLButtonElement {
  return h("button", { type: "button", className: "button", onclick, ariaLabel }, label);
}

export const retryButton = (retry: () => void) => button("Try again", retry);
export const failureLine = (message: string, retry: () => void) =>
  h("p", { role: "alert" }, `${message} `, retryButton(retry));

/** Text that is read out when it changes. */
export const statusLine = (className: string) => h("p", { className, role: "status" });

export function swatch(colour: string): HTMLElement {
  const element = h("span", "swatch");
  element.style.background = colour;
  return element;
}

/** Runs `redraw`, then gives the focus back to the new element with the `data-key` that had it. */
export function keepingFocus(root: Element, redraw: () => void): void {
  const focused = document.activeElement;
  const key = root.contains(focused) ? focused?.getAttribute("data-key") : null;
  redraw();
  if (key) root.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Calls `react` when an element's width has changed. Returns the function that gives the width. */
export function watchWidth(element: Element, react: () => void): () => number {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    if (width) requestAnimationFrame(react);
  }).observe(element);
  // Asking the element makes the browser lay out the whole page.
  return () => (width ||= element.clientWidth);
}
