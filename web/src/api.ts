/**
 * What Python sends. The server and a static copy answer the same addresses, search aside.
 * Every number on the screen comes from here; the browser only lays them out.
 */

/** Days since 1970-01-01. */
export type Day = number;
/** One value per day from `Overview.start`, or per period. Null is missing, never zero. */
export type Values = (number | null)[];
/** Both ends are included. */
export interface Span {
  start: Day;
  end: Day;
}
export interface PageName {
  id: number;
  title: string;
}

export interface Overview extends Span {
  project: string;
  /** The wiki's address, without a final slash. */
  site: string;
  synthetic: boolean;
  /** Weeks, unless only a few are stored. */
  step: "week" | "day";
  periods: (Span & { completeDays: number })[];
  /** Mean daily views of all articles, per period. */
  totals: Values;
  themes: Theme[];
  gaps: Span[];
  breaks: Break[];
  /** Largest first. */
  events: Episode[];
  opening: { theme: number; day: Day };
  /** In a static copy, the ids of the articles that it holds. The server holds them all. */
  heldPages: number[] | null;
}

export interface Theme {
  name: string;
  share: Values;
  /** Mean views of the period's complete days. */
  views: Values;
  /** The period's most-viewed day, counted from its start. */
  busiest: number[];
}

export interface Break extends Span {
  label: string;
  note: string;
}

export interface Episode extends Span {
  theme: number;
  /** The day of most excess. */
  day: Day;
  excess: number;
  pages: PageName[];
}

export interface ThemeSeries {
  views: Values;
  baseline: Values;
  excess: Values;
  ratio: Values;
}

/** `value` is what the page adds to its seed: weighted views, or weighted views above normal. */
export type RankedPage = [id: number, title: string, views: number, weight: number, value: number];

export interface RankedSeed {
  name: string;
  value: number;
  pages: RankedPage[];
  rest: number;
}

export interface Ranking {
  seeds: RankedSeed[];
  rest: number;
}

export interface Page extends PageName {
  views: Values;
  total: number;
  peak: { day: Day; views: number } | null;
  /** Each path runs from one of the article's own categories up to the seed. */
  routes: { theme: string; weight: number; path: string[] }[];
}

export interface Coverage {
  buckets: { name: string; views: number; share: number }[];
  total: number;
  provenance: [label: string, value: string][];
}

const CACHED_ANSWERS = 200;
const answers = new Map<string, Promise<unknown>>();

async function request(path: string): Promise<unknown> {
  const response = await fetch(`api/${path}`).catch(() => {
    throw new Error("The server did not answer.");
  });
  if (response.ok) return response.json();
  const explained = response.headers.get("content-type")?.startsWith("application/json");
  throw new Error(explained ? (await response.json()).error : `api/${path}: HTTP ${response.status}.`);
}

function get<T>(path: string): Promise<T> {
  const answer = answers.get(path) ?? request(path);
  answers.delete(path);
  answers.set(path, answer);
  answer.catch(() => answers.delete(path));
  const [oldest] = answers.keys();
  if (answers.size > CACHED_ANSWERS && oldest) answers.delete(oldest);
  return answer as Promise<T>;
}

export const api = {
  overview: () => get<Overview>("overview.json"),
  coverage: () => get<Coverage>("coverage.json"),
  series: (theme: number) => get<ThemeSeries>(`themes/${theme}/series.json`),
  /** A month of rankings by day. Days without data are left out. */
  mostRead: (theme: number, month: string) => get<Record<Day, Ranking>>(`themes/${theme}/read/${month}.json`),
  aboveNormal: (theme: number, date: string) => get<Ranking>(`themes/${theme}/excess/${date}.json`),
  page: (id: number) => get<Page>(`pages/${id}.json`),
  /** A static copy has no search, but lists its articles, most read first. */
  heldTitles: () => get<PageName[]>("search.json"),
  search: (text: string) => get<PageName[]>(`search.json?q=${encodeURIComponent(text)}`),
};
