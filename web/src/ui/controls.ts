import type { Span } from "../api";
import type { App } from "../app";
import { around, lengthOf } from "../calendar";
import type { Choices } from "../state";
import { button, h } from "./dom";

interface Option {
  label: string;
  isOn: () => boolean;
  choose: () => void;
}

function segmented(app: App, name: string, options: Option[]): HTMLElement {
  const buttons = options.map(({ label, isOn, choose }) => {
    const element = button(label, choose);
    app.watch(isOn, () => element.setAttribute("aria-pressed", String(isOn())));
    return element;
  });
  return h("div", { className: "segmented", role: "group", ariaLabel: name }, ...buttons);
}

/** One button for each value of a part of the state. */
export function choice<Key extends keyof Choices>(
  app: App,
  key: Key,
  name: string,
  labels: Record<Choices[Key], string>,
): HTMLElement {
  const options = Object.entries<string>(labels).map(([value, label]) => ({
    label,
    isOn: () => app.state[key] === value,
    choose: () => app.set({ [key]: value }),
  }));
  return segmented(app, name, options);
}

const ZOOMS = { Month: 31, Quarter: 91, Year: 365 };

/** Zooms around the selected day, for readers who cannot drag. */
export function zoomButtons(app: App, key: "zoom" | "pageZoom"): HTMLElement {
  const zoomTo = (span: Span | null) => app.set({ [key]: span });
  const options = Object.entries(ZOOMS)
    .filter(([, days]) => days < lengthOf(app.overview))
    .map(([label, days]) => ({
      label,
      isOn: () => lengthOf(app.state[key] ?? { start: 0, end: 0 }) === days,
      choose: () => zoomTo(around(app.state.day, days, app.overview)),
    }));
  return segmented(app, "Zoom", [
    ...options,
    { label: "All", isOn: () => !app.state[key], choose: () => zoomTo(null) },
  ]);
}

export const dayKeys = (app: App) => ({
  help: "Left and right move by a day, up and down by a week.",
  move: (right: number, down: number) => app.nudge(app.moveTo(app.state.day + right + 7 * down)),
});

export const ZOOM_HINT = matchMedia("(pointer: fine)").matches ? " Drag across the chart to zoom." : "";
