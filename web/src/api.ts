/**
 * The JSON that Python sends. The server and a static copy answer the same addresses, search aside.
 * Each payload names the version of the data, so that a page never mixes two.
 */

/** Days since 1970-01-01. */
export type Day = number;
/** One value per day from `Overview.start`. Null is missing, never zero. */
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
  themes: Theme[];
  gaps: Span[];
  breaks: Break[];
  opening: { theme: number; day: Day };
  /** What a static copy holds: articles by id, and rankings above normal. Null on the server, which has all. */
  copy: { pages: number[]; explained: [theme: number, day: Day][] } | null;
}

export interface Theme {
  name: string;
  views: Values;
}

export interface Break extends Span {
  label: string;
  note: string;
}

export interface Story extends Span {
  id: number;
  peak: Day;
  /** Within the dates asked for. */
  excess: number;
  /** Only in a static copy: the excess of each day up to the last. */
  daily?: number[];
  /** The leading theme comes first. */
  themes: [number, ...number[]];
  /** Of the page that names it. A broad shift has none. */
  title: string | null;
  /** The titles of its largest pages. A broad shift has none. */
  pages: string[];
}

export interface Stories {
  /** Largest first. */
  stories: Story[];
  /** The bursts that would be among them, but look like bot traffic. */
  bots: (Span & { title: string })[];
  /** Smaller ones were left out. */
  isCut: boolean;
}

export interface Residuals {
  baseline: Values;
  excess: Values;
  ratio: Values;
}

/** `value` is what the page adds to its seed: weighted views, or weighted views above normal. */
export type RankedPage = [
  id: number,
  title: string,
  views: number,
  weight: number,
  value: number,
  flag: Flag,
];
/** Why a page's views look like bot traffic, if they do. */
export type Flag = string | null;

/** The listed parts, `rest` and `mismatch` add up to `value`. */
export interface Sum {
  value: number;
  /** The parts that are not listed. */
  rest: number;
  /** Above normal only: each part has its own baseline, a median, and medians do not add up. */
  mismatch?: number;
}

export interface RankedSeed extends Sum {
  name: string;
  pages: RankedPage[];
}

export interface Ranking extends Sum {
  seeds: RankedSeed[];
}

export interface Page extends PageName {
  views: Values;
  /** The first day on which it existed, if that is after the data begin. */
  created: Day | null;
  /** Each path runs from one of the article's own categories up to the seed. */
  reasons: { theme: string; weight: number; path: string[]; note: string | null }[];
}

export interface Match extends PageName {
  /** The redirect that matched, if the article's own title did not. */
  redirect?: string;
}

/** What a static copy searches. */
export interface Titles {
  /** Most read first. Each has its own title, then its redirects, with their page ids and search keys. */
  articles: [id: number, title: string, key: string][][];
  /** Letters that a search key spells otherwise, such as ø. */
  plainLetters: Record<string, string>;
}

export interface Coverage {
  buckets: { name: string; views: number; share: number }[];
  total: number;
  provenance: [label: string, value: string][];
}

/** The server answered, and has no such thing. */
export class NotFound extends Error {}

const CACHED_ANSWERS = 200;
const answers = new Map<string, Promise<unknown>>();
let shownVersion: string | undefined;

async function request(path: string, cache: RequestCache): Promise<{ version: string }> {
  const response = await fetch(`api/${path}`, { cache }).catch(() => {
    throw new Error("The server did not answer.");
  });
  if (response.ok) return response.json();
  const explained = response.headers.get("content-type")?.startsWith("application/json");
  const message = explained ? (await response.json()).error : `api/${path}: HTTP ${response.status}.`;
  throw response.status === 404 ? new NotFound(message) : new Error(message);
}

/** Reloads the page if other data are served now. It then never resolves. */
export async function reloadIfOutdated(): Promise<void> {
  const isNew = async (path: string) => (await request(path, "reload")).version !== shownVersion;
  // Asking for the overview too renews the browser's copy, without which the page would reload for ever.
  if (!(await isNew("version.json")) || !(await isNew("overview.json"))) return;
  location.reload();
  await new Promise(() => {});
}

async function requestCurrent(path: string): Promise<unknown> {
  const payload = await request(path, "no-cache").catch(async (error) => {
    if (error instanceof NotFound) await reloadIfOutdated();
    throw error;
  });
  if (payload.version === shownVersion) return payload;
  await reloadIfOutdated();
  throw new Error("The data are being replaced.");
}

function get<T>(path: string): Promise<T> {
  const answer = answers.get(path) ?? requestCurrent(path);
  answers.delete(path);
  answers.set(path, answer);
  answer.catch((error) => error instanceof NotFound || answers.delete(path));
  const [oldest] = answers.keys();
  if (answers.size > CACHED_ANSWERS && oldest) answers.delete(oldest);
  return answer as Promise<T>;
}

export const api = {
  async overview(): Promise<Overview> {
    const overview = await request("overview.json", "default");
    shownVersion = overview.version;
    return overview as unknown as Overview;
  },
  coverage: () => get<Coverage>("coverage.json"),
  /** The server gives the largest of the dates. A static copy takes no dates, and gives the largest of each month. */
  stories: (theme: number | null, dates: [start: string, end: string] | null) =>
    get<Stories>(
      `${theme === null ? "" : `themes/${theme}/`}stories.json${dates ? `?start=${dates[0]}&end=${dates[1]}` : ""}`,
    ),
  residuals: (theme: number) => get<Residuals>(`themes/${theme}/residuals.json`),
  /** A month of rankings by day. Days without data are left out. */
  mostRead: (theme: number, month: string) =>
    get<{ days: Record<Day, Ranking> }>(`themes/${theme}/read/${month}.json`),
  aboveNormal: (theme: number, date: string) => get<Ranking>(`themes/${theme}/excess/${date}.json`),
  page: (id: number) => get<Page>(`pages/${id}.json`),
  titles: () => get<Titles>("titles.json"),
  /** `note` says why an address names no article here. */
  search: (text: string) =>
    get<{ matches: Match[]; note?: string }>(`search.json?q=${encodeURIComponent(text)}`),
};
