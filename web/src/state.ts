/** Everything the reader can choose, and its spelling in the address bar. */
import type { Day, Overview, Span } from "./api";
import { clampDay, isoDate, parseDate, sameSpan, spanText, within } from "./calendar";

export const MOST_COMPARED = 6;

/** The first option of each is the default. */
const OPTIONS = {
  scale: ["share", "views"],
  events: ["all", "theme"],
  mode: ["raw", "baseline", "residual"],
  align: ["date", "weekday"],
  rank: ["read", "excess"],
  axis: ["linear", "log"],
  scheme: ["system", "light", "dark"],
} as const;

export type Choices = { [Name in keyof typeof OPTIONS]: (typeof OPTIONS)[Name][number] };

export interface State extends Choices {
  theme: number;
  day: Day;
  /** The dates that every view covers. */
  range: Span;
  /** The part of the range that the daily charts of a theme and of articles show, if not all of it. */
  zoom: Span | null;
  /** The seed whose pages are pinned open. */
  seed: string | null;
  pages: number[];
}

export const zoomedSpan = ({ zoom, range }: State): Span => zoom ?? range;

/** Keeps the zoom inside the range and the day inside both, so that no two views disagree. */
export function consistent(state: State): State {
  const cut = state.zoom && within(state.zoom, state.range);
  const zoom = cut && !sameSpan(cut, state.range) ? cut : null;
  return { ...state, zoom, day: clampDay(zoom ?? state.range, state.day) };
}

const spanParameter = (span: Span | null) => span && `${isoDate(span.start)}..${isoDate(span.end)}`;

function parseSpan(text: string | null, bounds: Span): Span | null {
  const [start, end] = (text ?? "").split("..").map(parseDate);
  return start == null || end == null || start > end ? null : within({ start, end }, bounds);
}

/** Whatever is absent or senseless takes its default, so an old or mistyped link still opens. */
export function parseState(hash: string, overview: Overview): State {
  const given = new URLSearchParams(hash.slice(1));
  const choices = Object.entries(OPTIONS).map(([name, options]) => [
    name,
    options.find((option) => option === given.get(name)) ?? options[0],
  ]);
  const theme = overview.themes.findIndex(({ name }) => name === given.get("theme"));
  const ids = given.getAll("page").filter((id) => /^\d{1,10}$/.test(id));
  return consistent({
    ...(Object.fromEntries(choices) as Choices),
    theme: theme < 0 ? overview.opening.theme : theme,
    day: parseDate(given.get("day")) ?? overview.opening.day,
    range: parseSpan(given.get("range"), overview) ?? { start: overview.start, end: overview.end },
    zoom: parseSpan(given.get("zoom"), overview),
    seed: given.get("seed"),
    pages: [...new Set(ids.map(Number))].slice(0, MOST_COMPARED),
  });
}

/** Says what an address asks for that `state`, its result, does not show. */
export function unmetRequests(hash: string, state: State, overview: Overview): string[] {
  const given = new URLSearchParams(hash.slice(1));
  const [theme, day, range] = ["theme", "day", "range"].map((name) => given.get(name));
  return [
    theme && theme !== overview.themes[state.theme]?.name && `There is no theme ${theme}.`,
    range && !parseSpan(range, overview) && `There are no data for ${range}.`,
    day && day !== isoDate(state.day) && `${day} is not a day of ${spanText(zoomedSpan(state))}.`,
  ].filter((text): text is string => Boolean(text));
}

export function stateHash(state: State, overview: Overview): string {
  const range = spanParameter(state.range);
  const choices = Object.entries(OPTIONS).map(([name, [usual]]) => {
    const chosen = state[name as keyof Choices];
    return [name, chosen === usual ? null : chosen];
  });
  const parameters = [
    ["theme", overview.themes[state.theme]?.name],
    ["day", isoDate(state.day)],
    ["range", range === spanParameter(overview) ? null : range],
    ["zoom", spanParameter(state.zoom)],
    ...choices,
    ["seed", state.seed],
    ...state.pages.map((id) => ["page", String(id)]),
  ];
  return `#${new URLSearchParams(parameters.filter(([, value]) => value) as string[][])}`;
}
