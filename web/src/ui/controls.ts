import type { Day } from "../api";
import type { App } from "../app";
import { around, isoDate, lengthOf, parseDate, sameSpan, yearOf } from "../calendar";
import type { Choices } from "../state";
import { button, h } from "./dom";
import { oneTabStop } from "./keys";

interface Option {
  label: string;
  isOn: () => boolean;
  isOffered?: () => boolean;
  choose: () => void;
}

function segmented(app: App, name: string, options: Option[]): HTMLElement {
  const group = h("div", { className: "segmented", role: "toolbar", ariaLabel: name });
  const buttons = options.map(({ label, choose }) => button(label, choose));
  group.append(...buttons);
  const placeTabStop = oneTabStop(group, "button:enabled:not([hidden])");
  app.watch(
    () => options.map(({ isOn, isOffered }) => [isOn(), isOffered?.()]),
    () => {
      options.forEach(({ isOn, isOffered }, index) => {
        const element = buttons[index] as HTMLElement;
        element.ariaPressed = String(isOn());
        element.hidden = isOffered?.() === false;
      });
      placeTabStop();
    },
  );
  return group;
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
export function zoomButtons(app: App): HTMLElement {
  const isNarrowed = () => !sameSpan(app.state.range, app.overview);
  const zooms = Object.entries(ZOOMS).map(([label, days]) => ({
    label,
    isOffered: () => days < lengthOf(app.state.range),
    isOn: () => app.state.zoom !== null && lengthOf(app.state.zoom) === days,
    choose: () => app.set({ zoom: around(app.state.day, days, app.state.range) }),
  }));
  return segmented(app, "Zoom", [
    ...zooms,
    {
      label: "Range",
      isOffered: isNarrowed,
      isOn: () => !app.state.zoom && isNarrowed(),
      choose: () => app.set({ zoom: null }),
    },
    { label: "All", isOn: () => !app.state.zoom && !isNarrowed(), choose: () => app.set(app.allDates) },
  ]);
}

/** A field for a date of the data. `choose` hears of each whole date that is typed or picked. */
export function dateField(app: App, name: string, shown: () => Day, choose: (day: Day) => void) {
  const [min, max] = [app.overview.start, app.overview.end].map(isoDate);
  const input = h("input", { type: "date", ariaLabel: name, min, max, required: true });
  const restore = () => {
    if (input.value !== isoDate(shown())) input.value = isoDate(shown());
  };
  let isChoosing = false;
  input.onchange = () => {
    const day = parseDate(input.value);
    // A year that is being typed passes through 2, 20 and 202.
    if (day === null || yearOf(day) < 1000) return;
    isChoosing = true;
    choose(day);
    isChoosing = false;
  };
  input.onblur = restore;
  app.watch(shown, () => isChoosing || restore());
  return input;
}

export const dayKeys = (app: App) => ({
  help: "Left and right move by a day, up and down by a week.",
  move: (right: number, down: number) => app.nudge(app.moveTo(app.state.day + right + 7 * down)),
});

export const ZOOM_HINT = matchMedia("(pointer: fine)").matches ? " Drag across the chart to zoom." : "";
