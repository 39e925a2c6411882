/** Everything the reader can choose, and its spelling in the address bar. */
import type { Day, Overview, Span, StoryKey } from "./api";
import { clampDay, isoDate, parseDate, parsePeriod, sameSpan, spanText, within } from "./calendar";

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
  story: StoryKey | null;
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

/** Reads a day, a month or a year, or two of those with ".." between them. */
function parseDates(text: string | null): Span | null {
  const periods = (text ?? "").split("..").map(parsePeriod);
  const [first, last] = [periods[0], periods.at(-1)];
  return first && last && periods.length <= 2 && first.start <= last.end
    ? { start: first.start, end: last.end }
    : null;
}

function parseSpan(text: string | null, bounds: Span): Span | null {
  const dates = parseDates(text);
  return dates && within(dates, bounds);
}

function parseStory(text: string | null): StoryKey | null {
  const [, page, date] = /^(\d{1,10}|shift)_(.*)$/.exec(text ?? "") ?? [];
  const day = parseDate(date);
  return day === null ? null : { page: page === "shift" ? null : Number(page), day };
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
    story: parseStory(given.get("story")),
    pages: [...new Set(ids.map(Number))].slice(0, MOST_COMPARED),
  });
}

/** Says what an address asks for that `state`, its result, does not show. */
export function unmetRequests(hash: string, state: State, overview: Overview): string[] {
  const given = new URLSearchParams(hash.slice(1));
  const [theme, day, range, zoom, story] = ["theme", "day", "range", "zoom", "story"].map((name) =>
    given.get(name),
  );
  const unmetDates = (text: string, bounds: Span) =>
    parseDates(text)
      ? !parseSpan(text, bounds) && `${text} lies outside ${spanText(bounds)}.`
      : `${text} is not a range of dates, such as 2020 or 2020-03-01..2020-06-30.`;
  return [
    theme && theme !== overview.themes[state.theme]?.name && `There is no theme ${theme}.`,
    range && unmetDates(range, overview),
    zoom && unmetDates(zoom, state.range),
    day && day !== isoDate(state.day) && `${day} is not a day of ${spanText(zoomedSpan(state))}.`,
    story && !state.story && `${story} is not the address of a story.`,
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
    ["story", state.story && `${state.story.page ?? "shift"}_${isoDate(state.story.day)}`],
    ...state.pages.map((id) => ["page", String(id)]),
  ];
  return `#${new URLSearchParams(parameters.filter(([, value]) => value) as string[][])}`;
}
