import type { Day } from "../api";
import type { App } from "../app";
import { around, contains, isoDate, lengthOf, parseDate, sameSpan, shortDate, spanText } from "../calendar";
import type { Choices } from "../state";
import { button, h } from "./dom";
import { oneTabStop } from "./keys";
import { hideNotice, showNotice } from "./notice";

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
  const placeTabStop = oneTabStop(group, "button:not([hidden])");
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

export const outsideData = ({ overview }: App, day: Day) =>
  `${shortDate(day)} is outside the data: ${spanText(overview)}.`;

/** A field for a date of the data. `choose` hears of a picked date at once, and of a typed one when it is done. */
export function dateField(app: App, name: string, shown: () => Day, choose: (day: Day) => void) {
  const [min, max] = [app.overview.start, app.overview.end].map(isoDate);
  const input = h("input", { type: "date", ariaLabel: name, min, max, required: true });
  let isTyping = false;
  const restore = () => {
    if (!isTyping && input.value !== isoDate(shown())) input.value = isoDate(shown());
  };
  const finish = () => {
    const day = parseDate(input.value);
    isTyping = false;
    hideNotice();
    if (day === null) showNotice("That is not a date of the calendar, so nothing has changed.");
    else if (!contains(app.overview, day)) showNotice(outsideData(app, day));
    else if (day !== shown()) choose(day);
    restore();
  };
  // On its way to 31 October, a field holds 31 January and 3 October, and reports each as a change.
  input.onkeydown = ({ key }) => {
    if (key === "Enter" && isTyping) finish();
    if (isTyping || !/^(\d|Backspace|Delete|ArrowUp|ArrowDown)$/.test(key)) return;
    isTyping = true;
    showNotice("Press Enter when the date is whole.");
  };
  input.onchange = () => isTyping || finish();
  input.onblur = () => isTyping && finish();
  app.watch(shown, restore);
  return input;
}

const DAYS_PER_PAGE = 28;
export const PAGE_HELP = "Page Up and Page Down move by four weeks.";
export const pageKeys = (app: App) => (direction: number) =>
  app.nudge(app.moveTo(app.state.day + direction * DAYS_PER_PAGE));

export const dayKeys = (app: App) => ({
  help: `Left and right move by a day, up and down by a week. ${PAGE_HELP}`,
  move: (right: number, down: number) => app.nudge(app.moveTo(app.state.day + right + 7 * down)),
  page: pageKeys(app),
});

export const ZOOM_HINT = matchMedia("(pointer: fine)").matches ? " Drag across the chart to zoom." : "";
