import { h, swatch } from "./dom";

export interface Row {
  label: string;
  value?: string;
  colour?: string;
  stressed?: boolean;
}
export interface Tip {
  heading: string;
  rows: Row[];
  notes?: string[];
}

const OFFSET = 16;
const MARGIN = 8;
// A popover is drawn above everything, the articles dialog included.
const box = document.body.appendChild(
  h("div", { className: "card tooltip", popover: "manual", ariaHidden: "true" }),
);
/** A finger cannot hover, so the tip of a tap stays until the reader does something else. */
let held: { chart: Element; top: number } | null = null;
for (const type of ["wheel", "pointerdown", "keydown", "popstate"]) {
  const release = () => {
    held = null;
    hideTip();
  };
  addEventListener(type, release, { capture: true, passive: true });
}
addEventListener("scroll", hideTip, true);
// The answer to a tap can change the height of what lies above the chart, which has to stay under the finger.
new ResizeObserver(() => {
  if (held) scrollBy({ top: held.chart.getBoundingClientRect().top - held.top, behavior: "instant" });
}).observe(document.body);

function tipRow({ label, value, colour, stressed }: Row): HTMLElement {
  const name = h("span", "name", colour && swatch(colour), h("bdi", {}, label));
  return h("div", stressed ? "row stressed" : "row", name, h("span", "number", value));
}

export function showTip({ clientX, clientY }: MouseEvent, { heading, rows, notes = [] }: Tip): void {
  box.replaceChildren(
    h("strong", {}, heading),
    ...rows.map(tipRow),
    ...notes.map((note) => h("p", "note", note)),
  );
  box.togglePopover(true);
  const { offsetWidth: width, offsetHeight: height } = box;
  const fitsRight = clientX + OFFSET + width + MARGIN < innerWidth;
  box.style.left = `${Math.max(MARGIN, fitsRight ? clientX + OFFSET : clientX - OFFSET - width)}px`;
  box.style.top = `${Math.max(MARGIN, Math.min(clientY - height / 2, innerHeight - height - MARGIN))}px`;
}

/** Shows a tip above a finger, and keeps it and the chart there. */
export function holdTip(event: MouseEvent, tip: Tip, chart: Element): void {
  showTip(event, tip);
  const above = event.clientY - box.offsetHeight - 2 * OFFSET;
  box.style.top = `${above > MARGIN ? above : event.clientY + 2 * OFFSET}px`;
  held = { chart, top: chart.getBoundingClientRect().top };
}

export function hideTip(): void {
  if (!held) box.togglePopover(false);
}
